package load

import (
	"iter"
	"slices"
	"strconv"

	"gopkg.in/yaml.v3"
)

// Pairs yields the keys and values of a mapping, and nothing for other nodes.
func Pairs(node *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if node == nil || node.Kind != yaml.MappingNode {
			return
		}
		for i := 0; i < len(node.Content); i += 2 {
			if !yield(node.Content[i], node.Content[i+1]) {
				return
			}
		}
	}
}

// Items returns the elements of a list, and nothing for other nodes.
func Items(node *yaml.Node) []*yaml.Node {
	if node == nil || node.Kind != yaml.SequenceNode {
		return nil
	}
	return node.Content
}

// Entry returns a mapping's key of that name and its value, or two nils.
func Entry(node *yaml.Node, name string) (key, value *yaml.Node) {
	for key, value := range Pairs(node) {
		if key.Value == name {
			return key, value
		}
	}
	return nil, nil
}

// Get follows keys down from a node, and returns nil where one is missing.
func Get(node *yaml.Node, names ...string) *yaml.Node {
	for _, name := range names {
		_, node = Entry(node, name)
	}
	return node
}

// Scalar returns a node's value as JSON would have it: nil, a bool, a float64
// or a string. This is how Pulumi YAML reads it: a date stays text.
func Scalar(node *yaml.Node) any {
	if node == nil || node.Kind != yaml.ScalarNode {
		return nil
	}
	switch node.ShortTag() {
	case "!!null":
		return nil
	case "!!bool":
		return node.Value[0] == 't' || node.Value[0] == 'T'
	case "!!int", "!!float":
		if number, err := strconv.Atoi(node.Value); err == nil && strconv.Itoa(number) == node.Value {
			return float64(number) // spares the decoder, which only octal and the like need
		}
		var number float64
		if node.Decode(&number) == nil {
			return number
		}
	}
	return node.Value
}

// Text returns a scalar as it was typed, and "" for anything else.
func Text(node *yaml.Node) string {
	if node == nil || node.Kind != yaml.ScalarNode || node.ShortTag() == "!!null" {
		return ""
	}
	return node.Value
}

// Refused reports whether Parse already has a finding about the node, so that
// later checks can pass over it.
func Refused(node *yaml.Node) bool { return node != nil && node.Kind == yaml.AliasNode }

// Equal reports whether two nodes hold the same, wherever they are written. Either may be nil.
func Equal(a, b *yaml.Node) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Kind == b.Kind && a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, Equal)
}
