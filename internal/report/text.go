package report

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/secopslog/blueprint/internal/finding"
)

// excerptLength is how much of a long source line is shown around the caret.
const excerptLength = 66

// hangingIndent puts the rest of a long line under the text of a fix.
const hangingIndent = len("  fix: ")

type textWriter struct {
	*bufio.Writer
	Style
}

func writeText(w io.Writer, r Report, style Style) error {
	out := textWriter{bufio.NewWriter(w), style}
	for _, f := range r.Findings {
		out.finding(f)
	}
	if r.Summary != "" {
		fmt.Fprintln(out, out.Wrap(Escape(r.Summary), 0))
	}
	return out.Flush()
}

func (out textWriter) finding(f finding.Finding) {
	colour := Red
	if f.Severity == finding.Warning {
		colour = Yellow
	}
	out.paragraph(colour, fmt.Sprintf("%s[%s]:", f.Severity, Escape(f.Rule)), f.Message)
	out.place(f.Place, colour, "")
	for _, related := range f.Related {
		out.place(related.Place, Cyan, related.Note)
	}
	if reach := reach(f); reach != "" {
		out.paragraph(Cyan, "  in:", reach)
	}
	if f.Hint != "" {
		out.paragraph(Cyan, "  fix:", f.Hint)
	}
	fmt.Fprintln(out)
}

func (out textWriter) paragraph(colour Colour, label, text string) {
	word := strings.TrimLeft(label, " ")
	fmt.Fprintln(out, out.Wrap(label[:len(label)-len(word)]+out.Paint(colour, word)+" "+Escape(text), hangingIndent))
}

func (out textWriter) place(place finding.Place, colour Colour, note string) {
	if place.File == "" {
		return
	}
	if note != "" {
		note = ": " + note
	}
	out.paragraph(Cyan, "  -->", location(place)+note)
	if place.Source == "" {
		return
	}
	before, marked, after := excerpt(place)
	number := fmt.Sprintf("%5s |", strconv.Itoa(place.Line))
	fmt.Fprintln(out, out.Paint(Dim, number), Escape(before+marked+after))
	fmt.Fprintln(out, out.Paint(Dim, fmt.Sprintf("%*s", len(number), "|")),
		strings.Repeat(" ", uniseg.StringWidth(Escape(before)))+
			out.Paint(colour, strings.Repeat("^", max(1, uniseg.StringWidth(Escape(marked))))))
}

// excerpt cuts a source line around its marked stretch.
func excerpt(place finding.Place) (before, marked, after string) {
	line := []rune(place.Source)
	start := min(max(place.Column-1, 0), len(line))
	from := max(0, min(start-excerptLength/3, len(line)-excerptLength))
	to := min(from+excerptLength, len(line))
	end := min(max(place.EndColumn-1, start), to)
	before, marked, after = string(line[from:start]), string(line[start:end]), string(line[end:to])
	if from > 0 {
		before = "..." + before
	}
	if to < len(line) {
		after += "..."
	}
	return before, marked, after
}
