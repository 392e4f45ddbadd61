package policy

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/urn"

	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/repoconfig"
)

// Finding is one breach of a rule, with its Rule, Message, Hint, Resource and URN.
type Finding = finding.Finding

// Check runs the rules on a whole stack, and applies the waivers.
func Check(resources []Resource, options Options) []Finding {
	return NewStack(resources, options).Check()
}

// Register adds a resource as a deployment registers it, and checks it by those that came before.
func (s *Stack) Register(r Resource) []Finding {
	// A resource that is only read is never shown to a policy pack, but can be a parent.
	if parent := urn.URN(r.Parent); parent.IsValid() && s.byURN[r.Parent] == nil {
		s.add(Resource{URN: r.Parent, Type: string(parent.Type()), ContextOnly: true})
	}
	return s.waive(s.run([]*Node{s.add(r)}, false), time.Now())
}

// Check runs the rules once the stack is whole, and applies the waivers.
func (s *Stack) Check() []Finding {
	s.network = newNetwork(s)
	all, now := slices.Concat(s.run(s.Nodes, true), s.reportUnfinished()), time.Now()
	findings := s.dedupe(s.waive(all, now))
	if s.options.Recorded {
		findings = append(findings, s.staleWaivers(all, now)...)
	}
	return findings
}

func (s *Stack) run(nodes []*Node, whole bool) []Finding {
	var subject Subject
	for _, subject.Node = range nodes {
		for _, subject.rule = range s.options.Rules {
			if subject.ContextOnly || subject.rule.AuditOnly && !s.options.Recorded {
				continue
			}
			if subject.run(subject.rule.Check); whole {
				subject.run(subject.rule.CheckStack)
			}
		}
	}
	return subject.findings
}

func (s *Stack) rule(name string) *Rule {
	if i := slices.IndexFunc(s.options.Rules, func(rule *Rule) bool { return rule.Name == name }); i >= 0 {
		return s.options.Rules[i]
	}
	return nil
}

// Cause is the same for findings that one change fixes.
func (s *Stack) Cause(f Finding) string {
	place := f.URN
	if n, rule := s.byURN[f.URN], s.rule(f.Rule); n != nil && n.Owner != nil && rule != nil && rule.perComponent {
		for owner := range n.owners() {
			place = owner.URN
		}
	}
	return f.Rule + "\n" + place + "\n" + f.Message
}

// dedupe keeps the first finding of each cause. In a saved state it says how many others there are.
func (s *Stack) dedupe(findings []Finding) (kept []Finding) {
	others, firstURN := map[string]int{}, map[string]string{}
	for _, f := range findings {
		switch cause := s.Cause(f); firstURN[cause] {
		case "":
			firstURN[cause], kept = f.URN, append(kept, f)
		case f.URN:
		default:
			others[cause]++
		}
	}
	for i, f := range kept {
		if count := others[s.Cause(f)]; count > 0 && s.options.Recorded {
			kept[i].Message += fmt.Sprintf(" (here and on %d more in %s)", count, f.Owner)
		}
	}
	return kept
}

// underEachOwner repeats a finding under every name that a waiver may give: its own Owner is the outermost component.
func (s *Stack) underEachOwner(f Finding) []Finding {
	copies := []Finding{f}
	if n := s.byURN[f.URN]; n != nil {
		for owner := range n.owners() {
			if owner.isNested() {
				f.Owner = owner.Name()
				copies = append(copies, f)
			}
		}
	}
	return copies
}

func (s *Stack) waive(findings []Finding, now time.Time) (kept []Finding) {
	for _, f := range findings {
		copies := s.underEachOwner(f)
		if left := s.options.Settings.Waive(copies, now); len(left) == len(copies) {
			kept = append(kept, left[0])
		}
	}
	return kept
}

// staleWaivers reports the waivers that have run out on a finding here, and those
// that name this very stack and lift nothing. Others may serve another stack.
func (s *Stack) staleWaivers(findings []Finding, now time.Time) []Finding {
	own := s.options.Settings
	if len(s.Nodes) == 0 || len(own.Waivers) == 0 {
		return nil
	}
	var named []Finding
	for _, f := range findings {
		named = append(named, s.underEachOwner(f)...)
	}
	here := urn.URN(s.Nodes[0].URN)
	own.Waivers = slices.DeleteFunc(slices.Clone(own.Waivers), func(w repoconfig.Waiver) bool {
		alone := repoconfig.Settings{Waivers: []repoconfig.Waiver{w}}
		matches := len(alone.Waive(named, time.Time{})) < len(named)
		return s.rule(w.Rule) == nil || !matches && !strings.HasPrefix(w.Resource, string(here.Project())+"/"+string(here.Stack())+"/")
	})
	return own.CheckWaivers(named, now, func(repoconfig.Waiver) bool { return true })
}
