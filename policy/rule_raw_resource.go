package policy

import (
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
)

// roadControls are met by the components' defaults, and so by keeping resources inside them.
var roadControls = []string{"S3.5", "S3.8", "S3.12", "S3.13", "EC2.2", "EC2.6", "EC2.15", "EC2.18"}

var rawResource = Rule{
	Rule: kit.Rule{
		Name: "raw-resource",
		Why:  "A bucket, network or security group that is made outside its component has none of the component's protections.",
		Fix:  "Order the component from the catalog instead.",
	},
	Severity: finding.Error,
	Controls: roadControls,
	early: func(j *judgement) {
		if j.isRaw() {
			entry := insteadOf(j.Type)
			j.fail("use "+entry.Token+" instead", "this %s was not made by the component %s", j.Type, entry.Name())
		}
	},
}

func (n *Node) isRaw() bool { return !n.Declared() && insteadOf(n.Type) != nil }
