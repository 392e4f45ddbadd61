package lsp

import (
	"path"
	"slices"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/secopslog/blueprint/internal/finding"
)

// document is one text of a file, which never changes. It converts between three ways to point into it:
// a byte offset; a protocol.Position, in UTF-16 from 0; and a finding.Position, which counts as the YAML
// parser does: characters from 1, without a BOM, and with three more kinds of line break.
// What lies beyond a line or the text is taken for its end.
type document struct {
	// name is the file's load.File.Name: absolute, with forward slashes, and with no link among its folders.
	name string
	// target is where name leads if the file itself is a link, and otherwise the same.
	target string
	uri    uri.URI
	// version is nil if the editor does not have the file open.
	version *int32
	text    string

	indexed sync.Once
	// The offsets at which lines start.
	editorLines, yamlLines []int
}

const (
	editorBreaks = "\r\n"
	yamlBreaks   = editorBreaks + "\u0085\u2028\u2029"
	bom          = "\ufeff"
)

func (d *document) folder() string { return path.Dir(d.name) }

func (d *document) withText(text string) *document {
	return &document{name: d.name, target: d.target, uri: d.uri, version: d.version, text: text}
}

func (d *document) index() {
	d.indexed.Do(func() {
		d.editorLines, d.yamlLines = []int{0}, []int{len(d.text) - len(strings.TrimPrefix(d.text, bom))}
		for i, r := range d.text {
			if r >= ' ' && r < utf8.RuneSelf || !strings.ContainsRune(yamlBreaks, r) || strings.HasPrefix(d.text[i:], "\r\n") {
				continue
			}
			d.yamlLines = append(d.yamlLines, i+utf8.RuneLen(r))
			if strings.ContainsRune(editorBreaks, r) {
				d.editorLines = append(d.editorLines, i+1)
			}
		}
	})
}

// offset is where the editor's position is.
func (d *document) offset(p protocol.Position) int {
	d.index()
	return d.advance(d.editorLines, int(p.Line), int(p.Character), editorBreaks, utf16.RuneLen)
}

// yamlOffset is where a line and column of a finding or a yaml.Node are.
func (d *document) yamlOffset(p finding.Position) int {
	d.index()
	return d.advance(d.yamlLines, max(p.Line-1, 0), p.Column-1, yamlBreaks, func(rune) int { return 1 })
}

func (d *document) advance(lines []int, line, units int, breaks string, width func(rune) int) int {
	if line >= len(lines) {
		return len(d.text)
	}
	for i, r := range d.text[lines[line]:] {
		if units -= width(r); units < 0 || strings.ContainsRune(breaks, r) {
			return lines[line] + i
		}
	}
	return len(d.text)
}

// position is an offset as the editor counts.
func (d *document) position(offset int) protocol.Position {
	d.index()
	line, before := d.lineBefore(d.editorLines, offset)
	units := 0
	for _, r := range before {
		units += utf16.RuneLen(r)
	}
	return protocol.Position{Line: uint32(line), Character: uint32(units)}
}

// yamlPosition is an offset as findings and yaml.Nodes count.
func (d *document) yamlPosition(offset int) finding.Position {
	d.index()
	line, before := d.lineBefore(d.yamlLines, offset)
	return finding.Position{Line: line + 1, Column: utf8.RuneCountInString(before) + 1}
}

// lineBefore returns the line that holds an offset, and its text up to there.
func (d *document) lineBefore(lines []int, offset int) (int, string) {
	offset = max(lines[0], min(offset, len(d.text)))
	next, _ := slices.BinarySearch(lines, offset+1)
	return next - 1, d.text[lines[next-1]:offset]
}

// between is the editor's range for two offsets.
func (d *document) between(start, end int) protocol.Range {
	return protocol.Range{Start: d.position(start), End: d.position(end)}
}

// rangeOf is the editor's range for a place in this file.
func (d *document) rangeOf(p finding.Place) protocol.Range {
	return d.between(
		d.yamlOffset(finding.Position{Line: p.Line, Column: p.Column}),
		d.yamlOffset(finding.Position{Line: p.Line, Column: max(p.EndColumn, p.Column+1)}))
}
