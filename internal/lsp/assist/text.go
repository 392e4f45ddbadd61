package assist

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/yamledit"
)

// text finds where the characters of a file's values are written.
type text struct {
	*load.File
	lines [][]rune
}

func textOf(file *load.File) *text {
	t := &text{File: file}
	for _, line := range yamledit.Lines(string(file.Text)) {
		t.lines = append(t.lines, []rune(line))
	}
	return t
}

func compare(a, b finding.Position) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) }

func startOf(node *yaml.Node) finding.Position {
	return finding.Position{Line: node.Line, Column: node.Column}
}

// holds also counts a cursor that is just behind the range.
func (r Range) holds(at finding.Position) bool {
	return compare(r.Start, at) <= 0 && compare(at, r.End) <= 0
}

func (r Range) replace(with string) finding.Edit {
	return finding.Edit{File: r.File, Start: r.Start, End: r.End, Text: with}
}

// whole is the range of a scalar's value, without its quotes.
func (t *text) whole(node *yaml.Node) Range { return t.ranges(node)(0, len(node.Value)) }

// ranges returns a function that gives the range of the bytes of a scalar's value from start up to end.
// The parser tells only where a scalar starts, so the value is matched against the text from there.
func (t *text) ranges(node *yaml.Node) func(start, end int) Range {
	starts, ends := make([]finding.Position, len(node.Value)+1), make([]finding.Position, len(node.Value)+1)
	at := t.valueStart(node)
	starts[0], ends[0] = at, at
	for i, want := range node.Value {
		got, next := t.read(at, node.Style)
		for got != want && unicode.IsSpace(got) && next != at { // indentation, or a line break that was folded
			at = next
			got, next = t.read(at, node.Style)
		}
		if starts[i] = at; got == want {
			at = next
		}
		ends[i+utf8.RuneLen(want)] = at
	}
	starts[len(node.Value)] = at
	return func(start, end int) Range { return Range{t.Name, starts[start], ends[end]} }
}

// valueStart passes over a scalar's anchor, tag, opening quote or block header.
func (t *text) valueStart(node *yaml.Node) finding.Position {
	at := startOf(node)
	skip := func(while func(rune) bool) {
		for r, next := t.read(at, 0); next != at && while(r); r, next = t.read(at, 0) {
			at = next
		}
	}
	for r, _ := t.read(at, 0); r == '&' || r == '!'; r, _ = t.read(at, 0) {
		skip(func(r rune) bool { return !unicode.IsSpace(r) })
		skip(unicode.IsSpace)
	}
	switch {
	case node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		return finding.Position{Line: at.Line + 1, Column: 1}
	case isQuoted(node):
		at.Column++
	}
	return at
}

func isQuoted(node *yaml.Node) bool {
	return node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0
}

// read returns the character that is written at a position, and the position after it. That is the same at the end of the file.
func (t *text) read(at finding.Position, style yaml.Style) (rune, finding.Position) {
	if at.Line > len(t.lines) {
		return '\n', at
	}
	line := t.lines[at.Line-1]
	rest, length := line[min(at.Column-1, len(line)):], 1
	escaped := len(rest) > 0 && rest[0] == '\\' && style&yaml.DoubleQuotedStyle != 0
	if len(rest) == 0 || escaped && len(rest) == 1 {
		return '\n', finding.Position{Line: at.Line + 1, Column: 1}
	}
	r := rest[0]
	switch {
	case escaped:
		length = min(2+map[rune]int{'x': 2, 'u': 4, 'U': 8}[rest[1]], len(rest))
		var decoded string
		_ = yaml.Unmarshal([]byte(`"`+string(rest[:length])+`"`), &decoded) // the whole scalar did parse
		r, _ = utf8.DecodeRuneInString(decoded)
	case r == '\'' && style&yaml.SingleQuotedStyle != 0:
		length = 2
	}
	return r, finding.Position{Line: at.Line, Column: at.Column + length}
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
