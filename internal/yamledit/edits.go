package yamledit

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/secopslog/blueprint/internal/finding"
)

// lineBreak is what the parser counts lines by.
var lineBreak = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\r\n|[\r\n\u0085\u2028\u2029]") })

// Lines splits a text where the parser counts a new line.
func Lines(text string) []string { return lineBreak().Split(text, -1) }

// Index converts between the positions in a text and its byte offsets.
type Index struct {
	text  string
	lines []int // where each starts
}

// NewIndex finds the lines of a text.
func NewIndex(text string) Index {
	x := Index{text, []int{0}}
	for _, found := range lineBreak().FindAllStringIndex(text, -1) {
		x.lines = append(x.lines, found[1])
	}
	return x
}

// start is where a line begins, counting from 0.
func (x Index) start(line int) int {
	if line >= len(x.lines) {
		return len(x.text)
	}
	return x.lines[line]
}

// Offset gives the byte at which a position is.
func (x Index) Offset(p finding.Position) int {
	at := x.start(p.Line - 1)
	for range p.Column - 1 {
		_, size := utf8.DecodeRuneInString(x.text[at:])
		at += size
	}
	return at
}

// Position is the inverse of Offset.
func (x Index) Position(offset int) finding.Position {
	line, _ := slices.BinarySearch(x.lines, offset+1)
	return finding.Position{Line: line, Column: utf8.RuneCountInString(x.text[x.lines[line-1]:offset]) + 1}
}

// Diff gives one edit that turns a file's text into another. It adds or removes whole lines where it can.
func Diff(file, before, after string) finding.Edit {
	prefix := 0
	for prefix < min(len(before), len(after)) && before[prefix] == after[prefix] {
		prefix++
	}
	if line := strings.LastIndexByte(before[:prefix], '\n') + 1; strings.HasSuffix(before, after[line:]) || strings.HasSuffix(after, before[line:]) {
		prefix = line
	}
	for splits(before, prefix) || splits(after, prefix) {
		prefix--
	}
	end, newEnd := len(before), len(after)
	for min(end, newEnd) > prefix && before[end-1] == after[newEnd-1] {
		end, newEnd = end-1, newEnd-1
	}
	for splits(before, end) || splits(after, newEnd) {
		end, newEnd = end+1, newEnd+1
	}
	x := NewIndex(before)
	return finding.Edit{File: file, Start: x.Position(prefix), End: x.Position(end), Text: after[prefix:newEnd]}
}

// splits reports whether an offset is inside a character or a line ending.
func splits(text string, at int) bool {
	return at > 0 && at < len(text) && (!utf8.RuneStart(text[at]) || text[at-1:at+1] == "\r\n")
}

// Apply makes edits of one text, which must not overlap.
func Apply(text string, edits []finding.Edit) string {
	x, done := NewIndex(text), 0
	var edited strings.Builder
	for _, edit := range slices.SortedFunc(slices.Values(edits), func(a, b finding.Edit) int {
		return cmp.Or(a.Start.Line-b.Start.Line, a.Start.Column-b.Start.Column)
	}) {
		edited.WriteString(text[done:x.Offset(edit.Start)] + edit.Text)
		done = x.Offset(edit.End)
	}
	return edited.String() + text[done:]
}
