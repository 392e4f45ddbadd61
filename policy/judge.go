package policy

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/urn"

	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/settings"
)

// judgement is one rule's look at one resource.
type judgement struct {
	*Node
	stack    *Stack
	rule     *Rule
	findings []finding.Finding
}

func (j *judgement) fail(hint, format string, args ...any) {
	j.report(j.rule, fmt.Sprintf(format, args...), hint)
}

func (j *judgement) report(rule *Rule, message, hint string) {
	subject := urn.URN(j.URN)
	f := finding.Finding{
		Rule: rule.Name, Severity: rule.Severity, Message: message, Hint: hint,
		Project: string(subject.Project()), Stacks: []string{string(subject.Stack())}, Resource: subject.Name(), URN: j.URN,
	}
	if j.Owner != nil {
		f.Owner = j.Owner.Name()
	}
	j.findings = append(j.findings, f)
}

func (j *judgement) judge(n *Node, rules []*Rule, whole bool) {
	if n.Bystander {
		return
	}
	j.Node = n
	for _, j.rule = range rules {
		if j.rule.early != nil {
			j.rule.early(j)
		}
		if whole && j.rule.late != nil {
			j.rule.late(j)
		}
	}
}

// CheckEarly judges a resource by those added before it, and applies the waivers.
func (s *Stack) CheckEarly(n *Node) []finding.Finding {
	j := judgement{stack: s}
	j.judge(n, Default(), false)
	return s.options.Settings.Waive(j.findings, time.Now())
}

// Check judges the stack once it is whole, and applies the waivers.
func (s *Stack) Check() []finding.Finding {
	s.network = newNetwork(s.Nodes)
	j, rules := judgement{stack: s}, Default()
	for _, n := range s.Nodes {
		j.judge(n, rules, true)
	}
	j.reportUnfinished()

	now := time.Now()
	findings := s.fold(s.options.Settings.Waive(j.findings, now))
	if s.options.Recorded {
		findings = append(findings, s.staleWaivers(j.findings, now)...)
	}
	return findings
}

// Cause is the same for findings that one change mends.
type Cause struct{ rule, urn, message string }

// CauseOf tells which findings repeat each other.
func (s *Stack) CauseOf(f finding.Finding) Cause {
	cause := Cause{f.Rule, f.URN, f.Message}
	isPerComponent := func(rule *Rule) bool { return rule.PerComponent && rule.Name == f.Rule }
	if n := s.byURN[f.URN]; n != nil && n.Owner != nil && slices.ContainsFunc(Default(), isPerComponent) {
		cause.urn = n.Owner.URN
	}
	return cause
}

// fold keeps the first finding of each cause. In a saved state it says how many others there are.
func (s *Stack) fold(findings []finding.Finding) []finding.Finding {
	var folded []finding.Finding
	others := map[Cause]int{}
	firstURN := map[Cause]string{}
	for _, f := range findings {
		switch cause := s.CauseOf(f); firstURN[cause] {
		case "":
			firstURN[cause], folded = f.URN, append(folded, f)
		case f.URN:
		default:
			others[cause]++
		}
	}
	for i, f := range folded {
		if count := others[s.CauseOf(f)]; count > 0 && s.options.Recorded {
			folded[i].Message += fmt.Sprintf(" (here and on %d more in %s)", count, f.Owner)
		}
	}
	return folded
}

// staleWaivers reports the waivers that have run out on a finding here, and those
// that name this very stack and lift nothing. Others may serve another stack.
func (s *Stack) staleWaivers(findings []finding.Finding, now time.Time) []finding.Finding {
	if len(s.Nodes) == 0 {
		return nil
	}
	here := urn.URN(s.Nodes[0].URN)
	own := s.options.Settings
	own.Waivers = slices.DeleteFunc(slices.Clone(own.Waivers), func(w settings.Waiver) bool {
		if !slices.ContainsFunc(Default(), func(rule *Rule) bool { return rule.Name == w.Rule }) {
			return true
		}
		alone := settings.Settings{Waivers: []settings.Waiver{w}}
		matches := len(alone.Waive(findings, time.Time{})) < len(findings)
		return !matches && !strings.HasPrefix(w.Resource, string(here.Project())+"/"+string(here.Stack())+"/")
	})
	return own.CheckWaivers(findings, now, func(settings.Waiver) bool { return true })
}
