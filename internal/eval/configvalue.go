package eval

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/program"
	"github.com/secopslog/blueprint/internal/quickfix"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/schema"
)

// readConfigValue reads a config value, in which nothing is an expression.
func (e *Evaluation) readConfigValue(at Origin, mayBeEncrypted bool) *Value {
	var v *Value
	switch node := at.Node; {
	case load.Refused(node):
		return NewValue(Invalid{}, at)
	case mayBeEncrypted && len(node.Content) == 2 && load.Get(node, "secure") != nil:
		if _, isString := load.Scalar(node.Content[1]).(string); !isString {
			return e.Fail(at, schema.RuleWrongType, "set it with blueprint config set --secret", "secure must be an encrypted string")
		}
		if e.encryptsLocally() && !strings.HasPrefix(node.Content[1].Value, "v1:") {
			return e.Fail(at, RulePlaintextSecret, "set it with blueprint config set --secret; then revoke the exposed secret",
				"the value under secure is not encrypted")
		}
		return NewValue(Unknown{}, at).asSecret()
	case node.Kind == yaml.MappingNode:
		fields := &Object{}
		for key, child := range load.Pairs(node) {
			fields.Entries = append(fields.Entries, Entry{key.Value, Origin{at.File, key}, e.readConfigValue(Origin{at.File, child}, mayBeEncrypted)})
		}
		v = NewValue(fields, at)
	case node.Kind == yaml.SequenceNode:
		items := make([]*Value, len(node.Content))
		for i, child := range node.Content {
			items[i] = e.readConfigValue(Origin{at.File, child}, mayBeEncrypted)
		}
		v = NewValue(items, at)
	case node.ShortTag() == "!!timestamp":
		broken := e.Fail(at, RuleConfigText, "put it in quotes: "+kit.Quote(node.Value), "Pulumi would read %s as a timestamp, and rewrite it", node.Value)
		quickfix.Retype(e.Last(), node, "string")
		return broken
	default:
		v = NewValue(load.Scalar(node), at)
		v.Literal = true
	}
	v.FromConfig = true
	return v
}

// conform holds a config value to its declared type, as Pulumi does before it runs anything.
func (e *Evaluation) conform(name string, v *Value, shape *kit.Shape, whole bool) *Value {
	if shape == nil || v.Unresolved() {
		return v
	}
	kind, known := v.Kind()
	text, _ := v.Data.(string)
	number, _ := v.Data.(float64)
	_, notInteger := strconv.Atoi(text)
	switch {
	case kind == kit.KindList && shape.Kind == kit.KindList:
		items := slices.Clone(v.Data.([]*Value))
		for i, item := range items {
			items[i] = e.conform(name, item, shape.Elem, false)
		}
		conformed := NewValue(items, v.Origin)
		conformed.FromConfig = true
		return conformed
	case known && kind == Family(shape.Kind) && number == math.Trunc(number),
		shape.Kind == kit.KindInteger && notInteger == nil,
		shape.Kind == kit.KindBoolean && (text == "true" || text == "false"):
		return v
	}
	want, subject := schema.JSONType(shape.Kind), report.Clip(name)
	if !whole {
		subject = "an item of " + subject
	}
	hint := schema.Retype(v.Node, want)
	written := load.Text(v.Node)
	guessed := whole && want == "string" && !program.KeepsItsText(written)
	if guessed {
		hint = protectHint(written)
	}
	broken := e.Fail(v.Origin, schema.RuleWrongType, hint, "%s must be %s, not %s", subject, schema.Noun(want), schema.Describe(v.Node))
	if guessed {
		e.offerProtection(v.Node, written)
	} else {
		quickfix.Retype(e.Last(), v.Node, want)
	}
	return broken
}

// protectHint gives the one spelling that Pulumi's guess leaves as text: a JSON string.
func protectHint(text string) string {
	return "write it with both kinds of quotes, '" + strings.ReplaceAll(kit.Quote(text), "'", "''") + "', which Pulumi keeps as a string"
}

// offerProtection gives the last finding the fix that protectHint describes, if the node is that text.
func (e *Evaluation) offerProtection(node *yaml.Node, text string) {
	if encoded, err := json.Marshal(text); err == nil && load.Text(node) == text {
		quickfix.Write(e.Last(), "Put it in both kinds of quotes", text, "'"+strings.ReplaceAll(string(encoded), "'", "''")+"'")
	}
}

// guessed returns a config value as a reference gets it. Pulumi keeps a scalar
// as text, and its YAML host guesses the type from that, whatever was declared.
func (e *Evaluation) guessed(name string, v *Value, declared *kit.Shape, use Origin) *Value {
	text, isString := v.Data.(string)
	switch {
	case v.Unresolved() && v.Secret && declared != nil:
		return NewValue(Unknown{Shape: declared}, v.Origin).asSecret()
	case v.Has(HoldsSecret): // one encrypted part makes the whole key secret
		return v.asSecret()
	case v.Data == nil:
		return NewValue("", v.Origin)
	case !isString:
		scalar := *v
		scalar.Literal = false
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
	case !wantsText || program.KeepsItsText(text):
	case guess.IsObject() || guess.IsArray() || guess.IsNull():
		if declared != nil {
			return e.refuseRewrite(name, v, "parsed JSON", use)
		}
	default:
		return e.refuseRewrite(name, v, kit.Quote(fmt.Sprint(guess.V)), use)
	}
	return FromJSON(guess.Mappable(), v.Origin)
}

func (e *Evaluation) refuseRewrite(name string, v *Value, result string, use Origin) *Value {
	text := v.Data.(string)
	broken := e.Fail(v.Origin, RuleConfigText, protectHint(text),
		"Pulumi infers the type of %s from how it is written, and would turn %s into %s", report.Clip(name), kit.Quote(text), result)
	e.Relate(use, "used here")
	e.offerProtection(v.Node, text)
	return broken
}

// FromJSON makes a config value of decoded JSON, all of it written in one place.
func FromJSON(data any, at Origin) *Value {
	switch decoded := data.(type) {
	case []any:
		items := make([]*Value, len(decoded))
		for i, item := range decoded {
			items[i] = FromJSON(item, at)
		}
		data = items
	case map[string]any:
		fields := &Object{}
		for _, name := range slices.Sorted(maps.Keys(decoded)) {
			fields.Entries = append(fields.Entries, Entry{name, at, FromJSON(decoded[name], at)})
		}
		data = fields
	}
	v := NewValue(data, at)
	v.FromConfig = true
	return v
}

// encryptsLocally reports whether a passphrase or a KMS key seals the stack's secrets, which then have a known form.
func (e *Evaluation) encryptsLocally() bool {
	return load.Get(e.StackFile.Root, "encryptionsalt") != nil || load.Get(e.StackFile.Root, "encryptedkey") != nil
}
