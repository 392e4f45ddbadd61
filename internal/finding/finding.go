// Package finding is what every check produces and every report prints.
package finding

import (
	"cmp"
	"slices"
)

// Severity says whether a finding fails a run.
type Severity string

// An Error always fails a run; a Warning only under --strict.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Place is a stretch of one line. Lines and columns count characters from 1;
// both are 0 where there is no text to point at, as in a stack's state.
type Place struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndColumn int    `json:"endColumn,omitempty"`
	// Source is the whole line, with secrets already hidden.
	Source string `json:"-"`
}

// Related is another place involved in a finding, such as a first definition.
type Related struct {
	Place
	Note string `json:"note"`
}

// Finding is one mistake or risk.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	Hint     string   `json:"hint"`
	Place
	Project string   `json:"project,omitempty"`
	Stacks  []string `json:"stacks,omitempty"`
	// Resource is the name in the blueprint, or the last part of a URN.
	Resource string    `json:"resource,omitempty"`
	Input    string    `json:"input,omitempty"`
	URN      string    `json:"urn,omitempty"`
	Related  []Related `json:"related,omitempty"`
	// Fixes are the edits that would resolve it, the likeliest first.
	Fixes []Fix `json:"fixes,omitempty"`
	// Owner names the component that Resource belongs to; its waivers apply too.
	Owner string `json:"-"`
	// InOutputs says that its fixes change one of the stack's outputs, and nothing else.
	InOutputs bool `json:"-"`
	// Deployable marks an error with which the blueprint may have been deployed, and still runs as the base of a plan.
	Deployable bool `json:"-"`
	// Unwaivable marks what no waiver lifts: the fence, and whatever cannot deploy.
	Unwaivable bool `json:"-"`
}

// Most is how many findings one blueprint gets before its check stops.
const Most = 20_000

// Append is append for a list that a file could make huge: past Most findings,
// it keeps only the latest.
func Append(findings []Finding, f Finding) []Finding {
	return append(findings[:min(len(findings), Most)], f)
}

// Count returns how many findings have the severity.
func Count(findings []Finding, severity Severity) int {
	count := 0
	for i := range findings {
		if findings[i].Severity == severity {
			count++
		}
	}
	return count
}

// HasErrors reports whether any finding is an error.
func HasErrors(findings []Finding) bool { return Count(findings, Error) > 0 }

// Tidy sorts findings by place, in place, and folds those that differ only in
// their stack into one.
func Tidy(findings []Finding) []Finding {
	slices.SortStableFunc(findings, compare)
	tidy := findings[:0]
	for _, next := range findings {
		if last := len(tidy) - 1; last >= 0 && compare(tidy[last], next) == 0 {
			tidy[last].Stacks = append(tidy[last].Stacks, next.Stacks...)
			continue
		}
		next.Stacks = slices.Clone(next.Stacks)
		tidy = append(tidy, next)
	}
	for i := range tidy {
		slices.Sort(tidy[i].Stacks)
		tidy[i].Stacks = slices.Compact(tidy[i].Stacks)
	}
	return tidy
}

func compare(a, b Finding) int {
	return cmp.Or(
		cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column),
		cmp.Compare(a.URN, b.URN), cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Input, b.Input),
		cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message), cmp.Compare(a.Hint, b.Hint),
	)
}
