package summary

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/secopslog/blueprint/internal/display"
	"github.com/secopslog/blueprint/internal/finding"
)

// rank orders the lines of an entry.
type rank int

const (
	rankNote rank = iota
	rankValue
	rankCause
	rankConsequence
	rankCaveat
)

// Line is one statement about a resource.
type Line struct {
	rank rank
	// Format has a %s for each of Values, which come from a blueprint or a provider.
	Format string
	Values []string
	// At is where an input is written, and From the config values and variables behind it. Stacks may differ in both.
	At, From []finding.Place
	// In names the stacks that have the line, unless all do that have its entry.
	In []string
}

func newLine(r rank, format string, values ...string) Line {
	return Line{rank: r, Format: format, Values: values}
}

// valueLine words a difference. Of a resource that is new, it gives only the value.
func valueLine(d display.Difference, isNew bool) Line {
	switch {
	case isNew:
		return newLine(rankValue, "%s: %s", d.Path, d.New)
	case d.Old == "":
		return newLine(rankValue, "%s: %s added", d.Path, d.New)
	case d.New == "":
		return newLine(rankValue, "%s: %s removed", d.Path, d.Old)
	case d.Reworded():
		return newLine(rankValue, "%s is written differently, with the same meaning", d.Path)
	}
	return newLine(rankValue, "%s: %s → %s", d.Path, d.Old, d.New)
}

// Say words a line. Quote marks the parts that are someone else's text.
func (l Line) Say(quote func(string) string) string {
	values := make([]any, len(l.Values))
	for i, value := range l.Values {
		values[i] = quote(value)
	}
	text := fmt.Sprintf(l.Format, values...)
	if len(l.At) > 0 {
		text += " at " + places(l.At, quote)
	}
	if len(l.From) > 0 {
		text += ", from " + places(l.From, quote)
	}
	return text + In(l.In, quote)
}

// In words the stacks that something is limited to, if it is.
func In(stacks []string, quote func(string) string) string {
	if len(stacks) == 0 {
		return ""
	}
	return " (in " + join(stacks, quote) + ")"
}

func join(texts []string, quote func(string) string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = quote(text)
	}
	return strings.Join(quoted, ", ")
}

// Place gives FILE:LINE.
func Place(place finding.Place) string {
	if place.Line == 0 {
		return place.File
	}
	return place.File + ":" + strconv.Itoa(place.Line)
}

func places(list []finding.Place, quote func(string) string) string {
	texts := make([]string, len(list))
	for i, place := range list {
		texts[i] = Place(place)
	}
	return join(texts, quote)
}

// Cause is an edit of the blueprint that leads to a change.
type Cause struct {
	// Input is empty when the cause is the resource as a whole, or the catalog.
	Input string `json:"input"`
	// Removed says that the resource left the blueprint. The place is then the base's.
	Removed bool `json:"removed,omitempty"`
	finding.Place
	// Sources are the config values and variables, changed too, that the input is made of.
	Sources []finding.Place `json:"sources,omitempty"`
}

func (c Cause) locate(l Line) Line {
	l.At, l.From = []finding.Place{c.Place}, c.Sources
	return l
}

// Words says a cause.
func (c Cause) Words() Line {
	switch {
	case c.Removed && c.Line == 0:
		return newLine(rankCause, "not in the blueprint")
	case c.Removed:
		return newLine(rankCause, "removed from the blueprint (was at %s)", Place(c.Place))
	case c.Input == "":
		return c.locate(newLine(rankCause, "a change in the catalog, or in a setting other than the inputs"))
	}
	return c.locate(newLine(rankCause, "%s", c.Input))
}
