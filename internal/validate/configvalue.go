package validate

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/grammar"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/program"
)

// written reads a config value, in which nothing is an expression.
func (e *evaluation) written(at origin, mayBeEncrypted bool) *value {
	var v *value
	switch node := at.node; {
	case load.Refused(node):
		return newValue(invalid{}, at)
	case mayBeEncrypted && len(node.Content) == 2 && load.Get(node, "secure") != nil:
		if _, isText := load.Scalar(node.Content[1]).(string); !isText {
			return e.fail(at, grammar.RuleWrongType, "set it with blueprint config set --secret", "secure must hold encrypted text")
		}
		if e.encryptsLocally() && !strings.HasPrefix(node.Content[1].Value, "v1:") {
			return e.fail(at, rulePlaintextSecret, "set it with blueprint config set --secret; then revoke the one that was written down",
				"the text under secure is not encrypted")
		}
		return newValue(unknown{}, at).asSecret()
	case node.Kind == yaml.MappingNode:
		fields := &object{}
		for key, child := range load.Pairs(node) {
			fields.entries = append(fields.entries, entry{key.Value, origin{at.file, key}, e.written(origin{at.file, child}, mayBeEncrypted)})
		}
		v = newValue(fields, at)
	case node.Kind == yaml.SequenceNode:
		items := make([]*value, len(node.Content))
		for i, child := range node.Content {
			items[i] = e.written(origin{at.file, child}, mayBeEncrypted)
		}
		v = newValue(items, at)
	case node.ShortTag() == "!!timestamp":
		return e.fail(at, ruleConfigText, "put it in quotes: "+kit.Quote(node.Value), "Pulumi would read %s as a time, and rewrite it", node.Value)
	default:
		v = newValue(load.Scalar(node), at)
		v.literal = true
	}
	v.fromConfig = true
	return v
}

// conform holds a config value to its declared type, as Pulumi does before it runs anything.
func (e *evaluation) conform(name string, v *value, shape *kit.Shape, whole bool) *value {
	if shape == nil || v.open() {
		return v
	}
	kind, known := v.kind()
	text, _ := v.data.(string)
	number, _ := v.data.(float64)
	_, notInteger := strconv.Atoi(text)
	switch {
	case kind == kit.KindList && shape.Kind == kit.KindList:
		items := slices.Clone(v.data.([]*value))
		for i, item := range items {
			items[i] = e.conform(name, item, shape.Elem, false)
		}
		conformed := newValue(items, v.origin)
		conformed.fromConfig = true
		return conformed
	case known && kind == shape.Kind && number == math.Trunc(number),
		shape.Kind == kit.KindInteger && notInteger == nil,
		shape.Kind == kit.KindBoolean && (text == "true" || text == "false"):
		return v
	}
	want, subject := grammar.JSONType(shape.Kind), grammar.Clip(name)
	if !whole {
		subject = "an item of " + subject
	}
	hint := grammar.Retype(v.node, want)
	if written := load.Text(v.node); whole && want == "string" && !keepsItsText(written) {
		hint = protectHint(written)
	}
	return e.fail(v.origin, grammar.RuleWrongType, hint, "%s must be %s, not %s", subject, grammar.Noun(want), grammar.Describe(v.node))
}

// keepsItsText reports whether text comes out of Pulumi's guess at its type, and interpolation, unchanged.
func keepsItsText(text string) bool {
	guess := program.ConfigValue(text)
	return !guess.IsObject() && !guess.IsArray() && !guess.IsNull() && fmt.Sprint(guess.V) == text
}

// protectHint gives the one spelling that Pulumi's guess leaves as text: a JSON string.
func protectHint(text string) string {
	return "write it with both kinds of quotes, '" + strings.ReplaceAll(kit.Quote(text), "'", "''") + "', which Pulumi keeps as text"
}

// guessed returns a config value as a reference gets it. Pulumi keeps a scalar
// as text, and its YAML host guesses the type from that, whatever was declared.
func (e *evaluation) guessed(name string, v *value, declared *kit.Shape, use origin) *value {
	text, isText := v.data.(string)
	switch {
	case v.open() && v.secret && declared != nil:
		return newValue(unknown{shape: declared}, v.origin).asSecret()
	case v.has(holdsSecret): // one encrypted part makes the whole key secret
		return v.asSecret()
	case v.data == nil:
		return newValue("", v.origin)
	case !isText:
		scalar := *v
		scalar.literal = false
		return &scalar
	}
	guess := program.ConfigValue(text)
	wantsText := declared == nil || declared.Kind == kit.KindText
	switch {
	case guess.IsString() && guess.StringValue() == text:
		return v
	case guess.IsString() && guess.StringValue() != "" && !program.ConfigValue(guess.StringValue()).DeepEquals(guess):
		// The quotes are there to stop the guess.
	case guess.IsNumber() && (math.IsNaN(guess.NumberValue()) || math.IsInf(guess.NumberValue(), 0)):
		return e.refuseRewrite(name, v, "a number that it cannot store", use)
	case !wantsText || keepsItsText(text):
	case guess.IsObject() || guess.IsArray() || guess.IsNull():
		if declared != nil {
			return e.refuseRewrite(name, v, "parsed JSON", use)
		}
	default:
		return e.refuseRewrite(name, v, kit.Quote(fmt.Sprint(guess.V)), use)
	}
	return fromJSON(guess.Mappable(), v.origin)
}

func (e *evaluation) refuseRewrite(name string, v *value, result string, use origin) *value {
	text := v.data.(string)
	broken := e.fail(v.origin, ruleConfigText, protectHint(text),
		"Pulumi guesses the type of %s from its text, and would turn %s into %s", grammar.Clip(name), kit.Quote(text), result)
	e.relate(use, "used here")
	return broken
}

// fromJSON makes a config value of decoded JSON, all of it written in one place.
func fromJSON(data any, at origin) *value {
	switch decoded := data.(type) {
	case []any:
		items := make([]*value, len(decoded))
		for i, item := range decoded {
			items[i] = fromJSON(item, at)
		}
		data = items
	case map[string]any:
		fields := &object{}
		for _, name := range slices.Sorted(maps.Keys(decoded)) {
			fields.entries = append(fields.entries, entry{name, at, fromJSON(decoded[name], at)})
		}
		data = fields
	}
	v := newValue(data, at)
	v.fromConfig = true
	return v
}
