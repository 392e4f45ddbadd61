// Package report writes findings for people, CI systems and editors.
package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/secopslog/blueprint/internal/finding"
)

// Format is a way to write findings.
type Format string

// The formats, by the names that --format takes.
const (
	Text   Format = "text"
	JSON   Format = "json"
	SARIF  Format = "sarif"
	GitHub Format = "github"
	JUnit  Format = "junit"
)

// Formats lists the names of all formats.
func Formats() []string {
	return []string{string(Text), string(JSON), string(SARIF), string(GitHub), string(JUnit)}
}

// Rule documents one kind of finding.
type Rule struct{ Name, Why, Fix string }

// Report is the outcome of one run.
type Report struct {
	Findings []finding.Finding
	// Checked lists the files looked at; JUnit shows the clean ones as passes.
	Checked []string
	// Summary ends the text and GitHub formats. Empty means no summary.
	Summary string
	// Strict makes warnings failures in JUnit.
	Strict bool
	// Rules document the findings' rules in SARIF.
	Rules []Rule
	// Extra holds further top-level fields for the JSON format.
	Extra map[string]any
}

// Failed reports whether the findings call for exit status 1.
func (r Report) Failed() bool {
	return finding.HasErrors(r.Findings) || r.Strict && len(r.Findings) > 0
}

// Write prints the report in one format.
func Write(w io.Writer, format Format, r Report) error {
	switch format {
	case JSON:
		return writeFindingsJSON(w, r)
	case SARIF:
		return writeSARIF(w, r)
	case GitHub:
		return writeGitHub(w, r)
	case JUnit:
		return writeJUnit(w, r)
	default:
		return writeText(w, r, StyleFor(w))
	}
}

// Plural gives "1 error" or "2 errors".
func Plural(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

// Tally gives "2 errors, 1 warning", or "no findings".
func Tally(findings []finding.Finding) string {
	var parts []string
	for _, severity := range []finding.Severity{finding.Error, finding.Warning} {
		if count := finding.Count(findings, severity); count > 0 {
			parts = append(parts, Plural(count, string(severity)))
		}
	}
	if parts == nil {
		return "no findings"
	}
	return strings.Join(parts, ", ")
}

func location(place finding.Place) string {
	if place.Line == 0 {
		return place.File
	}
	return fmt.Sprintf("%s:%d:%d", place.File, place.Line, place.Column)
}

// reach says which resource, input and stacks a finding bears on.
func reach(f finding.Finding) string {
	var parts []string
	switch {
	case f.Input != "" && f.Resource != "":
		parts = append(parts, "input "+f.Input+" of "+f.Resource)
	case f.Resource != "":
		parts = append(parts, "resource "+f.Resource)
	}
	switch {
	case len(f.Stacks) == 1:
		parts = append(parts, "stack "+f.Stacks[0])
	case len(f.Stacks) > 1:
		parts = append(parts, "stacks "+strings.Join(f.Stacks, ", "))
	}
	return strings.Join(parts, ", ")
}

// Details is a finding as a few plain lines, for formats with one text field.
func Details(f finding.Finding) string {
	lines := []string{Escape(f.Message)}
	if reach := reach(f); reach != "" {
		lines = append(lines, "In: "+Escape(reach))
	}
	for _, related := range f.Related {
		lines = append(lines, "See "+Escape(location(related.Place)+": "+related.Note))
	}
	if f.Hint != "" {
		lines = append(lines, "Fix: "+Escape(f.Hint))
	}
	return strings.Join(lines, "\n")
}
