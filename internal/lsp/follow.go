package lsp

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/secopslog/blueprint/internal/finding"
)

// follow moves the marks from the saved texts to those being typed. A mark goes when one of its lines is edited.
func (c *comparison) follow(open func(name string) *document) (marks []finding.Finding) {
	moves := map[string]map[int]int{}
	move := func(p *finding.Place) bool {
		saved, compared := c.Texts[p.File]
		d := open(p.File)
		if !compared || d == nil || d.text == saved {
			return true
		}
		if moves[p.File] == nil {
			moves[p.File] = keptLines(&document{text: saved}, d)
		}
		p.Line = moves[p.File][p.Line]
		return p.Line > 0
	}
	for _, mark := range c.Marks {
		stays := move(&mark.Place)
		if moves[mark.File] != nil { // they are edits of the saved text
			mark.Fixes = nil
		}
		mark.Related = slices.Clone(mark.Related)
		for i := range mark.Related {
			stays = move(&mark.Related[i].Place) && stays
		}
		if stays {
			marks = append(marks, mark)
		}
	}
	return marks
}

// keptLines gives the later number of each line that is in both texts.
func keptLines(earlier, later *document) map[int]int {
	codes := map[string]rune{}
	encode := func(d *document) (lines []rune) {
		d.index()
		for i, start := range d.yamlLines {
			end := len(d.text)
			if i+1 < len(d.yamlLines) {
				end = d.yamlLines[i+1]
			}
			line := strings.TrimRight(d.text[start:end], yamlBreaks)
			if codes[line] == 0 {
				codes[line] = 0x10000 + rune(len(codes)) // past those that a string cannot hold
			}
			lines = append(lines, codes[line])
		}
		return lines
	}
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 20 * time.Millisecond // it then takes the rest for changed
	kept, from, to := map[int]int{}, 1, 1
	for _, part := range differ.DiffMainRunes(encode(earlier), encode(later), false) {
		for range utf8.RuneCountInString(part.Text) {
			switch part.Type {
			case diffmatchpatch.DiffEqual:
				kept[from], from, to = to, from+1, to+1
			case diffmatchpatch.DiffDelete:
				from++
			case diffmatchpatch.DiffInsert:
				to++
			}
		}
	}
	return kept
}
