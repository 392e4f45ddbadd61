package policy

import (
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/urn"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/internal/finding"
)

// Subject is the resource that a rule is checking.
type Subject struct {
	*Node
	rule     *Rule
	findings []finding.Finding
}

// Fail reports that the resource breaks the rule. If the check has read a secret, the message is withheld.
func (s *Subject) Fail(format string, args ...any) {
	s.fail(s.rule.Fix, "%s", s.withoutSecrets(fmt.Sprintf(format, args...)))
}

// Unknown reports whether a value cannot be checked yet, and the rule should return. A deployment checks
// again once it is known. An audit cannot, so it warns that the resource is unjudged.
func (s *Subject) Unknown(v property.Value) bool {
	if v.IsComputed() && s.stack.options.Recorded {
		s.cannotJudge("a value that it needs is encrypted or unknown", "pulumi stack export --show-secrets | blueprint audit --state -")
	}
	return v.IsComputed()
}

// Resources lists the stack's resources, each parent before its children. In Rule.Check, a deployment
// has only those registered so far.
func (s *Subject) Resources() []*Node { return s.stack.Nodes }

func (s *Subject) withoutSecrets(message string) string {
	if s.stack.readSecret {
		return "this " + s.Type + " breaks the rule; the details depend on a secret"
	}
	return message
}

func (s *Subject) fail(hint, format string, args ...any) {
	s.report(s.rule, fmt.Sprintf(format, args...), hint)
}

func (s *Subject) cannotJudge(reason, hint string) {
	if rule := s.stack.rule(unjudgedName); rule != nil {
		s.report(rule, s.rule.Name+" cannot be checked: "+reason, hint)
	}
}

func (s *Subject) report(rule *Rule, message, hint string) {
	subject := urn.URN(s.URN)
	f := finding.Finding{
		Rule: rule.Name, Severity: finding.Error, Message: message, Hint: hint,
		Project: string(subject.Project()), Stacks: []string{string(subject.Stack())}, Resource: subject.Name(), URN: s.URN,
	}
	if rule.Warning {
		f.Severity = finding.Warning
	}
	for owner := range s.owners() {
		f.Owner = owner.Name()
	}
	s.findings = append(s.findings, f)
}

// run turns a panic into a finding, since it would otherwise end the engine in the middle of an update.
func (s *Subject) run(check func(*Subject)) {
	if check == nil {
		return
	}
	s.stack.readSecret = false
	defer func() {
		if cause := recover(); cause != nil {
			s.fail("ask the rule's author to fix it", "the rule panicked: %s", s.withoutSecrets(fmt.Sprint(cause)))
		}
	}()
	check(s)
}
