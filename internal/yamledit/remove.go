package yamledit

import (
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/internal/load"
)

// Remove takes an entry or an item out of a text. The comments above it stay.
func Remove(text string, path Path) (string, error) {
	d, err := parse(text)
	if err != nil {
		return "", err
	}
	parent := path[:len(path)-1].Follow(d.root)
	key, value := child(parent, path[len(path)-1])
	if key == nil {
		return "", fmt.Errorf("there is no %v", path)
	}
	first, next := slices.Index(parent.Content, key), slices.Index(parent.Content, value)+1
	var cuts [][2]int
	if !isFlow(parent) {
		cuts = append(cuts, [2]int{d.start(key.Line - 1), d.start(d.blockEnd(key.Line, d.after(value), parent.Column+1))})
	}
	if next < len(parent.Content) {
		cuts = append(cuts, [2]int{d.offset(key), d.offset(parent.Content[next])})
	} else if isFlow(parent) {
		start := len(strings.TrimSuffix(strings.TrimRight(text[:d.offset(key)], " \t\r\n"), ","))
		for _, end := range d.closers(value, "]}") {
			cuts = append(cuts, [2]int{start, len(strings.TrimRight(text[:end], " \t\r\n"))})
		}
	}
	if parent.Content = slices.Delete(parent.Content, first, next); len(d.root.Content) == 0 {
		d.root = nil
	}
	for _, cut := range cuts {
		edited := text[:cut[0]] + text[cut[1]:]
		if got, err := parse(edited); err == nil && load.Equal(got.root, d.root) {
			return edited, nil
		}
	}
	return "", fmt.Errorf("found no way to remove %v that leaves the rest as it is", path)
}

// closers gives the next few brackets after the start of a node's last value. One of them closes what holds the node.
func (d *document) closers(node *yaml.Node, brackets string) (offsets []int) {
	const most = 16
	for at := d.offset(lastLeaf(node)); at < len(d.text) && len(offsets) < most; at++ {
		if strings.IndexByte(brackets, d.text[at]) >= 0 {
			offsets = append(offsets, at)
		}
	}
	return offsets
}
