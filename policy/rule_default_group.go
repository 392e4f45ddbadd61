package policy

import (
	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/kit"
)

const useOwnGroup = "give the workload a SecurityGroup of its own, and remove the rule"

func defaultGroup() *Rule {
	return &Rule{
		Name:     "default-group",
		Why:      "Anything launched without a security group gets the VPC's default security group, so that group must have no rules.",
		Fix:      "Give the workload a SecurityGroup of its own, and deploy again with --refresh to empty the default one.",
		Controls: []string{"EC2.2"},
		Check: func(s *Subject) {
			if s.kind != &awstypes.DefaultSecurityGroup {
				return
			}
			for _, direction := range []string{"ingress", "egress"} {
				if rules := s.get(direction); !s.Unknown(rules) && len(kit.InspectList(rules)) > 0 {
					s.fail(useOwnGroup, "the default security group has %s rules", direction)
				}
			}
		},
		CheckStack: func(s *Subject) {
			switch {
			case s.isPart(&awstypes.Vpc) && !s.hasCompanion(&awstypes.DefaultSecurityGroup, "vpcId"):
				s.fail(s.restoreHint(), "%s does not remove the rules of its default security group", s.Owner.label())
			case s.isGroupRule():
				if group := s.stack.network.defaultGroups[s.groupID()]; group != nil {
					s.fail(useOwnGroup, "this %s adds a rule to the default security group of %s", s.Type, group.Name())
				}
			}
		},
	}
}
