package policy

import "github.com/secopslog/blueprint/components/awstypes"

func flowLogsOff() *Rule {
	return &Rule{
		Name:     "flow-logs-off",
		Why:      "Without flow logs there is no record of the traffic that the network rejected.",
		Fix:      "Remove flowLogs: off, or record the reason in a waiver.",
		Warning:  true,
		Controls: []string{"EC2.6"},
		CheckStack: func(s *Subject) {
			if s.lacksFlowLogs() && s.turnedFlowLogsOff() {
				s.fail("remove flowLogs: off, or record the reason in a waiver", "%s has turned its flow logs off", s.Owner.label())
			}
		},
	}
}

// turnedFlowLogsOff trusts the component, since an impostor gains no more by it than the input gives anyone.
func (n *Node) turnedFlowLogsOff() bool { return awstypes.FlowLogsAreOff(n.Owner.recorded()) }
