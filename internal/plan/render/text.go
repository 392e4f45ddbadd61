package render

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/secopslog/blueprint/internal/cost"
	"github.com/secopslog/blueprint/internal/guard"
	"github.com/secopslog/blueprint/internal/plan"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/summary"
)

type textWriter struct {
	io.Writer
	style report.Style
	plan  *plan.Plan
}

// Text ends with what needs the reader most, as that is what stays on the screen.
func Text(w io.Writer, p *plan.Plan) error {
	out := textWriter{w, report.StyleFor(w), p}
	for _, s := range sectionsOf(p) {
		out.section(s)
	}
	out.remarks("Assumptions for all stacks:", assumedOf(p))
	out.access()
	if err := report.Write(w, report.Text, report.Report{Findings: p.Findings}); err != nil {
		return err
	}
	out.verdicts()
	out.summary()
	return nil
}

func (out textWriter) section(s section) {
	heading := "Stack " + strings.Join(titles(s.stacks), ", ")
	if len(s.stacks) > 1 {
		heading = "Stacks" + strings.TrimPrefix(heading, "Stack")
	}
	if s.where != "" {
		heading += " (" + s.where + ")"
	}
	report.Printf(out.Writer, "%s\n\n", out.style.Paint(report.Bold, report.Escape(heading)))
	summary.Write(out.Writer, s.entries)
	out.remarks("Notes:", s.notes)
	for _, network := range s.networks {
		out.subnets(network.Each[0], summary.In(network.In, report.Escape))
	}
	for _, shared := range s.costs {
		report.Printf(out.Writer, "Fixed cost: %s\n", shared.Each[0].monthly+whose(shared, report.Escape))
		for _, item := range shared.Each[0].items {
			fmt.Fprintf(out, "  %8s  %s\n", cost.Dollars(item.MonthlyUSD), report.Escape(summary.Count(item.Count, item.Type)))
		}
	}
	if s.costs != nil {
		fmt.Fprintf(out, "  %s\n\n", out.style.Paint(report.Dim, "A "+cost.Basis+"."))
	}
	out.remarks("Assumptions:", s.assumptions)
}

// verdicts prints once what the guard says alike of several stacks.
func (out textWriter) verdicts() {
	for _, stacks := range groupBy(out.plan.Stacks, func(stack *plan.Stack) string {
		var text strings.Builder
		unqualified := stack.Verdict
		unqualified.Qualifier = ""
		unqualified.Write(&text)
		return stack.Dir + "\n" + text.String()
	}) {
		first := stacks[0].Verdict
		if len(out.plan.Stacks) > 1 && len(first.Losses)+len(first.Outages) > 0 {
			report.Printf(out.Writer, "In %s:\n", out.style.Paint(report.Bold, report.Escape(strings.Join(titles(stacks), ", "))))
		}
		var alike []guard.Verdict
		for _, stack := range stacks[1:] {
			alike = append(alike, stack.Verdict)
		}
		first.Write(out.Writer, alike...)
	}
}

func (out textWriter) subnets(network plan.Network, in string) {
	fmt.Fprintf(out, "Subnets of %s%s:\n", report.Escape(network.Name+" ("+network.Range+")"), in)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "  "+strings.Join(subnetHeadings, "\t"))
	for _, subnet := range network.Subnets {
		fmt.Fprintln(table, "  "+strings.Join(subnetRow(subnet), "\t"))
	}
	_ = table.Flush() // cli.Run reports a broken stream
	fmt.Fprintln(out)
}

func (out textWriter) remarks(heading string, remarks []summary.Shared[string]) {
	if len(remarks) == 0 {
		return
	}
	fmt.Fprintln(out, heading)
	for _, remark := range remarks {
		report.Printf(out.Writer, "  - %s%s\n", report.Escape(remark.Each[0]), summary.In(remark.In, report.Escape))
	}
	fmt.Fprintln(out)
}

func (out textWriter) summary() {
	p := out.plan
	if p.Skipped > 0 {
		fmt.Fprintf(out, "Not shown: %s.\n", report.Plural(p.Skipped, "unchanged stack"))
	}
	if len(p.Stacks) > 1 && costBears(p, p.Stacks...) {
		report.Printf(out.Writer, "Fixed cost of these %d stacks: %s\n", len(p.Stacks), monthly(p, p.Stacks...))
	}
	heading := "Plan"
	if p.Against != "" {
		heading += " against " + report.Escape(p.Against)
	}
	report.Printf(out.Writer, "%s: %s.\n", heading, outcome(p.Stacks...))
}
