package validate

import (
	"cmp"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/config"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/grammar"
	"github.com/secopslog/blueprint/internal/load"
)

// declaration is one key under config in Pulumi.yaml.
type declaration struct {
	name string
	key  *yaml.Node
	// node holds type and items. It is nil for a key that is only given a value.
	node     *yaml.Node
	fallback *yaml.Node
	secret   bool
	// verbatim says that a reference with the project's namespace gets the text with no guess at its type.
	verbatim bool
	// exactInteger says that such a reference gets an integer, where all other numbers are floats.
	exactInteger bool
	// broken says that the declaration's mistake is reported, so its value cannot be judged.
	broken bool
}

// configName returns a config key as references spell it: name for the
// project's own keys, and namespace:name for others.
func (s *source) configName(key string) (name string, wellFormed bool) {
	if !strings.Contains(key, ":") {
		return key, key != ""
	}
	parsed, err := config.ParseKey(key)
	if err != nil {
		return key, false
	}
	return strings.TrimPrefix(parsed.Namespace()+":"+parsed.Name(), s.project+":"), parsed.Name() != ""
}

const configKeyHint = "write NAME or NAMESPACE:NAME"

func (s *source) readDeclarations() {
	for key, node := range load.Pairs(s.section("config")) {
		name, wellFormed := s.configName(key.Value)
		d := &declaration{name: name, key: key, fallback: node}
		before := len(s.findings)
		switch first := s.declared[name]; {
		case first != nil:
			s.fail(key, load.RuleDuplicateKey, "remove one of them", "the config key %s is declared twice", kit.Quote(name))
			s.relate(first.key, "first declared here")
			continue
		case !wellFormed || strings.ContainsAny(name, `.["`):
			s.fail(key, grammar.RuleBadValue, configKeyHint+", without periods, brackets or quotes", "%s cannot be a config key", kit.Quote(key.Value))
		case name == "pulumi":
			s.fail(key, ruleDuplicateName, "choose another name", reservedName)
		case node.Kind == yaml.MappingNode:
			s.readDeclaration(d, node)
		}
		d.broken = d.broken || len(s.findings) > before || load.Refused(node) || d.node == nil && node.ShortTag() == "!!null"
		uses := s.scan(d.fallback, nil)
		if strings.Contains(key.Value, ":") && !strings.Contains(name, ":") && !d.broken {
			s.readQualified(d, len(uses) > 0)
		}
		if len(uses) > 0 && !d.secret {
			s.warn(uses[0].at, ruleExpression, "compute the value under variables", "Pulumi takes a default as it is written, and resolves no reference in it")
		}
		if d.secret {
			s.secretKeys[name] = true
		}
		s.declared[name] = d
		s.declarations = append(s.declarations, d)
	}
}

// readQualified checks a key that is declared as PROJECT:NAME. Pulumi's YAML host then
// reads the declaration a second time, by older rules that know neither value nor array,
// and that evaluate the default before anything it could refer to.
func (s *source) readQualified(d *declaration, refers bool) {
	typ, fallback := load.Text(load.Get(d.node, "type")), load.Get(d.node, "default")
	_, isText := load.Scalar(fallback).(string)
	d.verbatim = typ == "string" || typ == "" && isText
	d.exactInteger = typ == "integer"
	untyped := typ == "" && (fallback == nil || fallback.Kind == yaml.SequenceNode)
	if refers || !d.verbatim && (typ == "array" || untyped || isText || d.secret) {
		s.fail(d.key, grammar.RuleBadValue, "declare it as "+grammar.Clip(d.name), "Pulumi cannot read this declaration under the project's namespace")
		d.broken = true
	}
}

func (s *source) readDeclaration(d *declaration, node *yaml.Node) {
	given := func(name string) *yaml.Node {
		if value := load.Get(node, name); value != nil && value.ShortTag() != "!!null" {
			return value
		}
		return nil
	}
	d.node, d.fallback, d.secret = node, cmp.Or(given("default"), given("value")), load.Scalar(given("secret")) == true
	d.broken = given("type") != nil && declaredShape(node) == nil
	for key, value := range load.Pairs(node) {
		d.broken = d.broken || s.refused[key]
		// A mistyped secret: true is reported on the line that may hold the default.
		if strings.HasPrefix(strings.ToLower(key.Value), "secret") && load.Scalar(value) != false && d.fallback != nil {
			s.file.Hide(d.fallback)
		}
	}
	switch foreign := strings.Contains(d.name, ":"); {
	case d.secret && d.fallback != nil:
		s.fail(d.fallback, rulePlaintextSecret, "remove the default, and run: "+setCommand(d.name, true), "the secret %s has a default in plain text", grammar.Clip(d.name))
	case d.broken:
	case given("default") != nil && given("value") != nil:
		s.fail(d.key, grammar.RuleBadValue, "remove one of them", "%s has both a default and a value", grammar.Clip(d.name))
	case foreign && (given("value") == nil || given("type") != nil):
		s.fail(d.key, grammar.RuleBadValue, "give it only value:, or set it in the stack files",
			"%s is not this project's key, so Pulumi allows it neither a type nor a default", grammar.Clip(d.name))
	}
	for level := node; level != nil; level = load.Get(level, "items") {
		if load.Text(load.Get(level, "type")) == "array" && load.Get(level, "items") == nil {
			s.fail(load.Get(level, "type"), grammar.RuleMissingKey, "add items: {type: string}", "the array %s does not say what it holds", grammar.Clip(d.name))
		}
	}
}

func setCommand(name string, secret bool) string {
	if secret {
		return "blueprint config set --secret " + grammar.Clip(name)
	}
	return "blueprint config set " + grammar.Clip(name) + " VALUE"
}

// declaredShape returns what a declaration, or its items, says of a value. It is nil for no type.
func declaredShape(node *yaml.Node) *kit.Shape {
	switch load.Text(load.Get(node, "type")) {
	case "string":
		return textShape
	case "integer":
		return integerShape
	case "boolean":
		return booleanShape
	case "object":
		return mapShape
	case "array":
		return &kit.Shape{Kind: kit.KindList, Elem: declaredShape(load.Get(node, "items"))}
	}
	return nil
}
