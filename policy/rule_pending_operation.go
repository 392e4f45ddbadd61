package policy

import (
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
)

var pendingOperation = Rule{
	Rule: kit.Rule{
		Name: "pending-operation",
		Why:  "A run was cut off, or is still going, so the state may not say what exists. A create may have made a resource that no stack tracks.",
		Fix:  "Once no run is going, refresh the stack, settle each create, and deploy again.",
	},
	Severity:  finding.Warning,
	AuditOnly: true,
}

// Unfinished is a step that a saved state records as begun.
type Unfinished struct {
	// Resource needs no values.
	Resource
	// Step is what was under way, such as "creating".
	Step string
}

func (j *judgement) reportUnfinished() {
	j.rule = &pendingOperation
	for _, step := range j.stack.options.Unfinished {
		j.Node = j.stack.place(step.Resource)
		j.fail("once no run is going, refresh the stack and deploy it again", "a run did not finish %s this %s", step.Step, step.Type)
	}
}
