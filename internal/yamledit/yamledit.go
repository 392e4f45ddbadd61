// Package yamledit edits a YAML file, and leaves every other byte as it was saved.
package yamledit

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
)

// Add puts a value under a path of keys, of which at least the last is new. The first new key goes
// ahead of those named in before, if the mapping has one, and otherwise last.
func Add(saved []byte, path []string, value *yaml.Node, before ...string) ([]byte, error) {
	text, err := load.Decode(saved)
	if err != nil {
		return nil, err
	}
	edited, err := AddTo(string(text), KeyPath(path), value, before...)
	if err != nil {
		return nil, err
	}
	return EncodeLike(saved, edited)
}

// Insert is Add as an edit of a file that is loaded.
func Insert(file *load.File, path []string, value *yaml.Node, before ...string) (finding.Edit, error) {
	edited, err := AddTo(string(file.Text), KeyPath(path), value, before...)
	if err != nil {
		return finding.Edit{}, err
	}
	return Diff(file.Name, string(file.Text), edited), nil
}

// AddTo is Add for a text, and for a path that may lead through the items of lists.
func AddTo(text string, path Path, value *yaml.Node, before ...string) (string, error) {
	d, err := parse(text)
	if err != nil {
		return "", err
	}
	var all, added any
	if err := cmp.Or(yaml.Unmarshal([]byte(text), &all), value.Decode(&added)); err != nil {
		return "", err
	}
	wanted, err := expected(all, path, 0, added)
	if err != nil {
		return "", err
	}
	// Where an entry ends is a guess, since the parser tells only where each starts. So every edit is read back.
	for _, edited := range d.candidates(path, value, before) {
		var got any
		if yaml.Unmarshal([]byte(edited), &got) == nil && reflect.DeepEqual(got, wanted) {
			return edited, nil
		}
	}
	return "", fmt.Errorf("found no place for %s that leaves the rest as it is", path)
}

// expected is what the part of the edited file at some depth of the path must decode to.
func expected(part any, path Path, depth int, added any) (_ any, err error) {
	if index, isIndex := path[depth].(int); isIndex {
		items, _ := part.([]any)
		if index >= len(items) || depth == len(path)-1 {
			return nil, fmt.Errorf("%s does not end in a key of an item that exists", path)
		}
		items[index], err = expected(items[index], path, depth+1, added)
		return items, err
	}
	if part == nil {
		part = map[string]any{}
	}
	key := path[depth].(string)
	fields, isMapping := part.(map[string]any)
	switch _, taken := fields[key]; {
	case !isMapping:
		return nil, fmt.Errorf("%s is not a mapping", cmp.Or(path[max(depth-1, 0):depth].String(), "the file"))
	case depth < len(path)-1:
		added, err = expected(fields[key], path, depth+1, added)
	case taken:
		return nil, fmt.Errorf("%s is there already", path)
	}
	fields[key] = added
	return fields, err
}

// candidates lists edited texts, the tidiest first.
func (d *document) candidates(path Path, value *yaml.Node, before []string) []string {
	var parent, key *yaml.Node
	node := d.root
	for {
		nextKey, next := child(node, path[0])
		if nextKey == nil {
			break
		}
		parent, key, node, path = node, nextKey, next, path[1:]
	}
	for _, name := range slices.Backward(path) {
		value = Mapping(Text(name.(string)), value)
	}
	switch {
	case node == nil:
		return []string{d.insertLines(len(d.lines), d.block(value, 0))}
	case len(node.Content) > 0 && !isFlow(node):
		return d.intoBlock(node, value, before)
	case len(node.Content) == 0 && parent != nil && !isFlow(parent):
		return append(d.underKey(key, node, value), d.intoFlow(node, value)...)
	}
	return d.intoFlow(node, value)
}

func (d *document) intoBlock(mapping, entry *yaml.Node, before []string) []string {
	first, next := mapping.Content[0], d.after(mapping)
	for key := range load.Pairs(mapping) {
		if key != first && slices.Contains(before, key.Value) {
			next = key.Line - 1
			break
		}
	}
	next = d.blockEnd(first.Line, next, first.Column)
	lines := d.block(entry, first.Column-1)
	spaced := lines
	if last := mapping.Content[len(mapping.Content)-2]; last != first && strings.TrimSpace(d.line(last.Line-2)) == "" {
		spaced = "\n" + lines
	}
	return []string{d.insertLines(next, spaced), d.insertLines(first.Line-1, lines)}
}

// underKey writes a block in place of nothing, null or {}.
func (d *document) underKey(key, empty, entry *yaml.Node) []string {
	start := d.offset(empty)
	end := start + len(empty.Value)
	if empty.Kind == yaml.MappingNode {
		end += strings.IndexByte(d.text[start:], '}') + 1
	}
	line, lines := key.Line, d.block(entry, key.Column-1+d.indent)
	if end == start {
		return []string{d.insertLines(line, lines)}
	}
	if strings.Contains(d.text[start:end], "#") {
		return nil
	}
	edited := d.insertLines(max(line, empty.Line), lines)
	return []string{strings.TrimRight(edited[:start], " ") + edited[end:]}
}

func (d *document) intoFlow(mapping, entry *yaml.Node) (edits []string) {
	start, flow := d.offset(mapping), render(entry, yaml.FlowStyle, d.indent)
	flow = strings.TrimSuffix(flow, "\n")
	if mapping.Kind != yaml.MappingNode {
		return []string{d.text[:start] + " " + flow + d.text[start+len(mapping.Value):]}
	}
	inner := flow[1 : len(flow)-1]
	opened := start + strings.IndexByte(d.text[start:], '{') + 1
	if len(mapping.Content) == 0 {
		return []string{d.text[:opened] + inner + d.text[opened:]}
	}
	separator := " "
	if key := mapping.Content[len(mapping.Content)-2]; key.Line > mapping.Line {
		separator = d.newline + strings.Repeat(" ", key.Column-1)
	}
	for _, at := range d.closers(mapping, "}") {
		head := strings.TrimRight(d.text[:at], " \t\r\n")
		edits = append(edits, strings.TrimSuffix(head, ",")+","+separator+inner+d.text[len(head):])
	}
	return append(edits, d.text[:opened]+inner+", "+d.text[opened:])
}

func isFlow(node *yaml.Node) bool { return node.Style&yaml.FlowStyle != 0 }
