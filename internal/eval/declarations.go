package eval

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/config"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/schema"
	"github.com/secopslog/blueprint/internal/yamledit"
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

// ConfigName returns a config key as references spell it: name for the
// project's own keys, and namespace:name for others.
func (p *Program) ConfigName(key string) (name string, wellFormed bool) {
	if !strings.Contains(key, ":") {
		return key, key != ""
	}
	parsed, err := config.ParseKey(key)
	if err != nil {
		return key, false
	}
	return strings.TrimPrefix(parsed.Namespace()+":"+parsed.Name(), p.Project+":"), parsed.Name() != ""
}

const configKeyHint = "write NAME or NAMESPACE:NAME"

func (p *Program) readDeclarations() {
	for key, node := range load.Pairs(p.Section("config")) {
		name, wellFormed := p.ConfigName(key.Value)
		d := &declaration{name: name, key: key, fallback: node}
		before := len(p.Findings)
		switch first := p.declared[name]; {
		case first != nil:
			p.Fail(key, load.RuleDuplicateKey, "remove one of them", "the config key %s is declared twice", kit.Quote(name))
			p.Relate(first.key, "first declared here")
			continue
		case !wellFormed || strings.ContainsAny(name, `["`) || slices.Contains(strings.Split(name, "."), ""):
			p.Fail(key, schema.RuleBadValue, configKeyHint+", without brackets or quotes", "%s cannot be a config key", kit.Quote(key.Value))
		case name == "pulumi":
			p.Fail(key, RuleDuplicateName, "choose another name", reservedName)
		case node.Tag == "!!float" && isWhole(load.Scalar(node)): // the schema refuses the others
			p.Fail(node, schema.RuleWrongType, "write it with digits only, or as {default: "+report.Clip(node.Value)+"}", "Pulumi cannot read %s as a declaration", report.Clip(node.Value))
		case node.Kind == yaml.MappingNode:
			p.readDeclaration(d, node)
		}
		d.broken = d.broken || len(p.Findings) > before || load.Refused(node) || d.node == nil && node.ShortTag() == "!!null"
		uses := p.scan(d.fallback, nil)
		if strings.Contains(name, ".") && !d.broken {
			p.readDotted(d, len(uses) > 0)
		} else if strings.Contains(key.Value, ":") && !strings.Contains(name, ":") && !d.broken {
			p.readQualified(d, len(uses) > 0 || holdsCall(d.fallback))
		}
		if len(uses) > 0 && !d.secret {
			p.Warn(uses[0].at, RuleExpression, "compute the value under variables", "Pulumi does not resolve references in a default value")
		}
		if d.secret {
			p.secretKeys[name] = true
		}
		p.declared[name] = d
		p.declarations = append(p.declarations, d)
	}
}

// readQualified checks a key that is declared as PROJECT:NAME. Pulumi's YAML host then
// reads the declaration a second time, by older rules that know neither value nor array,
// and that evaluate the default as an expression, before anything it could refer to.
func (p *Program) readQualified(d *declaration, computed bool) {
	typ, fallback := load.Text(load.Get(d.node, "type")), load.Get(d.node, "default")
	_, isString := load.Scalar(fallback).(string)
	d.verbatim = typ == "string" || typ == "" && isString
	d.exactInteger = typ == "integer"
	untyped := typ == "" && (fallback == nil || fallback.Kind == yaml.SequenceNode)
	if computed || !d.verbatim && (typ == "array" || untyped || isString || d.secret) {
		p.Fail(d.key, schema.RuleBadValue, "declare it as "+report.Clip(d.name), "Pulumi cannot read this declaration when its key has the project prefix")
		d.broken = true
	}
}

func isWhole(scalar any) bool {
	number, isNumber := scalar.(float64)
	return isNumber && number == math.Trunc(number)
}

func holdsCall(node *yaml.Node) bool {
	for key := range load.Pairs(node) {
		if isFunctionName(key.Value) {
			return true
		}
	}
	return node != nil && slices.ContainsFunc(node.Content, holdsCall)
}

func (p *Program) readDeclaration(d *declaration, node *yaml.Node) {
	given := func(name string) *yaml.Node {
		if value := load.Get(node, name); value != nil && value.ShortTag() != "!!null" {
			return value
		}
		return nil
	}
	d.node, d.fallback, d.secret = node, cmp.Or(given("default"), given("value")), load.Scalar(given("secret")) == true
	d.broken = given("type") != nil && declaredShape(node) == nil
	for key, value := range load.Pairs(node) {
		d.broken = d.broken || p.Refused[key]
		// A mistyped secret: true is reported on the line that may hold the default.
		if strings.HasPrefix(strings.ToLower(key.Value), "secret") && load.Scalar(value) != false && d.fallback != nil {
			p.File.Hide(d.fallback)
		}
	}
	switch foreign := strings.Contains(d.name, ":"); {
	case d.secret && d.fallback != nil:
		p.Fail(d.fallback, RulePlaintextSecret, "remove the default, and run: "+setCommand(d.name, true), "the secret %s has a default in plain text", report.Clip(d.name))
	case d.broken:
	case given("default") != nil && given("value") != nil:
		p.Fail(d.key, schema.RuleBadValue, "remove one of them", "%s has both a default and a value", report.Clip(d.name))
	case foreign && (given("value") == nil || given("type") != nil):
		p.Fail(d.key, schema.RuleBadValue, "keep only value:, or set it in the stack config files",
			"%s belongs to another namespace, so Pulumi does not allow a type or a default for it", report.Clip(d.name))
	}
	for level := node; level != nil; level = load.Get(level, "items") {
		if load.Text(load.Get(level, "type")) == "array" && load.Get(level, "items") == nil {
			p.Fail(load.Get(level, "type"), schema.RuleMissingKey, "add items: {type: string}", "the array %s has no item type", report.Clip(d.name))
			p.Editor.Add(p.Last(), "Add items: {type: string}", p.File, level, yamledit.Text("string"), yamledit.Path{"items", "type"})
		}
	}
}

func setCommand(name string, secret bool) string {
	if secret {
		return "blueprint config set --secret " + report.Clip(name)
	}
	return "blueprint config set " + report.Clip(name) + " VALUE"
}

// declaredShape returns what a declaration, or its items, says of a value. It is nil for no type.
func declaredShape(node *yaml.Node) *kit.Shape {
	switch load.Text(load.Get(node, "type")) {
	case "string":
		return schema.String
	case "integer":
		return schema.Integer
	case "boolean":
		return schema.Boolean
	case "object":
		return schema.Map
	case "array":
		return &kit.Shape{Kind: kit.KindList, Elem: declaredShape(load.Get(node, "items"))}
	}
	return nil
}
