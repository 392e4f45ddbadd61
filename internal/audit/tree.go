package audit

import (
	"bufio"
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/urn"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/policy"
)

// deepest keeps a chain of parents from pushing the names off the screen.
const deepest = 16

type branch struct {
	*policy.Node
	name string
}

type treeWriter struct {
	*bufio.Writer
	report.Style
	audit    *Audit
	children map[*policy.Node][]branch
	findings map[string][]*finding.Finding
}

// WriteTree prints every resource below its parent, and marks those that are not from the catalog.
func (a *Audit) WriteTree(w io.Writer) error {
	if len(a.stack.Nodes) == 0 {
		return nil
	}
	out := treeWriter{bufio.NewWriterSize(w, 64<<10), report.StyleFor(w), a, map[*policy.Node][]branch{}, map[string][]*finding.Finding{}}
	for _, n := range a.stack.Nodes {
		above := n.ParentNode
		if above != nil && isRoot(above) { // The root is a title, and takes no level.
			above = nil
		}
		out.children[above] = append(out.children[above], branch{n, n.Name()})
	}
	for i, f := range a.Findings {
		out.findings[f.URN] = append(out.findings[f.URN], &a.Findings[i])
	}
	first := urn.URN(a.stack.Nodes[0].URN)
	out.write("Stack ", report.Escape(string(first.Project())), "/", report.Escape(string(first.Stack())), "\n\n")
	out.below(nil, "", 0)
	out.write("\n")
	return out.Flush()
}

// write leaves errors to Flush.
func (out treeWriter) write(parts ...string) {
	for _, part := range parts {
		_, _ = out.WriteString(part)
	}
}

func (out treeWriter) below(parent *policy.Node, indent string, depth int) {
	siblings := slices.DeleteFunc(out.children[parent], func(b branch) bool {
		return isRoot(b.Node) || providers.IsDefaultProvider(urn.URN(b.URN)) && len(out.children[b.Node]) == 0
	})
	slices.SortStableFunc(siblings, func(a, b branch) int { return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.Type, b.Type)) })
	for i, b := range siblings {
		twig, stem := report.Branch(parent == nil, i == len(siblings)-1)
		mark, note := out.verdict(b.Node)
		out.write(mark, " ", indent, twig, report.Escape(b.name), "  ", out.Paint(report.Dim, report.Escape(typeName(b.Node))), note, "\n")
		if depth >= deepest {
			stem = ""
		}
		out.below(b.Node, indent+stem, depth+1)
	}
}

// verdict gives the mark before a resource's line, and the note after it.
func (out treeWriter) verdict(n *policy.Node) (mark, note string) {
	var notes []string
	mark, colour := "-", report.Cyan
	for _, f := range out.findings[n.URN] {
		if notes = append(notes, f.Rule); f.Severity == finding.Error {
			mark, colour = "x", report.Red
		} else if colour != report.Red {
			mark, colour = "!", report.Yellow
		}
	}
	if out.audit.counts(n) && !isPaved(n) {
		notes = slices.Insert(notes, 0, "not from the catalog")
	}
	switch {
	case notes != nil:
		return out.Paint(colour, mark), "  " + out.Paint(colour, "["+strings.Join(slices.Compact(notes), ", ")+"]")
	case n.ContextOnly && !n.IsBuiltIn():
		return " ", "  (read, not managed)"
	default:
		return " ", ""
	}
}

func isRoot(n *policy.Node) bool { return n.Type == string(tokens.RootStackType) && n.Parent == "" }

// typeName is short only for what the catalog vouches for.
func typeName(n *policy.Node) string {
	if isPaved(n) {
		return kit.LastPart(n.Type)
	}
	return n.Type
}
