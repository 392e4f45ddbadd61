package kit

import "github.com/pulumi/pulumi/sdk/v3/go/property"

// RuleQuota is for a blueprint that needs more than AWS allows by default. List it in Definition.Rules.
var RuleQuota = Rule{
	Name: "quota",
	Why:  "With AWS's default quotas, the deployment would fail partway through. Only this stack's resources are counted.",
	Fix:  "Use fewer resources, or request a quota increase in Service Quotas and add a waiver for this warning.",
}

// Quota is a default limit of one account in one region.
type Quota struct {
	// Of is what is counted, such as "VPCs".
	Of    string
	Limit int
	// Fix is set for a limit that cannot be raised, and makes going beyond it an error.
	Fix string
}

// QuotaUse is what Definition.Quotas counts for these inputs.
func (e *Entry) QuotaUse(target Target, inputs property.Map) map[Quota]int {
	if e.Quotas == nil {
		return nil
	}
	return e.Quotas(e.Inputs().read(property.New(inputs), target), target)
}
