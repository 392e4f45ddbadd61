package policy

const pendingOperationName = "pending-operation"

func pendingOperation() *Rule {
	return &Rule{
		Name: pendingOperationName,
		Why: "A deployment was interrupted or is still running, so the state may not match what exists. " +
			"A pending create may have left a resource that no stack tracks.",
		Fix:       "When no deployment is running, refresh the stack, resolve each pending create, and deploy again.",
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
		subject.fail("when no deployment is running, refresh the stack and deploy it again", "a deployment did not finish %s this %s", subject.Unfinished, subject.Type)
	}
	return subject.findings
}
