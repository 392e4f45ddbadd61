package policy

import (
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
)

var flowLogsOff = Rule{
	Rule: kit.Rule{
		Name: "flow-logs-off",
		Why:  "Without flow logs there is no record of the traffic that a network refused.",
		Fix:  "Remove flowLogs: off, or record the reason in a waiver.",
	},
	Severity: finding.Warning,
	Controls: []string{"EC2.6"},
	late: func(j *judgement) {
		if j.lacksFlowLogs() && j.turnedFlowLogsOff() {
			j.fail("remove flowLogs: off, or record the reason in a waiver", "%s has turned its flow logs off", j.Owner.label())
		}
	},
}

// turnedFlowLogsOff trusts the component, since an impostor gains no more by it than the input gives anyone.
func (n *Node) turnedFlowLogsOff() bool { return n.Owner.output("flowLogs") == "off" }
