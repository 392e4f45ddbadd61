package repoconfig

import (
	"net/netip"
	"slices"

	"go4.org/netipx"

	"github.com/secopslog/blueprint/internal/finding"
)

// CheckAccount judges an account that is given access, or * for all. The caller adds the place and the resource.
func (s Settings) CheckAccount(id string) (f finding.Finding, failed bool) {
	if s.TrustedAccounts == nil || id == "" || slices.Contains(s.TrustedAccounts, id) {
		return f, false
	}
	if id == "*" {
		return untrusted("every account", "list only the principals that need it"), true
	}
	return untrusted("the account "+id, "remove it, or ask the platform team to add it to trustedAccounts, which must list your own accounts too"), true
}

// CheckRange judges a range that may connect. The caller adds the place and the resource.
func (s Settings) CheckRange(addresses netip.Prefix) (f finding.Finding, failed bool) {
	var trusted netipx.IPSetBuilder
	for _, prefix := range slices.Concat(s.TrustedRanges, s.AddressPools) {
		trusted.AddPrefix(prefix)
	}
	if set, _ := trusted.IPSet(); s.TrustedRanges == nil || set.ContainsPrefix(addresses) { // the ranges are valid
		return f, false
	}
	return untrusted("the range "+addresses.String(), "narrow it, or ask the platform team to add it to trustedRanges or to grant a waiver"), true
}

func untrusted(who, hint string) finding.Finding {
	return finding.Finding{Rule: RuleUntrustedAccess, Severity: finding.Error, Message: "this gives access to " + who + ", which is not trusted", Hint: hint}
}

// Contains reports whether one range lies inside another.
func Contains(outer, inner netip.Prefix) bool {
	return outer.Bits() <= inner.Bits() && outer.Contains(inner.Addr())
}
