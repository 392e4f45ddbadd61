package schema

import (
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/quickfix"
	"github.com/secopslog/blueprint/internal/report"
)

// Noun is a JSON type in the words of a YAML author.
func Noun(jsonType string) string {
	switch jsonType {
	case "string":
		return "a string"
	case "integer":
		return "an integer"
	case "number":
		return "a number"
	case "boolean":
		return "a boolean"
	case "array":
		return "a list"
	}
	return "a map"
}

// Describe says what a node holds.
func Describe(node *yaml.Node) string {
	switch node.Kind {
	case yaml.MappingNode:
		return "a map"
	case yaml.SequenceNode:
		return "a list"
	}
	switch load.Scalar(node).(type) {
	case nil:
		return "empty"
	case string:
		return "the string " + kit.Quote(node.Value)
	case bool:
		return "the boolean " + node.Value
	}
	return "the number " + report.Clip(node.Value)
}

// Retype says how to write what a node holds as the JSON type that is wanted.
func Retype(node *yaml.Node, want string) string {
	written := load.Text(node)
	switch {
	case node.Kind == yaml.ScalarNode && node.Value == "":
		return "give it a value, indented below it if it is a block, or remove it"
	case want == "string" && written != "":
		return "put it in quotes: " + kit.Quote(written)
	case quickfix.Literal(written, want) != "":
		return "write " + quickfix.Literal(written, want) + ", without quotes"
	case strings.Contains(written, "${"):
		return "use a literal value; a reference does not work here"
	case want == "array" && strings.HasPrefix(written, "["), want == "object" && strings.HasPrefix(written, "{"):
		return "remove the quotes around it"
	case want == "array" && written != "":
		return fmt.Sprintf("write [%s]", kit.Quote(written))
	case want == "object" && node.Kind == yaml.SequenceNode:
		return "write key: value lines, without dashes"
	case want == "object":
		return "write key: value lines below it, with a space after each colon"
	}
	if want == "boolean" {
		return "write true or false"
	}
	return "write " + Noun(want)
}

// DidYouMean is the hint for a likely misspelling of nearest, or the other hint if nearest is "".
func DidYouMean(nearest, otherwise string) string {
	if nearest == "" {
		return otherwise
	}
	return "did you mean " + nearest + "?"
}
