package render

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/urn"

	"github.com/secopslog/blueprint/internal/access"
	"github.com/secopslog/blueprint/internal/plan"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/summary"
)

// accessOf lists each change of access once, with the titles of its stacks: the gains first, and outsiders before others.
func accessOf(p *plan.Plan) []summary.Shared[summary.Access] {
	list := summary.Share(titles(p.Stacks), func(i int) []summary.Access { return summary.AccessOf(p.Stacks[i].Access, p.Verbose) }, func(a summary.Access) string {
		return fmt.Sprintf("%q %q %q", urn.URN(a.URN).Project(), a.Outsider, a.Sentence(a.Gained, strconv.Quote))
	})
	slices.SortStableFunc(list, func(a, b summary.Shared[summary.Access]) int {
		if a.Each[0].Gained == b.Each[0].Gained {
			return a.Each[0].Outsider.Compare(b.Each[0].Outsider)
		} else if a.Each[0].Gained {
			return -1
		}
		return 1
	})
	return list
}

func (d *document) access(p *plan.Plan) {
	var rows [][]string
	for _, shared := range accessOf(p) {
		a, change, mark := shared.Each[0], "loses", ""
		if a.Gained {
			change = "**gains**"
		}
		if a.Outsider != "" {
			mark = "**" + string(a.Outsider) + "**"
		}
		rows = append(rows, []string{codes(shared.Stacks), change, mark, a.Sentence(a.Gained, wholeCode)})
	}
	d.table("### Access", []string{"Stack", "Change", "Outside", "Who can reach what"}, rows)
}

func (out textWriter) access() {
	var list []summary.Access
	for _, shared := range accessOf(out.plan) {
		a := shared.Each[0]
		a.In = shared.In
		list = append(list, a)
	}
	summary.WriteAccess(out.Writer, list)
}

// StandingText lists, for each resource, who can reach it and what it can reach.
func StandingText(w io.Writer, s *plan.Standing) error {
	style := report.StyleFor(w)
	for _, name := range s.Resources {
		entries := slices.DeleteFunc(slices.Clone(s.Entries), func(e access.Entry) bool { return !e.Involves(name) })
		if len(entries) == 0 {
			continue
		}
		fmt.Fprintln(w, style.Paint(report.Bold, report.EscapeLine(name)))
		for _, e := range entries {
			e.Write(w, style, true, name[:strings.LastIndex(name, "/")+1], "")
		}
		fmt.Fprintln(w)
	}
	if err := report.Write(w, report.Text, report.Report{Findings: s.Findings}); err != nil {
		return err
	}
	outside := slices.DeleteFunc(slices.Clone(s.Entries), func(e access.Entry) bool { return e.Outsider == "" })
	report.Printf(w, "%s, %d of them public, external or not known.\nDeny statements, and policies outside these blueprints, are not considered.\n",
		report.Plural(len(s.Entries), "access rule"), len(outside))
	return nil
}

// StandingJSON lists each entry once.
func StandingJSON(w io.Writer, s *plan.Standing) error {
	return report.Write(w, report.JSON, report.Report{Findings: s.Findings, Extra: map[string]any{"access": s.Entries}})
}
