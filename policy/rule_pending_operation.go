package policy

const pendingOperationName = "pending-operation"

func pendingOperation() *Rule {
	return &Rule{
		Name:      pendingOperationName,
		Why:       "A run was cut off, or is still going, so the state may not say what exists. A create may have made a resource that no stack tracks.",
		Fix:       "Once no run is going, refresh the stack, settle each create, and deploy again.",
		Warning:   true,
		AuditOnly: true,
	}
}

func (s *Stack) reportUnfinished() []Finding {
	subject := Subject{rule: s.rule(pendingOperationName)}
	if subject.rule == nil {
		return nil
	}
	for _, subject.Node = range s.unfinished {
		subject.fail("once no run is going, refresh the stack and deploy it again", "a run did not finish %s this %s", subject.Unfinished, subject.Type)
	}
	return subject.findings
}
