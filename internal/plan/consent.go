package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/secopslog/blueprint/internal/guard"
)

// review puts each stack before the guard, and explains an allowed name that matches nothing.
// Where there are several stacks, a name counts only as BLUEPRINT/STACK/NAME.
func review(runs []*stackRun, pairs []pair, consent guard.Consent) error {
	allowed := consent.Destroy
	homes := map[identity]int{}
	for _, p := range pairs {
		homes[p.latest().identity()]++
	}
	matched, misses := map[string]bool{}, map[string]error{}
	for _, r := range runs {
		qualifiers := r.qualifiers(homes[r.latest().identity()] > 1, len(pairs) > 1)
		given := map[string][]string{} // by the name within the stack
		var names []string
		for _, name := range allowed {
			if local, ok := unqualify(name, qualifiers); ok {
				given[local], names = append(given[local], name), append(names, local)
			}
		}
		r.review(names, qualifiers[len(qualifiers)-1])
		for _, local := range names {
			// Of a stack that did not run, no name is known.
			missed := slices.Contains(r.Verdict.Unmatched, local) && r.Status != Failed && r.Status != Incomparable
			for _, name := range given[local] {
				matched[name], misses[name] = matched[name] || !missed, r.Verdict.UnmatchedError()
			}
		}
	}
	for _, name := range allowed {
		if !matched[name] {
			return cmp.Or(misses[name], fmt.Errorf(
				"--allow-destroy %q matches no resource of a changed stack: with several stacks, write BLUEPRINT/STACK/NAME", name))
		}
	}
	return nil
}

// qualifiers are the prefixes that address this stack, the one to advise last.
func (r *stackRun) qualifiers(nameShared, several bool) []string {
	qualifiers := []string{r.Dir + "/" + r.Location.Stack + "/"}
	if !nameShared {
		qualifiers = append(qualifiers, r.Project+"/"+r.Location.Stack+"/")
	}
	if !several {
		qualifiers = append(qualifiers, "")
	}
	return qualifiers
}

func unqualify(name string, qualifiers []string) (string, bool) {
	for _, qualifier := range qualifiers {
		if local, found := strings.CutPrefix(name, qualifier); found {
			return local, true
		}
	}
	return "", false
}

func (r *stackRun) review(allowed []string, qualifier string) {
	r.Verdict = guard.ReviewDoubting(r.stepsToReview(), allowed, r.doubts)
	r.Verdict.Qualifier = qualifier
	if r.abandonedBy == "" {
		return
	}
	r.Verdict.Renames = nil // an alias cannot reach into another state
	for i := range r.Verdict.Losses {
		loss := &r.Verdict.Losses[i]
		loss.Rule, loss.Op, loss.Why = ruleAbandons.Name, "abandon", "it stays behind unmanaged, and up builds an empty one"
	}
}
