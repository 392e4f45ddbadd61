package policy

import (
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
)

var flowLogs = Rule{
	Rule: kit.Rule{
		Name: "flow-logs",
		Why:  "A Vpc that did not turn its flow logs off has none: they were deleted, or the component is not the catalog's.",
		Fix:  "Deploy again with --refresh. If the finding stays, check where the catalog package came from.",
	},
	Severity: finding.Error,
	Controls: []string{"EC2.6"},
	late: func(j *judgement) {
		if j.lacksFlowLogs() && !j.turnedFlowLogsOff() {
			j.fail(restore, "%s has no flow logs, and did not turn them off", j.Owner.label())
		}
	},
}

func (j *judgement) lacksFlowLogs() bool {
	return j.isPaved(kindVpc) && !j.stack.network.logged[j.id()] && !j.hasPart(kindFlowLog)
}
