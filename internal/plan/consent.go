package plan

import (
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/guard"
)

// review puts each stack before the guard, and explains an allowed name that matches nothing.
func review(runs []*stackRun, pairs []pair, consent guard.Consent) error {
	homes := map[identity]int{}
	for _, p := range pairs {
		homes[p.latest().identity()]++
	}
	reviewed := make([]guard.Reviewed, len(runs))
	for i, r := range runs {
		qualifiers := guard.NewQualifiers(r.Dir, r.Project, r.Location.Stack, homes[r.latest().identity()] > 1, len(pairs) > 1)
		r.review(consent.Within(qualifiers), qualifiers.Advised())
		if reviewed[i].Qualifiers = qualifiers; r.Status != Failed && r.Status != Incomparable {
			reviewed[i].Verdict = &r.Verdict
		}
	}
	return consent.CheckNames(reviewed)
}

// pointAtCause moves a finding to the input that was edited, where only one was.
func (r *stackRun) pointAtCause(f *finding.Finding, urn string) {
	if causes := r.Causes()[urn]; len(causes) == 1 {
		f.Place, f.Input = causes[0].Place, causes[0].Input
	}
}

func (r *stackRun) review(consent guard.Consent, qualifier string) {
	r.Verdict = guard.Guard{Catalog: r.catalog, Consent: consent, Readers: r.readers, PossibleLosses: r.possibleLosses, Simulated: r.memory == nil}.Review(r.stepsToReview())
	r.Verdict.Qualifier = qualifier
	for _, conflict := range r.Verdict.Conflicts {
		rule := conflict.Rule
		rule.Fix = conflict.Fix
		r.report(rule, finding.Error, conflict.Owner, conflict.Message)
		if rule.Name == guard.RuleImpossibleEdit.Name {
			r.pointAtCause(&r.findings[len(r.findings)-1], conflict.URN)
		}
	}
	r.Entries = r.entries()
	r.Verdict.Impossible = len(r.Verdict.Conflicts) > 0
	if r.Impossible, r.Verdict.Conflicts = len(r.Verdict.Conflicts), nil; r.Impossible > 0 && r.Status == Unchanged {
		r.Status = Changed
	}
	if r.abandonedBy == "" {
		return
	}
	r.Verdict.Renames = nil // an alias cannot reach into another state
	for i := range r.Verdict.Losses {
		if loss := &r.Verdict.Losses[i]; !loss.OfOutputs() {
			loss.Rule, loss.Op, loss.Why = ruleAbandons.Name, "abandon", "it would be left in AWS unmanaged, and `blueprint up` would create a new, empty one"
		}
	}
}
