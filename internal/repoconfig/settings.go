// Package repoconfig is the platform team's .blueprint.yaml, and the one
// implementation of its rules for validate, the policy pack and audit.
package repoconfig

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
)

// The rules that settings add.
const (
	RuleRequiredTags    = "required-tags"
	RuleAllowedRegions  = "allowed-regions"
	RuleUntrustedAccess = "untrusted-access"
	RuleRequiredVersion = "required-version"
	RuleAddressPool     = "address-pool"
	RuleWaiver          = "waiver"
)

// Settings is a .blueprint.yaml, or the same fields as JSON policy config.
// The zero value requires nothing.
type Settings struct {
	RequiredTags   []string       `json:"requiredTags,omitempty"`
	AllowedRegions []string       `json:"allowedRegions,omitempty"`
	AddressPools   []netip.Prefix `json:"addressPools,omitempty"`
	Waivers        []Waiver       `json:"waivers,omitempty"`
	// TrustedAccounts and TrustedRanges are nil if anyone may be given access, and empty if nobody else may.
	TrustedAccounts []string       `json:"trustedAccounts,omitzero"`
	TrustedRanges   []netip.Prefix `json:"trustedRanges,omitzero"`
	// Findings are the mistakes in the file, and an unmet requiredVersion.
	Findings []finding.Finding `json:"-"`
}

// CheckTags judges a resource's tags, the provider's default tags included.
// The caller adds the place and the resource to the finding.
func (s Settings) CheckTags(has func(key string) bool) (f finding.Finding, failed bool) {
	missing := slices.DeleteFunc(slices.Clone(s.RequiredTags), has)
	if len(missing) == 0 {
		return f, false
	}
	return finding.Finding{
		Rule: RuleRequiredTags, Severity: finding.Error,
		Message: "required tags are missing: " + strings.Join(missing, ", "),
		Hint:    "add them under tags, or to the AWS provider's defaultTags",
	}, true
}

// CheckRegion judges a known region. The caller adds the place and the resource.
func (s Settings) CheckRegion(region string) (f finding.Finding, failed bool) {
	if len(s.AllowedRegions) == 0 || slices.Contains(s.AllowedRegions, region) {
		return f, false
	}
	return finding.Finding{
		Rule: RuleAllowedRegions, Severity: finding.Error,
		Message: fmt.Sprintf("the region %s is not allowed", region),
		Hint:    "use one of " + strings.Join(s.AllowedRegions, ", "),
	}, true
}

// SharedRules documents the rules that hold for programs in any language.
func SharedRules() []kit.Rule {
	return []kit.Rule{{
		Name: RuleRequiredTags,
		Why:  "The platform team's .blueprint.yaml lists tags that every resource must have, such as for cost tracking and ownership.",
		Fix:  "Add them under tags, or to the AWS provider's defaultTags.",
	}, {
		Name: RuleAllowedRegions,
		Why:  "The platform team's .blueprint.yaml limits the regions in which anything may be deployed.",
		Fix:  "Set aws:region, or the provider's region, to one of those allowed.",
	}, {
		Name: RuleUntrustedAccess,
		Why:  "The platform team's .blueprint.yaml lists the AWS accounts that policies may give access to, and the CIDR ranges that security groups may allow.",
		Fix:  "Remove the access, or ask the platform team for a waiver or to add the account or range to the trusted list.",
	}}
}
