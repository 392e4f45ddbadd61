package display

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/resource"
)

// widestAligned keeps one long name from pushing every type off the screen.
const widestAligned = 44

type row struct {
	resource.Change
	label  string // branches and name
	indent string // what continues the branches on the lines below
}

// TreeWith prints the resources that change under their components, with the caller's own lines, already escaped,
// under each. It reports whether there were any.
func (p Printer) TreeWith(changes []resource.Change, details func(resource.Change) []string) bool {
	rows := layOut(changes)
	width := 0
	for _, r := range rows {
		if length := utf8.RuneCountInString(r.label); length <= widestAligned {
			width = max(width, length)
		}
	}
	for _, r := range rows {
		p.line("%s %-*s  %s", Symbol(p.style, ShownOp(r.Change)), width, r.label, p.style.Paint(report.Dim, ShortType(r.Type)))
		for _, detail := range details(r.Change) {
			margin, narrow := "  "+r.indent+"  ", p.style
			narrow.Width -= utf8.RuneCountInString(margin)
			for line := range strings.SplitSeq(narrow.Wrap(detail, 2), "\n") {
				p.line("%s%s", margin, line)
			}
		}
	}
	return len(rows) > 0
}

// Differs reports whether a run changes a resource, or its name or options in the state.
func Differs(change resource.Change) bool {
	return change.Type != resource.StackType && ShownOp(change) != resource.Same
}

func layOut(changes []resource.Change) []row {
	tree := resource.NewTree(nil, changes)
	shown := map[*resource.Change]bool{}
	for i := range changes {
		if change := &changes[i]; Differs(*change) && !FollowsParent(change, tree.Parent(change)) {
			for ancestor := range resource.Lineage(change, tree.Parent) {
				shown[ancestor] = ancestor.Type != resource.StackType
			}
		}
	}
	children := map[string][]resource.Change{}
	for i := range changes {
		parent := ""
		if above := tree.Parent(&changes[i]); shown[above] {
			parent = above.URN
		}
		if shown[&changes[i]] {
			children[parent] = append(children[parent], changes[i])
		}
	}
	return appendRows(nil, children, "", "")
}

// FollowsParent reports a child that only takes on the new name or options of its component.
func FollowsParent(change, parent *resource.Change) bool {
	return change.Op == resource.Same && parent != nil && parent.Type != resource.StackType &&
		(!change.Renames() || parent.Renames() && change.Old.Parent == parent.Old.URN) &&
		(change.Options() == nil || slices.Equal(change.Options(), parent.Options()))
}

func appendRows(rows []row, children map[string][]resource.Change, parent, indent string) []row {
	siblings := children[parent]
	delete(children, parent) // a parent with two changes lists them once
	slices.SortStableFunc(siblings, func(a, b resource.Change) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Type, b.Type))
	})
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
func Note(change resource.Change) string {
	var notes []string
	withReasons := func(what string) {
		notes = append(notes, strings.TrimSuffix(what+": "+strings.Join(change.Reasons, ", "), ": "))
	}
	switch {
	case change.Op == resource.Forget:
		return "no longer exists"
	case change.Op == resource.Drift:
		withReasons("changed outside the blueprint")
	case change.Op == resource.Replace || change.Op == resource.Update:
		withReasons(string(change.Op))
	case change.Op == resource.Delete && change.Old.OldCopy && change.Old.Custom:
		notes = append(notes, "left over from an unfinished replacement")
	case change.Renames() && change.Old.Name != change.Name:
		notes = append(notes, "renamed from "+change.Old.Name)
	case change.Renames():
		notes = append(notes, "moved")
	}
	switch {
	case change.Retains() && change.Old.Custom && change.Op == resource.Replace:
		notes = append(notes, "the old one is retained")
	case change.Retains() && change.Old.Custom:
		notes = append(notes, "retained: removed from the state, but not deleted")
	}
	return strings.Join(append(notes, change.Options()...), "; ")
}
