package load

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/internal/finding"
)

const (
	saveAsUTF8 = "save the file as UTF-8"
	indentHint = "indent it like its siblings, with spaces"
	quoteHint  = "put the value in quotes"
)

// advice rewords the parser's complaints, which it gives only as text.
var advice = []struct{ complaint, message, hint string }{
	{"mapping values are not allowed", "a key cannot start here", `check the indentation, or quote the value if it contains ": "`},
	{"did not find expected key", "this line does not line up with the block around it", indentHint},
	{"did not find expected '-' indicator", "this line does not line up with the list around it", indentHint},
	{"block sequence entries are not allowed", "a list item cannot start here", "start the list on a line of its own, or " + quoteHint},
	{"could not find expected ':'", "this line has no key", "write key: value, with a space after the colon"},
	{"did not find expected ',' or", "a bracket or brace is not closed, or a comma is missing", `inside [ ] and { }, quote references: "${name}"`},
	{"did not find expected node content", "a value is missing", "close the bracket or brace, or " + quoteHint},
	{"incompatible YAML document", "Pulumi supports only the %YAML 1.1 directive", "remove this line"},
	{"found unexpected end of stream", "a quote is not closed", "add the closing quote"},
	{"cannot start any token", "a value cannot start with this character", quoteHint},
	{"unknown escape character", "this double-quoted string has an unknown backslash escape", "use single quotes, or double the backslash"},
	{"did not find expected alphabetic or numeric", "a value that starts with * or & is read as an alias or anchor", quoteHint},
}

// syntaxFindings places and explains the error of a file that does not parse.
func (f *File) syntaxFindings(err error) []finding.Finding {
	complaint, line := splitError(err)
	if strings.Contains(complaint, "exceeded max depth") {
		return []finding.Finding{errorAt(f.place(max(line, 1), 1, 0), RuleLimit, "flatten it",
			fmt.Sprintf("the file is nested more than %d levels deep", MaxDepth))}
	}
	if offset := bytes.IndexFunc(f.Text, isForbidden); offset >= 0 {
		return []finding.Finding{f.badCharacter(offset)}
	}
	line = f.firstFailingLine(complaint, line)
	source := f.place(line, 1, 0).Source
	if strings.Contains(source[:indentOf(source)], "\t") || strings.Contains(complaint, "tab character") {
		if tabs := f.tabFindings(); tabs != nil {
			return tabs
		}
	}
	if pasted := f.noBreakSpaces(); pasted != nil {
		return pasted
	}
	text := strings.TrimSpace(source)
	result := errorAt(f.place(line, indentOf(source)+1, utf8.RuneCountInString(text)), RuleSyntax,
		"check the indentation and the quotes on this line", "this is not valid YAML: "+complaint)
	if strings.HasPrefix(complaint, "unknown anchor") {
		result.Rule, result.Message = RuleAlias, "a value that starts with * is read as an alias, which Pulumi YAML does not support"
		result.Hint = "put the value under variables and write ${name}, or " + quoteHint
	}
	for _, known := range advice {
		if strings.Contains(complaint, known.complaint) {
			result.Message, result.Hint = known.message, known.hint
		}
	}
	if strings.HasPrefix(text, "```") {
		result.Message, result.Hint = "this is a Markdown code block marker, not YAML", "remove the lines with the backticks"
	}
	return []finding.Finding{result}
}

func splitError(err error) (complaint string, line int) {
	complaint = strings.TrimPrefix(err.Error(), "yaml: ")
	if rest, numbered := strings.CutPrefix(complaint, "line "); numbered {
		number, message, _ := strings.Cut(rest, ": ")
		line, _ = strconv.Atoi(number)
		complaint = message
	}
	return complaint, line
}

// firstFailingLine finds the line at fault. The parser names the start of the
// enclosing block, or no line, so this bisects for the shortest failing prefix.
func (f *File) firstFailingLine(complaint string, named int) int {
	const searchBytes = 256 << 10
	var ends []int
	end := 0
	for line := range bytes.Lines(f.Text) {
		end += len(line)
		ends = append(ends, end)
	}
	first := min(max(named, 1), len(ends))
	if len(f.Text) > searchBytes || strings.Contains(complaint, "expected ':'") {
		return first
	}
	offset, _ := slices.BinarySearchFunc(ends[first-1:], complaint, func(end int, complaint string) int {
		if err := yaml.Unmarshal(f.Text[:end], new(yaml.Node)); err != nil && strings.HasSuffix(err.Error(), complaint) {
			return 0
		}
		return -1
	})
	if first+offset > len(ends) {
		return first
	}
	return first + offset
}

func isForbidden(r rune) bool {
	return r == utf8.RuneError || unicode.IsControl(r) && !strings.ContainsRune("\t\n\r\u0085", r)
}

func (f *File) badCharacter(offset int) finding.Finding {
	before := f.Text[:offset]
	line := bytes.Count(before, []byte("\n")) + 1
	column := utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:]) + 1
	if r, _ := utf8.DecodeRune(f.Text[offset:]); r != utf8.RuneError && r != 0 {
		control := errorAt(f.place(line, column, 1), RuleSyntax, "remove it", fmt.Sprintf("YAML does not allow the control character %U", r))
		control.Fixes = []finding.Fix{{Title: "Remove it", Edits: []finding.Edit{control.Replace(0, 1, "")}}}
		return control
	}
	place := f.place(line, column, 1)
	place.Source = "" // in an unknown encoding, secrets cannot be told from the rest
	return errorAt(place, RuleSyntax, saveAsUTF8, "the file is neither UTF-8 nor UTF-16 with a byte order mark")
}

// noBreakSpaces finds those that stand where YAML needs a space, as in text pasted from a web page.
func (f *File) noBreakSpaces() []finding.Finding {
	var findings []finding.Finding
	for i, line := range f.lines {
		before, _, found := strings.Cut(line, "\u00a0")
		if key := strings.TrimLeft(before, " -"); found && (key == "" || strings.HasSuffix(key, ":") && !strings.ContainsAny(key, " #")) {
			space := errorAt(f.place(i+1, utf8.RuneCountInString(before)+1, 1), RuleSyntax,
				"type an ordinary space", "this is a no-break space (U+00A0), which YAML does not treat as whitespace")
			length := utf8.RuneCountInString(strings.TrimSuffix(line[len(before):], strings.TrimLeft(line[len(before):], " \u00a0")))
			space.Fixes = []finding.Fix{{Title: "Use ordinary spaces", Edits: []finding.Edit{space.Replace(0, length, strings.Repeat(" ", length))}}}
			findings = finding.Append(findings, space)
		}
	}
	return findings
}

func (f *File) tabFindings() []finding.Finding {
	var findings []finding.Finding
	afterTab := false
	for i, line := range f.lines {
		tab := strings.IndexByte(line[:indentOf(line)], '\t')
		if tab >= 0 && !afterTab {
			findings = finding.Append(findings, errorAt(f.place(i+1, tab+1, 1), RuleSyntax, "indent with spaces", "YAML does not allow tabs for indentation"))
			findings[len(findings)-1].Fixes = []finding.Fix{{Title: "Indent with two spaces for each tab"}}
		}
		if afterTab = tab >= 0; afterTab {
			indent := line[:indentOf(line)]
			edit := finding.Place{File: f.Name, Line: i + 1, Column: 1}.Replace(0, len(indent), strings.ReplaceAll(indent, "\t", "  "))
			fix := &findings[len(findings)-1].Fixes[0]
			fix.Edits = append(fix.Edits, edit)
		}
	}
	return findings
}
