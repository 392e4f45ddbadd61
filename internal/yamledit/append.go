package yamledit

import (
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/internal/load"
)

// Append puts an item at the end of the list that a path leads to.
func Append(text string, path Path, item *yaml.Node) (string, error) {
	d, err := parse(text)
	if err != nil {
		return "", err
	}
	list := path.Follow(d.root)
	if list == nil || list.Kind != yaml.SequenceNode {
		return "", fmt.Errorf("%s is not a list", path)
	}
	candidates := d.intoList(list, item)
	list.Content = append(list.Content, item)
	for _, edited := range candidates {
		if got, err := parse(edited); err == nil && load.Equal(got.root, d.root) {
			return edited, nil
		}
	}
	return "", fmt.Errorf("found no place in %s that leaves the rest as it is", path)
}

func (d *document) intoList(list, item *yaml.Node) (edits []string) {
	if !isFlow(list) {
		last := list.Content[len(list.Content)-1]
		margin := strings.IndexByte(d.line(last.Line-1), '-')
		if margin < 0 { // the dash has a line of its own
			margin = list.Column - 1
		}
		return []string{d.insertLines(d.blockEnd(last.Line, d.after(list), margin+2), d.block(List(item), margin))}
	}
	flow := strings.TrimSuffix(render(item, yaml.FlowStyle, d.indent), "\n")
	for _, at := range d.closers(list, "]") {
		head, separator := strings.TrimRight(d.text[:at], " \t\r\n"), ", "
		if len(list.Content) == 0 {
			separator = ""
		}
		edits = append(edits, strings.TrimSuffix(head, ",")+separator+flow+d.text[len(head):])
		// After a comment, the item goes in front of the bracket.
		edits = append(edits, d.text[:at]+flow+d.text[at:], d.text[:at]+separator+flow+d.text[at:])
	}
	return edits
}

// List holds items in the order given.
func List(items ...*yaml.Node) *yaml.Node { return &yaml.Node{Kind: yaml.SequenceNode, Content: items} }
