package policy

import "github.com/secopslog/blueprint/components/awstypes"

func flowLogs() *Rule {
	return &Rule{
		Name:     "flow-logs",
		Why:      "A Vpc has no flow logs although flowLogs is not off. Either they were deleted, or the component did not come from the catalog.",
		Fix:      "Deploy again with --refresh. If the finding remains, check where the catalog package came from.",
		Controls: []string{"EC2.6"},
		CheckStack: func(s *Subject) {
			if s.lacksFlowLogs() && !s.turnedFlowLogsOff() {
				s.fail(s.restoreHint(), "%s has no flow logs, although flowLogs is not off", s.Owner.label())
			}
		},
	}
}

func (s *Subject) lacksFlowLogs() bool {
	return s.isPart(&awstypes.Vpc) && !s.stack.network.logged[s.id()] && !s.hasCompanion(&awstypes.FlowLog, "vpcId")
}
