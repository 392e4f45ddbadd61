package yamledit

import (
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/internal/load"
)

// Path leads down from the top of a file: a string is a key, and an int a position in a list.
type Path []any

func (p Path) String() string {
	steps := make([]string, len(p))
	for i, step := range p {
		steps[i] = fmt.Sprint(step)
	}
	return strings.Join(steps, ".")
}

// KeyPath is the path that leads through mappings only.
func KeyPath(keys []string) (path Path) {
	for _, key := range keys {
		path = append(path, key)
	}
	return path
}

// PathTo finds a node below root. A key has the path of its value.
func PathTo(root, node *yaml.Node) (path Path, found bool) {
	if root == node || root == nil {
		return nil, root == node
	}
	for i, child := range root.Content {
		if path, found = PathTo(child, node); !found {
			continue
		}
		if root.Kind == yaml.MappingNode {
			return slices.Insert(path, 0, any(root.Content[i&^1].Value)), true
		}
		return slices.Insert(path, 0, any(i)), true
	}
	return nil, false
}

// Follow gives the node that the path leads to, or nil.
func (p Path) Follow(node *yaml.Node) *yaml.Node {
	for _, step := range p {
		_, node = child(node, step)
	}
	return node
}

// child gives the node that is one step down, with its key. An item is its own key.
func child(node *yaml.Node, step any) (key, value *yaml.Node) {
	index, isIndex := step.(int)
	if !isIndex {
		return load.Entry(node, step.(string))
	}
	if items := load.Items(node); index < len(items) {
		return items[index], items[index]
	}
	return nil, nil
}
