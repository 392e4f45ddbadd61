// Package display shows previews, running deployments and their outcome.
package display

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/report"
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
	op                   engine.Op
	symbol               string
	colour               report.Colour
	planned, doing, done string
}

// rename counts the resources that only get another name in the state.
const rename engine.Op = "rename"

// wordings are in the order of a summary.
var wordings = []wording{
	{engine.Drift, "!", report.Yellow, "drifted", "", "drifted"},
	{engine.Forget, "x", report.Red, "gone", "", "forgotten"},
	{engine.Create, "+", report.Green, "to create", "creating", "created"},
	{engine.Import, "=", report.Green, "to import", "importing", "imported"},
	{engine.Update, "~", report.Yellow, "to update", "updating", "updated"},
	{engine.Replace, "±", report.Red, "to replace", "", "replaced"},
	{engine.Delete, "-", report.Red, "to delete", "deleting", "deleted"},
	{rename, ">", report.Cyan, "to rename", "", "renamed"},
	{engine.Read, " ", report.Dim, "", "reading", "read"},
	{engine.Same, "·", report.Dim, "unchanged", "", "unchanged"},
}

func shownOp(change engine.Change) engine.Op {
	if change.Op == engine.Same && isRenamed(change) {
		return rename
	}
	return change.Op
}

func wordingOf(op engine.Op) wording {
	for _, w := range wordings {
		if w.op == op {
			return w
		}
	}
	return wording{}
}

// Planned sums up a preview: "3 to create, 14 unchanged".
func Planned(changes []engine.Change) string {
	return tally(changes, func(w wording) string { return w.planned })
}

// Done sums up a run that succeeded: "3 created, 14 unchanged".
func Done(changes []engine.Change) string {
	return tally(changes, func(w wording) string { return w.done })
}

func tally(changes []engine.Change, word func(wording) string) string {
	counts := map[engine.Op]int{}
	for _, change := range changes {
		if change.Type != engine.StackType {
			counts[shownOp(change)]++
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
func (p Printer) Diagnostics(diagnostics []engine.Diagnostic) {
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
				p.line("%s %s", label, report.Escape(text))
				label = "  |" // a CI runner takes a line that starts with "::" for a command
			}
		}
	}
}
