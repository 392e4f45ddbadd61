// Package guard refuses changes that lose data or an address, unless the person named the resource.
// It only reads the engine's changes and what components declare about their children.
package guard

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/report"
)

// Loss is one change that needs consent.
type Loss struct {
	Rule string `json:"rule"`
	URN  string `json:"urn"`
	Type string `json:"type"`
	Name string `json:"name"`
	// Owner is the blueprint's resource that this one is, or is a child of.
	Owner string    `json:"resource"`
	Op    engine.Op `json:"op"`
	// Why says what would be lost.
	Why     string   `json:"why"`
	Reasons []string `json:"reasons,omitempty"`
	Allowed bool     `json:"allowed"`
}

// Verdict is the guard's view of one run.
type Verdict struct {
	// Losses are sorted by owner and name, the allowed ones included.
	Losses  []Loss
	Renames []Rename
	// Unmatched are the allowed names that no resource has.
	Unmatched []string
	// Qualifier is put before each name in the advice to pass --allow-destroy.
	Qualifier string

	names []string
}

// Doubt is a loss that the steps do not show, but that cannot be ruled out.
type Doubt struct {
	Rule    kit.Rule
	Op      engine.Op
	Why     string
	Reasons []string
}

// Review judges a run's whole list of changes. Each allowed name is that of a blueprint's
// resource, or of one child, or a URN.
func Review(changes []engine.Change, allowed []string) Verdict {
	return ReviewDoubting(changes, allowed, nil)
}

// ReviewDoubting also wants consent for the doubts, which are keyed by the URN of a change.
func ReviewDoubting(changes []engine.Change, allowed []string, doubts map[string]Doubt) Verdict {
	tree := newTree(changes)
	renames := tree.renames()
	consent := newConsent(tree, allowed)
	verdict := Verdict{Unmatched: consent.unmatched, names: consent.names}
	refusedOwners := map[string]bool{}
	for i := range changes {
		change := &changes[i]
		owner := tree.owner(change)
		_, renamed := renames[owner.URN]
		rule, why := tree.judge(change, renamed)
		doubt, doubted := doubts[change.URN]
		if why == "" && !doubted {
			continue
		}
		loss := tree.loss(change, rule, why)
		if why == "" {
			loss.Rule, loss.Op, loss.Why, loss.Reasons = doubt.Rule.Name, doubt.Op, doubt.Why, doubt.Reasons
		}
		loss.Allowed = consent.given[change.URN] || consent.given[owner.URN]
		verdict.Losses = append(verdict.Losses, loss)
		if !loss.Allowed && renamed && !refusedOwners[owner.URN] {
			refusedOwners[owner.URN] = true
			verdict.Renames = append(verdict.Renames, renames[owner.URN])
		}
	}
	sortLosses(verdict.Losses)
	slices.SortFunc(verdict.Renames, func(a, b Rename) int { return cmp.Compare(a.From, b.From) })
	return verdict
}

// Refused reports whether any loss lacks consent.
func (v Verdict) Refused() bool {
	return slices.ContainsFunc(v.Losses, func(loss Loss) bool { return !loss.Allowed })
}

// UnmatchedError explains the first allowed name that matches nothing, or returns nil.
func (v Verdict) UnmatchedError() error {
	if len(v.Unmatched) == 0 {
		return nil
	}
	hint := "name a resource of the blueprint, or one of its children"
	if nearest := kit.Nearest(v.Unmatched[0], v.names); nearest != "" {
		hint = fmt.Sprintf("did you mean %q?", v.Qualifier+nearest)
	}
	return fmt.Errorf("--allow-destroy %q matches no resource: %s", v.Qualifier+v.Unmatched[0], hint)
}

// Refusal is the error of a Gate.
type Refusal struct{ Verdict }

func (r *Refusal) Error() string {
	return "stopped a change that needs " + report.Escape(r.Flags())
}

// Gate applies the guard to a run, before and during its update.
func Gate(allowed []string) engine.Gate {
	return func(changes []engine.Change) error {
		if verdict := Review(changes, allowed); verdict.Refused() {
			return &Refusal{verdict}
		}
		return nil
	}
}

// Holdings lists the data and addresses that a destroy would lose.
func Holdings(changes []engine.Change) []Loss {
	tree := newTree(changes)
	var losses []Loss
	for i := range changes {
		if rule, why := tree.judge(&changes[i], false); rule.Name == RuleLosesData.Name && why != "" {
			losses = append(losses, tree.loss(&changes[i], rule, why))
		}
	}
	sortLosses(losses)
	return losses
}

func (t *tree) loss(change *engine.Change, rule kit.Rule, why string) Loss {
	return Loss{
		Rule: rule.Name, URN: change.URN, Type: change.Type, Name: change.Name, Owner: t.owner(change).Name,
		Op: change.Op, Why: why, Reasons: change.Reasons,
	}
}

func sortLosses(losses []Loss) {
	slices.SortStableFunc(losses, func(a, b Loss) int {
		return cmp.Or(cmp.Compare(a.Owner, b.Owner), cmp.Compare(a.Name, b.Name), cmp.Compare(a.URN, b.URN))
	})
}
