// Package display shows previews, running deployments and their outcome.
package display

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/resource"
)

// Printer writes to one stream, in the style that it can show.
type Printer struct {
	out   io.Writer
	style report.Style
	live  bool // the stream can redraw lines
}

// New returns a Printer for a stream.
func New(out io.Writer) Printer {
	return Printer{out, report.StyleFor(out), report.IsTerminal(out) && os.Getenv("TERM") != "dumb"}
}

// Live reports whether progress is redrawn in place, and so leaves no lines.
func (p Printer) Live() bool { return p.live }

func (p Printer) line(format string, args ...any) {
	fmt.Fprintln(p.out, strings.TrimRight(fmt.Sprintf(format, args...), " "))
}

// wording is how one Op reads before, during and after a run.
type wording struct {
	op                   resource.Op
	symbol               string
	colour               report.Colour
	planned, doing, done string
}

// Rename counts the resources that only get another name in the state.
const Rename resource.Op = "rename"

// wordings are in the order of a summary.
var wordings = []wording{
	{resource.Drift, "!", report.Yellow, "drifted", "", "drifted"},
	{resource.Forget, "x", report.Red, "not found", "", "removed from the state"},
	{resource.Create, "+", report.Green, "to create", "creating", "created"},
	{resource.Import, "=", report.Green, "to import", "importing", "imported"},
	{resource.Update, "~", report.Yellow, "to update", "updating", "updated"},
	{resource.Replace, "±", report.Red, "to replace", "", "replaced"},
	{resource.Delete, "-", report.Red, "to delete", "deleting", "deleted"},
	{resource.Retain, "-", report.Yellow, "to retain", "", "retained"},
	{Rename, ">", report.Cyan, "to rename", "", "renamed"},
	{resource.Read, " ", report.Dim, "", "reading", "read"},
	{resource.Same, "·", report.Dim, "unchanged", "", "unchanged"},
}

// ShownOp is a change's Op as people see it: what only leaves the state is not deleted, and a new option is an update.
func ShownOp(change resource.Change) resource.Op {
	switch {
	case change.Op == resource.Delete && change.Retains():
		return resource.Retain
	case change.Op == resource.Same && change.Options() != nil:
		return resource.Update
	case change.Op == resource.Same && change.Renames():
		return Rename
	}
	return change.Op
}

func wordingOf(op resource.Op) wording {
	for _, w := range wordings {
		if w.op == op {
			return w
		}
	}
	return wording{}
}

// Symbol marks what a run does to a resource.
func Symbol(style report.Style, op resource.Op) string {
	return style.Paint(wordingOf(op).colour, wordingOf(op).symbol)
}

// Planned sums up a preview: "3 to create, 14 unchanged".
func Planned(changes []resource.Change) string {
	return tally(changes, func(w wording) string { return w.planned })
}

// Done sums up a run that succeeded: "3 created, 14 unchanged".
func Done(changes []resource.Change) string {
	return tally(changes, func(w wording) string { return w.done })
}

func tally(changes []resource.Change, word func(wording) string) string {
	counts := map[resource.Op]int{}
	for _, change := range changes {
		if change.Type != resource.StackType {
			counts[ShownOp(change)]++
		}
	}
	var parts []string
	for _, w := range wordings {
		if counts[w.op] > 0 {
			parts = append(parts, fmt.Sprint(counts[w.op], " ", word(w)))
		}
	}
	if len(parts) == 0 {
		return "no resources"
	}
	return strings.Join(parts, ", ")
}

// Diagnostics prints messages from the engine and the providers.
func (p Printer) Diagnostics(diagnostics []resource.Diagnostic) {
	for _, diagnostic := range diagnostics {
		label := p.style.Paint(report.Yellow, "warning:")
		if diagnostic.Error {
			label = p.style.Paint(report.Red, "error:")
		}
		if subject := diagnostic.Subject(); subject != "" {
			label += " " + report.Escape(subject) + ":"
		}
		for text := range strings.Lines(diagnostic.Message) {
			if text = strings.TrimSpace(text); text != "" {
				p.line("%s", p.style.Wrap(label+" "+report.Escape(text), len("  | ")))
				label = "  |" // a CI runner takes a line that starts with "::" for a command
			}
		}
	}
}
