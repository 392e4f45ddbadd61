package display

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/report"
)

// widestAligned keeps one long name from pushing every type off the screen.
const widestAligned = 44

type row struct {
	engine.Change
	label  string // branches and name
	indent string // what continues the branches on the lines below
}

// Tree prints the resources that change under their components, and with diff
// their old and new values. It reports whether there were any.
func (p Printer) Tree(changes []engine.Change, diff bool) bool {
	return p.TreeWith(changes, func(change engine.Change) []string {
		var lines []string
		if note := Note(change); note != "" {
			lines = append(lines, p.style.Paint(wordingOf(change.Op).colour, report.Escape(note)))
		}
		if diff {
			lines = append(lines, p.differenceLines(valuesOf(change))...)
		}
		return lines
	})
}

// TreeWith is Tree with the caller's own lines, already escaped, under each resource.
func (p Printer) TreeWith(changes []engine.Change, details func(engine.Change) []string) bool {
	rows := layOut(changes)
	width := 0
	for _, r := range rows {
		if length := utf8.RuneCountInString(r.label); length <= widestAligned {
			width = max(width, length)
		}
	}
	for _, r := range rows {
		w := wordingOf(shownOp(r.Change))
		p.line("%s %-*s  %s", p.style.Paint(w.colour, w.symbol), width, r.label, p.style.Paint(report.Dim, ShortType(r.Type)))
		for _, detail := range details(r.Change) {
			p.line("  %s  %s", r.indent, detail)
		}
	}
	return len(rows) > 0
}

// Differs reports whether a run changes a resource or its name in the state.
func Differs(change engine.Change) bool {
	return change.Type != engine.StackType && (change.Op != engine.Same || isRenamed(change))
}

func isRenamed(change engine.Change) bool { return change.Old != nil && change.Old.URN != change.URN }

func layOut(changes []engine.Change) []row {
	parents := map[string]string{}
	for _, change := range changes {
		if change.Type != engine.StackType {
			parents[change.URN] = change.Parent
		}
	}
	// What is deleted from a renamed component still has the old one for its parent.
	renamed := map[string]string{}
	ancestors := map[string]bool{}
	for _, change := range changes {
		if isRenamed(change) {
			renamed[change.Old.URN] = change.URN
		}
		for urn := change.Parent; Differs(change) && urn != "" && !ancestors[urn]; urn = parents[urn] {
			ancestors[urn] = true
		}
	}
	children := map[string][]engine.Change{}
	for _, change := range changes {
		if !Differs(change) && (!ancestors[change.URN] || change.Type == engine.StackType) {
			continue
		}
		if change.Op == engine.Same && isRenamed(change) && renamed[change.Old.Parent] == change.Parent && !ancestors[change.URN] {
			continue // it only follows its component
		}
		parent := cmp.Or(renamed[change.Parent], change.Parent)
		if _, listed := parents[parent]; !listed {
			parent = ""
		}
		children[parent] = append(children[parent], change)
	}
	return appendRows(nil, children, "", "")
}

func appendRows(rows []row, children map[string][]engine.Change, parent, indent string) []row {
	siblings := children[parent]
	delete(children, parent) // a parent with two changes lists them once
	slices.SortStableFunc(siblings, func(a, b engine.Change) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Type, b.Type)) })
	for i, change := range siblings {
		branch, stem := report.Branch(parent == "", i == len(siblings)-1)
		below := indent + stem
		if len(children[change.URN]) > 0 {
			below += "│"
		}
		rows = append(rows, row{change, indent + branch + report.Escape(change.Name), below})
		rows = appendRows(rows, children, change.URN, indent+stem)
	}
	return rows
}

// ShortType gives "BucketV2" for aws:s3/bucketV2:BucketV2.
func ShortType(token string) string {
	if provider, found := strings.CutPrefix(token, "pulumi:providers:"); found {
		return report.Escape(provider) + " provider"
	}
	return report.Escape(kit.LastPart(token))
}

// Note says in a few words why a resource changes, or is empty. It is not escaped.
func Note(change engine.Change) string {
	reasons := strings.Join(change.Reasons, ", ")
	switch {
	case change.Op == engine.Forget:
		return "no longer exists"
	case change.Op == engine.Drift:
		return strings.TrimSuffix("changed outside the blueprint: "+reasons, ": ")
	case change.Op == engine.Replace:
		return strings.TrimSuffix("replace: "+reasons, ": ")
	case change.Op == engine.Update:
		return strings.TrimSuffix("update: "+reasons, ": ")
	case change.Op == engine.Delete && change.Old.RetainOnDelete && change.Old.Custom:
		return "retained: it only leaves the state"
	case isRenamed(change) && change.Old.Name != change.Name:
		return "was " + change.Old.Name
	case isRenamed(change):
		return "moved"
	}
	return ""
}
