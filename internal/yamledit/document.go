package yamledit

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
)

// document is a file's text with the places of its nodes, and its habits.
type document struct {
	Index
	root    *yaml.Node // nil if there is no content
	newline string
	indent  int
}

func parse(text string) (*document, error) {
	var file yaml.Node
	if err := yaml.Unmarshal([]byte(text), &file); err != nil {
		return nil, err
	}
	d := &document{Index: NewIndex(text), newline: "\n", indent: 2}
	if strings.Contains(text, "\r\n") {
		d.newline = "\r\n"
	}
	if len(file.Content) > 0 && (file.Content[0].Kind != yaml.ScalarNode || file.Content[0].Value != "") {
		d.root = file.Content[0]
	}
	for key, value := range load.Pairs(d.root) {
		if value.Kind == yaml.MappingNode && !isFlow(value) {
			d.indent = value.Content[0].Column - key.Column
			break
		}
	}
	return d, nil
}

func (d *document) line(number int) string {
	return strings.TrimRight(d.text[d.start(number):d.start(number+1)], "\r\n")
}

func (d *document) offset(node *yaml.Node) int {
	return d.Offset(finding.Position{Line: node.Line, Column: node.Column})
}

// after gives the line, counting from 0, of whatever follows a node.
func (d *document) after(node *yaml.Node) int {
	nodes := flatten(d.root, nil)
	if next := slices.Index(nodes, lastLeaf(node)) + 1; next < len(nodes) {
		return nodes[next].Line - 1
	}
	return len(d.lines)
}

// blockEnd goes back from the line next, counting from 0, but not past the line first. Blank lines,
// and comments that start left of a column, belong to what follows.
func (d *document) blockEnd(first, next, column int) int {
	for ; next > first; next-- {
		line := d.line(next - 1)
		rest := strings.TrimLeft(line, " \t")
		endsDocument := strings.HasPrefix(line, "...") || strings.HasPrefix(line, "---")
		if rest != "" && !endsDocument && (rest[0] != '#' || len(line)-len(rest) >= column) {
			break
		}
	}
	return next
}

func flatten(node *yaml.Node, into []*yaml.Node) []*yaml.Node {
	into = append(into, node)
	for _, child := range node.Content {
		into = flatten(child, into)
	}
	return into
}

func lastLeaf(node *yaml.Node) *yaml.Node {
	for len(node.Content) > 0 {
		node = node.Content[len(node.Content)-1]
	}
	return node
}

// insertLines puts whole lines in front of one, counting from 0.
func (d *document) insertLines(line int, lines string) string {
	at := d.start(line)
	if at == len(d.text) && d.start(len(d.lines)-1) < at {
		lines = "\n" + lines
	}
	return d.text[:at] + strings.ReplaceAll(lines, "\n", d.newline) + d.text[at:]
}

func (d *document) block(entry *yaml.Node, margin int) string {
	var text strings.Builder
	for line := range strings.Lines(render(entry, 0, d.indent)) {
		text.WriteString(strings.Repeat(" ", margin) + line)
	}
	return text.String()
}
