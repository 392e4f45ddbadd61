package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/secopslog/blueprint/internal/cost"
	"github.com/secopslog/blueprint/internal/guard"
	"github.com/secopslog/blueprint/internal/plan"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/summary"
)

// Markdown is for a pull request's comment. Losses and access come first, and are whole however long they are.
func Markdown(w io.Writer, p *plan.Plan) error {
	var d document
	d.heading(p)
	d.losses(p)
	d.access(p)
	d.limited = true
	d.findings(p)
	d.outages(p)
	for _, s := range sectionsOf(p) {
		d.section(s)
	}
	d.remarks("**Assumptions**", assumedOf(p))
	_, err := io.WriteString(w, d.finish())
	return err
}

func (d *document) heading(p *plan.Plan) {
	d.block("## Blueprint plan: " + outcome(p.Stacks...))
	scope := report.Plural(len(p.Stacks), "stack")
	if p.Against != "" {
		scope += " compared with " + code(p.Against)
	}
	if p.Skipped > 0 {
		scope += ". Not shown: " + report.Plural(p.Skipped, "unchanged stack")
	}
	if scope += "."; costBears(p, p.Stacks...) {
		scope += "\nFixed cost: **" + money(monthly(p, p.Stacks...)) + "**, a " + cost.Basis + "."
	}
	d.block(scope)
	if p.Unmatched != nil {
		d.block("> [!CAUTION]\n> " + prose(p.Unmatched.Error()))
	}
}

// sharedRows gives each row once, behind the stacks of one project that have it.
func sharedRows(p *plan.Plan, rowsOf func(*plan.Stack) [][]string) (rows [][]string) {
	for _, stacks := range groupBy(p.Stacks, func(stack *plan.Stack) string { return stack.Dir }) {
		for _, shared := range summary.Share(titles(stacks), func(i int) [][]string { return rowsOf(stacks[i]) }, func(row []string) string { return strings.Join(row, "|") }) {
			rows = append(rows, append([]string{codes(shared.Stacks)}, shared.Each[0]...))
		}
	}
	return rows
}

func (d *document) losses(p *plan.Plan) {
	rows := func(allowed bool) [][]string {
		return sharedRows(p, func(stack *plan.Stack) (rows [][]string) {
			causesOf := stack.Causes()
			for _, loss := range guard.Grouped(stack.Verdict.Split(allowed)) {
				rows = append(rows, []string{wholeCode(loss.Name), string(loss.Op), prose(loss.Why), causes(causesOf[loss.URN])})
			}
			return rows
		})
	}
	headings := []string{"Stack", "Resource", "Change", "Loss", "Cause"}
	if refused := rows(false); refused != nil {
		d.block("> [!CAUTION]\n> **Refused:** these changes would lose data or addresses, and need your consent.")
		d.table("", headings, refused)
		var flags []string
		for _, stack := range p.Stacks {
			if needed := stack.Verdict.Flags(); len(needed) > 0 && !stack.Verdict.Impossible {
				flags = append(flags, "- "+wholeCode(strings.Join(needed, " ")))
			}
		}
		for _, row := range sharedRows(p, func(stack *plan.Stack) (rows [][]string) {
			for _, rename := range stack.Verdict.Renames {
				rows = append(rows, []string{code(rename.From), code(rename.To), preformatted(rename.Aliases)})
			}
			return rows
		}) {
			d.block(fmt.Sprintf("If %s was renamed in %s, keep it by adding this to %s:\n\n%s", row[1], row[0], row[2], row[3]))
		}
		d.lines("To go ahead anyway, add these flags:\n", flags)
	}
	d.table("### Destroyed with consent", headings, rows(true))
}

func (d *document) findings(p *plan.Plan) {
	rows := make([][]string, len(p.Findings))
	for i, f := range p.Findings {
		rows[i] = []string{string(f.Severity) + " " + code(f.Rule), code(summary.Place(f.Place)), prose(f.Message), prose(f.Hint)}
	}
	d.table("### Findings", []string{"Rule", "Where", "What", "Fix"}, rows)
}

func (d *document) outages(p *plan.Plan) {
	d.table("### Outages", []string{"Stack", "Resource", "Outage", "Cause"}, sharedRows(p, func(stack *plan.Stack) (rows [][]string) {
		causesOf := stack.Causes()
		for _, outage := range stack.Verdict.Outages {
			rows = append(rows, []string{code(outage.Name), prose(outage.Why), causes(causesOf[outage.URN])})
		}
		return rows
	}))
}

func (d *document) section(s section) {
	heading := "### " + codes(titles(s.stacks))
	if s.where != "" {
		heading += " (" + prose(s.where) + ")"
	}
	d.block(heading)
	d.table("", []string{"Change", "Resource", "Type", "What changes"}, entryRows(s.entries, ""))
	d.remarks("**Notes**", s.notes)
	for _, network := range s.networks {
		rows := make([][]string, len(network.Each[0].Subnets))
		for i, subnet := range network.Each[0].Subnets {
			for _, cell := range subnetRow(subnet) {
				rows[i] = append(rows[i], prose(cell))
			}
		}
		d.table("**Subnets of "+code(network.Each[0].Name)+"**"+summary.In(network.In, code), subnetHeadings, rows)
	}
	for _, shared := range s.costs {
		heading := "**Fixed cost: " + money(shared.Each[0].monthly) + "**" + whose(shared, code)
		var items []string
		for _, item := range shared.Each[0].items {
			items = append(items, fmt.Sprintf("- %s: %s", prose(summary.Count(item.Count, item.Type)), money(cost.Dollars(item.MonthlyUSD))))
		}
		if d.lines(heading+"\n", items); items == nil && len(s.stacks) > 1 {
			d.block(heading)
		}
	}
	d.remarks("**Assumptions**", s.assumptions)
}

func (d *document) remarks(heading string, remarks []summary.Shared[string]) {
	lines := make([]string, len(remarks))
	for i, remark := range remarks {
		lines[i] = "- " + prose(remark.Each[0]) + summary.In(remark.In, code)
	}
	d.lines(heading+"\n", lines)
}

func entryRows(entries []summary.Entry, mark string) (rows [][]string) {
	for _, e := range entries {
		lines := make([]string, len(e.Lines))
		for i, line := range e.Lines {
			lines[i] = line.Say(wholeCode)
		}
		rows = append(rows, []string{string(e.Op), mark + code(e.Name) + summary.In(e.In, code), prose(e.Type), strings.Join(lines, "<br>")})
		rows = append(rows, entryRows(e.Children, "↳ ")...)
	}
	return rows
}
