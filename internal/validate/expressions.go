package validate

import (
	"slices"
	"strings"

	"github.com/pulumi/pulumi-yaml/pkg/pulumiyaml/ast"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/load"
)

// scan checks the form of an expression, and appends its references to uses.
func (s *source) scan(node *yaml.Node, uses []use) []use {
	if node == nil {
		return uses
	}
	if node.Kind == yaml.ScalarNode {
		for _, part := range s.parseText(node) {
			if part.Value != nil {
				s.referenced[part.Value.RootName()] = true
				uses = append(uses, use{part.Value.RootName(), node})
			}
		}
		return uses
	}
	for key, argument := range load.Pairs(node) {
		if isFunctionName(key.Value) && !s.checkCall(node, key, argument) {
			s.refused[node] = true
		}
	}
	for _, child := range node.Content {
		uses = s.scan(child, uses)
	}
	return uses
}

// parseText returns the parts of text that holds a $, and nothing for other text.
func (s *source) parseText(node *yaml.Node) []ast.Interpolation {
	if !strings.Contains(node.Value, "$") {
		return nil
	}
	parsed, problems := ast.Interpolate(node.Value)
	fault := ""
	switch {
	case problems.HasErrors():
		fault = strings.ToLower(problems[0].Summary)
	case !isSymbol(parsed.Parts) && slices.ContainsFunc(parsed.Parts, startsWithSubscript):
		fault = "inside longer text, a reference must start with a plain name"
	default:
		s.interpolations[node] = parsed.Parts
		return parsed.Parts
	}
	s.fail(node, ruleExpression, `write ${name}, ${name.output}, ${list[0]} or ${map["key"]}; for a literal ${, write $${`,
		"this reference is malformed: %s", fault)
	s.refused[node] = true
	return nil
}

// isSymbol reports whether text is one reference and nothing else, and so keeps its value's type.
func isSymbol(parts []ast.Interpolation) bool {
	return len(parts) == 1 && parts[0].Text == "" && parts[0].Value != nil
}

func startsWithSubscript(part ast.Interpolation) bool {
	if part.Value == nil {
		return false
	}
	_, isSubscript := part.Value.Accessors[0].(*ast.PropertySubscript)
	return isSubscript
}

// literal returns text from a place where Pulumi allows no reference.
func (s *source) literal(node *yaml.Node) string {
	if _, isText := load.Scalar(node).(string); !isText {
		return ""
	}
	switch parts := s.parseText(node); {
	case s.refused[node]:
		return ""
	case parts == nil:
		return node.Value
	case parts[0].Value == nil:
		return parts[0].Text
	}
	s.fail(node, ruleExpression, "write the value itself; for a literal ${, write $${", "Pulumi allows no reference here: %s", kit.Quote(node.Value))
	return ""
}

// pairArguments holds the usage of each builtin that takes a list of two.
var pairArguments = map[string]string{
	"fn::join":   "[DELIMITER, LIST]",
	"fn::select": "[INDEX, LIST]",
	"fn::split":  "[DELIMITER, TEXT]",
}

func (s *source) checkCall(call, key, argument *yaml.Node) bool {
	name := allowedFunction(key.Value)
	switch usage := pairArguments[name]; {
	case name == "":
		s.refuseFunction(key)
	case len(call.Content) > 2:
		s.fail(key, ruleExpression, "give the function a mapping of its own", "%s has other keys beside it, so Pulumi would not call it", key.Value)
	case load.Refused(argument):
	case usage != "" && len(load.Items(argument)) != 2:
		s.fail(key, ruleExpression, "write "+name+": "+usage, "%s takes a list of two values", name)
	default:
		if name != key.Value {
			s.warn(key, ruleLetterCase, "write "+name, "%s is in the wrong letter case", key.Value)
		}
		if name == "fn::secret" && !strings.HasPrefix(argument.Value, "${") {
			s.file.Hide(argument)
		}
		return true
	}
	return false
}
