package policy

import (
	"net/netip"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/access"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/internal/resource"
)

func untrustedAccess() *Rule { return sharedRule(repoconfig.RuleUntrustedAccess, checkTrust, nil) }

func checkTrust(s *Subject) {
	settings := s.stack.options.Settings
	if settings.TrustedAccounts == nil && settings.TrustedRanges == nil || !s.isAWS() {
		return
	}
	options := access.Options{Catalog: s.stack.options.Catalog}
	own := &resource.Resource{URN: s.URN, Type: s.Type, Name: s.Name(), ID: s.ID, Custom: true, Inputs: s.values(), Outputs: s.recorded()}
	if s.isGroup() && s.stack.options.Recorded && s.Declared() {
		return // its outputs repeat its rules, which are checked themselves
	}
	for _, e := range access.List([]*resource.Resource{own}, options) {
		f, failed := settings.CheckAccount(e.Account)
		switch {
		case e.Kind == access.NotUnderstood && !failed:
			s.Unknown(unknown)
		case e.Range.IsValid() && !s.stack.hasNetworkAround(e.Range):
			f, failed = settings.CheckRange(e.Range)
		}
		if failed && e.Secret {
			s.fail(f.Hint, "a secret value gives access to an account or a range that is not trusted")
		} else if failed {
			s.report(s.rule, f.Message, f.Hint)
		}
	}
}

// hasNetworkAround reports whether a range is a part of one of the stack's own VPCs.
func (s *Stack) hasNetworkAround(addresses netip.Prefix) bool {
	return slices.ContainsFunc(s.Nodes, func(n *Node) bool {
		if n.kind != &awstypes.Vpc {
			return false
		}
		network, err := netip.ParsePrefix(text(kit.Inspect(property.New(n.values()), "cidrBlock")))
		return err == nil && repoconfig.Contains(network, addresses)
	})
}
