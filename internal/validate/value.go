package validate

import (
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/grammar"
	"github.com/secopslog/blueprint/internal/load"
)

// value is what an expression comes to in one stack, with where it was written.
type value struct {
	// data is nil, a bool, a float64, a string, a []*value, an *object, a
	// *resource, an unknown or an invalid.
	data any
	origin
	// traits hold for the value or anything inside it.
	traits trait
	// secret is set on a value that is secret as a whole.
	secret bool
	// late is set on a known value that Pulumi still holds as an output.
	late bool
	// heldBack says that it is late or secret only through another part of its variable.
	heldBack bool
	// literal marks a number or boolean whose type YAML alone decided.
	literal bool
	// exactInteger marks the one kind of number that fn::select does not take.
	exactInteger bool
	// fromConfig marks config, where Pulumi reads a missing key as null.
	fromConfig bool
	// parts are the values that computed text was made from.
	parts []*value
	// weight and depth measure the value as if every reference in it were written out.
	weight, depth int
}

type origin struct {
	file *load.File
	node *yaml.Node
}

func (o origin) place() finding.Place { return o.file.At(o.node) }

type trait uint8

const (
	holdsUnknown trait = 1 << iota
	holdsSecret
	// holdsOutput marks what Pulumi has only as a promise while the blueprint runs.
	holdsOutput
	holdsInvalid
	holdsResource
)

// invalid stands for a value whose mistake is already reported.
type invalid struct{}

// unknown stands for an output, an encrypted value, or config that has no stack file.
type unknown struct {
	// shape is nil if not even the type is known.
	shape *kit.Shape
	// sketch is text as far as it is known, with unknownMark for the rest. An
	// output whose form is foreseen stands in it as a specimen.
	sketch string
	// of is the resource whose output this is.
	of *resource
	// foreseen has the length or the keys that an output will have, where its resource can tell.
	foreseen property.Value
}

const unknownMark = "\x00"

type object struct {
	entries []entry
	index   map[string]int
}

type entry struct {
	name  string
	key   origin
	value *value
}

func (o *object) find(name string) *entry {
	const worthIndexing = 8
	if len(o.entries) > worthIndexing {
		if o.index == nil {
			o.index = make(map[string]int, len(o.entries))
			for i, entry := range o.entries {
				o.index[entry.name] = i
			}
		}
		if i, found := o.index[name]; found {
			return &o.entries[i]
		}
		return nil
	}
	for i := range o.entries {
		if o.entries[i].name == name {
			return &o.entries[i]
		}
	}
	return nil
}

func (o *object) names() []string {
	names := make([]string, len(o.entries))
	for i, entry := range o.entries {
		names[i] = entry.name
	}
	return names
}

// nodeWeight is about the bytes that one value takes, apart from its text.
const nodeWeight = 64

func newValue(data any, at origin) *value {
	v := &value{data: data, origin: at, weight: nodeWeight}
	switch data := data.(type) {
	case string:
		v.weight += len(data)
	case []*value:
		for _, item := range data {
			v.enclose(item, 0)
		}
	case *object:
		for _, entry := range data.entries {
			v.enclose(entry.value, len(entry.name))
		}
	case unknown:
		v.traits = holdsUnknown
		v.weight += len(data.sketch)
	case invalid:
		v.traits = holdsInvalid
	case *resource:
		v.traits = holdsResource
	}
	return v
}

func (v *value) enclose(part *value, keyWeight int) {
	v.traits |= part.traits
	v.weight += part.weight + keyWeight
	v.depth = max(v.depth, part.depth+1)
}

func (v *value) has(traits trait) bool { return v.traits&traits != 0 }

// asSecret returns the value as a secret, which Pulumi always holds as an output.
func (v *value) asSecret() *value {
	secret := *v
	secret.secret, secret.traits = true, v.traits|holdsSecret|holdsOutput
	return &secret
}

// asVariable returns the value as a reference to its variable gets it. Pulumi resolves
// every output in a variable before it gives any part, and one secret makes all of it secret.
func (v *value) asVariable() *value {
	if !v.has(holdsOutput) || v.open() || v.late || v.secret {
		return v
	}
	whole := picked(v, v)
	whole.heldBack = true
	return whole
}

// inside returns a part of a whole, as secret and as late as the whole is.
func (v *value) inside(whole *value) *value {
	if !whole.secret && !whole.late {
		return v
	}
	part := *v
	part.late, part.traits = true, v.traits|holdsOutput
	part.heldBack = whole.heldBack && !v.open() && !v.secret
	if whole.secret {
		return part.asSecret()
	}
	return &part
}

// derived makes a new value as secret and as late as the values it was computed from.
func (v *value) derived(from ...*value) *value {
	for _, source := range from {
		v.traits |= source.traits & (holdsSecret | holdsOutput)
	}
	v.secret, v.late = v.has(holdsSecret), v.has(holdsOutput)
	return v
}

// open reports whether nothing is known of the value, not even that it is wrong.
func (v *value) open() bool {
	switch v.data.(type) {
	case unknown, invalid:
		return true
	}
	return false
}

// field follows keys down. It returns nil where one is missing, and an open value as it is.
func (v *value) field(names ...string) *value {
	for _, name := range names {
		if v == nil || v.open() {
			return v
		}
		fields, _ := v.data.(*object)
		if fields == nil || fields.find(name) == nil {
			return nil
		}
		v = fields.find(name).value
	}
	if v == nil || v.data == nil {
		return nil
	}
	return v
}

// text returns known text that is not secret.
func (v *value) text() (string, bool) {
	if v == nil || v.secret {
		return "", false
	}
	text, known := v.data.(string)
	return text, known
}

// String describes the value for a message. It never shows a secret.
func (v *value) String() string {
	if v.secret {
		return "a secret"
	}
	switch data := v.data.(type) {
	case nil:
		return "empty"
	case string:
		return "the text " + kit.Quote(data)
	case bool, float64:
		return describeScalar(v)
	case []*value:
		return "a list"
	case *object:
		return "a mapping"
	case *resource:
		return "the resource " + grammar.Clip(data.key.Value)
	case unknown:
		if data.shape != nil {
			return grammar.Noun(grammar.JSONType(data.shape.Kind))
		}
	}
	return "a value known only at deployment"
}

// plain converts a known value for encoding/json.
func (v *value) plain() any {
	switch data := v.data.(type) {
	case []*value:
		items := make([]any, len(data))
		for i, item := range data {
			items[i] = item.plain()
		}
		return items
	case *object:
		fields := make(map[string]any, len(data.entries))
		for _, entry := range data.entries {
			fields[entry.name] = entry.value.plain()
		}
		return fields
	}
	return v.data
}

var (
	textShape     = &kit.Shape{Kind: kit.KindText}
	integerShape  = &kit.Shape{Kind: kit.KindInteger}
	booleanShape  = &kit.Shape{Kind: kit.KindBoolean}
	listShape     = &kit.Shape{Kind: kit.KindList}
	textListShape = &kit.Shape{Kind: kit.KindList, Elem: textShape}
	mapShape      = &kit.Shape{Kind: kit.KindMap}
)
