package summary

import (
	"fmt"
	"io"

	"github.com/secopslog/blueprint/internal/access"
	"github.com/secopslog/blueprint/internal/display"
	"github.com/secopslog/blueprint/internal/report"
)

// Write prints entries, and an empty line after them if there are any.
func Write(w io.Writer, entries []Entry) {
	if write(w, report.StyleFor(w), entries, ""); len(entries) > 0 {
		fmt.Fprintln(w)
	}
}

func write(w io.Writer, style report.Style, entries []Entry, indent string) {
	for _, e := range entries {
		report.Printf(w, "%s%s %s  %s%s\n", indent, display.Symbol(style, e.Op), report.Escape(e.Name), style.Paint(report.Dim, e.Type), In(e.In, report.Escape))
		for _, line := range e.Lines {
			report.Printf(w, "%s    %s\n", indent, report.EscapeLine(line.Say(report.Escape)))
		}
		write(w, style, e.Children, indent+"    ")
	}
}

// Access is a gain or a loss of access.
type Access struct {
	access.Entry
	Gained bool
	// In names the stacks that have it, unless all do.
	In []string
}

// AccessOf lists the gains and then the losses, condensed unless verbose is set.
func AccessOf(change access.Change, verbose bool) (list []Access) {
	if !verbose {
		change = access.Change{Gained: access.Condense(change.Gained), Lost: access.Condense(change.Lost)}
	}
	for _, e := range change.Gained {
		list = append(list, Access{Entry: e, Gained: true})
	}
	for _, e := range change.Lost {
		list = append(list, Access{Entry: e})
	}
	return list
}

// WriteAccess prints nothing for an empty list.
func WriteAccess(w io.Writer, list []Access) {
	if len(list) == 0 {
		return
	}
	fmt.Fprintln(w, "Access:")
	style := report.StyleFor(w)
	for _, a := range list {
		a.Write(w, style, a.Gained, "", In(a.In, report.Escape))
	}
	fmt.Fprintln(w)
}
