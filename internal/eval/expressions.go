package eval

import (
	"slices"
	"strings"

	"github.com/pulumi/pulumi-yaml/pkg/pulumiyaml/ast"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/quickfix"
	"github.com/secopslog/blueprint/internal/schema"
)

// scan checks the form of an expression, and appends its references to uses.
func (p *Program) scan(node *yaml.Node, uses []use) []use {
	if node == nil {
		return uses
	}
	if node.Kind == yaml.ScalarNode {
		for _, part := range p.parseText(node) {
			if part.Value != nil {
				p.Referenced[part.Value.RootName()] = true
				uses = append(uses, use{part.Value.RootName(), node})
			}
		}
		return uses
	}
	for key, argument := range load.Pairs(node) {
		if isFunctionName(key.Value) && !p.checkCall(node, key, argument) {
			p.Refused[node] = true
		}
	}
	for _, child := range node.Content {
		uses = p.scan(child, uses)
	}
	return uses
}

// parseText returns the parts of text that holds a $, and nothing for other text.
func (p *Program) parseText(node *yaml.Node) []ast.Interpolation {
	if !strings.Contains(node.Value, "$") {
		return nil
	}
	parsed, problems := ast.Interpolate(node.Value)
	fault := ""
	switch {
	case problems.HasErrors():
		fault = strings.ToLower(problems[0].Summary)
	case !isSymbol(parsed.Parts) && slices.ContainsFunc(parsed.Parts, startsWithSubscript):
		fault = "inside a longer string, a reference must start with a plain name"
	default:
		p.interpolations[node] = parsed.Parts
		return parsed.Parts
	}
	p.Fail(node, RuleExpression, `write ${name}, ${name.output}, ${list[0]} or ${map["key"]}; for a literal ${, write $${`,
		"this reference is malformed: %s", fault)
	p.Refused[node] = true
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

// Literal returns text from a place where Pulumi allows no reference.
func (p *Program) Literal(node *yaml.Node) string {
	if _, isString := load.Scalar(node).(string); !isString {
		return ""
	}
	switch parts := p.parseText(node); {
	case p.Refused[node]:
		return ""
	case parts == nil:
		return node.Value
	case parts[0].Value == nil:
		return parts[0].Text
	}
	p.Fail(node, RuleExpression, "use a literal value; for a literal ${, write $${", "Pulumi does not allow a reference here: %s", kit.Quote(node.Value))
	return ""
}

// pairArguments holds the usage of each builtin that takes a list of two.
var pairArguments = map[string]string{
	"fn::join":   "[DELIMITER, LIST]",
	"fn::select": "[INDEX, LIST]",
	"fn::split":  "[DELIMITER, STRING]",
}

func (p *Program) checkCall(call, key, argument *yaml.Node) bool {
	name := builtin(key.Value)
	switch usage := pairArguments[name]; {
	case name == "":
		p.UnknownCalls = append(p.UnknownCalls, Call{key, p.Resource})
	case len(call.Content) > 2:
		p.Fail(key, RuleExpression, "make the function the only key in its map", "%s has other keys beside it, so Pulumi would not call it", key.Value)
	case load.Refused(argument):
	case usage != "" && len(load.Items(argument)) != 2:
		p.Fail(key, RuleExpression, "write "+name+": "+usage, "%s takes a list of two values", name)
	default:
		if name != key.Value {
			p.Warn(key, RuleLetterCase, "write "+name, "%s has the wrong capitalization", key.Value)
			quickfix.Recase(p.Last(), key.Value, name)
		}
		if name == "fn::secret" && !strings.HasPrefix(argument.Value, "${") {
			p.File.Hide(argument)
		}
		return true
	}
	return false
}

func isFunctionName(key string) bool { return len(key) >= 4 && strings.EqualFold(key[:4], "fn::") }

// builtin returns the builtin that a key spells in any letter case, or "".
func builtin(key string) string {
	for _, name := range schema.Functions() {
		if strings.ToLower(name) == strings.ToLower(key) { //nolint:staticcheck // Pulumi lowers, and folding matches more
			return name
		}
	}
	return ""
}

func (p *Program) refuseAsProperties(key *yaml.Node) {
	if builtin(key.Value) == "" {
		p.UnknownCalls = append(p.UnknownCalls, Call{key, p.Resource})
		return
	}
	p.Fail(key, RuleExpression, "put the function under variables and write properties: ${name}", "Pulumi reads %s here as an input name, not as a function", key.Value)
}

// Interpolation returns the parts of a string with a reference or an escape in it, and nil for any other node.
func (p *Program) Interpolation(node *yaml.Node) []ast.Interpolation { return p.interpolations[node] }
