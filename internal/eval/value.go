package eval

import (
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/schema"
)

// Value is what an expression comes to in one stack, with where it was written.
type Value struct {
	// Data is nil, a bool, a float64, a string, a []*Value, an *Object, a
	// *Resource, an Unknown or an Invalid.
	Data any
	Origin
	// traits hold for the value or anything inside it.
	traits Trait
	// Secret is set on a value that is secret as a whole.
	Secret bool
	// Late is set on a known value that Pulumi still holds as an output.
	Late bool
	// HeldBack says that it is late or secret only through another part of its variable.
	HeldBack bool
	// Literal marks a number or boolean whose type YAML alone decided.
	Literal bool
	// exactInteger marks the one kind of number that fn::select does not take.
	exactInteger bool
	// FromConfig marks config, where Pulumi reads a missing key as null.
	FromConfig bool
	// Parts are the values that a computed string was made from.
	Parts []*Value
	// weight and depth measure the value as if every reference in it were written out.
	weight, depth int
}

// Origin is where a value is written.
type Origin struct {
	File *load.File
	Node *yaml.Node
}

// Place returns the origin as findings show it.
func (o Origin) Place() finding.Place { return o.File.At(o.Node) }

// Trait is something that holds for a value or for anything inside it.
type Trait uint8

// The traits.
const (
	HoldsUnknown Trait = 1 << iota
	HoldsSecret
	// HoldsOutput marks what Pulumi has only as a promise while the blueprint runs.
	HoldsOutput
	HoldsInvalid
	HoldsResource
)

// Invalid stands for a value whose mistake is already reported.
type Invalid struct{}

// Unknown is the one value for what only a deployment can tell: an output, an encrypted
// value, config that has no stack file, and whatever is computed from these.
type Unknown struct {
	// Shape is nil if not even the type is known.
	Shape *kit.Shape
	Output
	// Choices are the items that fn::select may pick, where its index is not known.
	Choices  []*Value
	identity string
	// expression is what it is computed from, if it is neither an output nor a partial string.
	expression *Value
	// partial is a string as far as it is known, or nil.
	partial partialString
	// Foreseen has the length or the keys that an output will have, where its resource can tell.
	Foreseen property.Value
}

// Object is a mapping, in the order in which it is written.
type Object struct {
	Entries []Entry
	index   map[string]int
}

// Entry is one key of an Object.
type Entry struct {
	Name  string
	Key   Origin
	Value *Value
}

// Find returns the entry of that name, or nil.
func (o *Object) Find(name string) *Entry {
	const worthIndexing = 8
	if len(o.Entries) > worthIndexing {
		if o.index == nil {
			o.index = make(map[string]int, len(o.Entries))
			for i, entry := range o.Entries {
				o.index[entry.Name] = i
			}
		}
		if i, found := o.index[name]; found {
			return &o.Entries[i]
		}
		return nil
	}
	for i := range o.Entries {
		if o.Entries[i].Name == name {
			return &o.Entries[i]
		}
	}
	return nil
}

// Names lists the keys.
func (o *Object) Names() []string {
	names := make([]string, len(o.Entries))
	for i, entry := range o.Entries {
		names[i] = entry.Name
	}
	return names
}

// nodeWeight is about the bytes that one value takes, apart from its text.
const nodeWeight = 64

// NewValue makes a value of the data that Value.Data allows.
func NewValue(data any, at Origin) *Value {
	v := &Value{Data: data, Origin: at, weight: nodeWeight}
	switch data := data.(type) {
	case string:
		v.weight += len(data)
	case []*Value:
		for _, item := range data {
			v.enclose(item, 0)
		}
	case *Object:
		for _, entry := range data.Entries {
			v.enclose(entry.Value, len(entry.Name))
		}
	case Unknown:
		v.traits = HoldsUnknown
		v.weight += data.partial.weight()
		for _, choice := range data.Choices {
			v.weight, v.depth = v.weight+choice.weight, max(v.depth, choice.depth+1)
		}
	case Invalid:
		v.traits = HoldsInvalid
	case *Resource:
		v.traits = HoldsResource
	}
	return v
}

func (v *Value) enclose(part *Value, keyWeight int) {
	v.traits |= part.traits
	v.weight += part.weight + keyWeight
	v.depth = max(v.depth, part.depth+1)
}

// Has reports whether any of the traits holds.
func (v *Value) Has(traits Trait) bool { return v.traits&traits != 0 }

// asSecret returns the value as a secret, which Pulumi always holds as an output.
func (v *Value) asSecret() *Value {
	secret := *v
	secret.Secret, secret.traits = true, v.traits|HoldsSecret|HoldsOutput
	return &secret
}

// asVariable returns the value as a reference to its variable gets it. Pulumi resolves
// every output in a variable before it gives any part, and one secret makes all of it secret.
func (v *Value) asVariable() *Value {
	if !v.Has(HoldsOutput) || v.Unresolved() || v.Late || v.Secret {
		return v
	}
	whole := picked(v, v)
	whole.HeldBack = true
	return whole
}

// inside returns a part of a whole, as secret and as late as the whole is.
func (v *Value) inside(whole *Value) *Value {
	if !whole.Secret && !whole.Late {
		return v
	}
	part := *v
	part.Late, part.traits = true, v.traits|HoldsOutput
	part.HeldBack = whole.HeldBack && !v.Unresolved() && !v.Secret
	if whole.Secret {
		return part.asSecret()
	}
	return &part
}

// derived makes a new value as secret and as late as the values it was computed from.
func (v *Value) derived(from ...*Value) *Value {
	for _, source := range from {
		v.traits |= source.traits & (HoldsSecret | HoldsOutput)
	}
	v.Secret, v.Late = v.Has(HoldsSecret), v.Has(HoldsOutput)
	return v
}

// Unresolved reports whether the value is Unknown or Invalid, and so cannot be judged.
func (v *Value) Unresolved() bool {
	switch v.Data.(type) {
	case Unknown, Invalid:
		return true
	}
	return false
}

// Field follows keys down. It returns nil where one is missing, and an unresolved value as it is.
func (v *Value) Field(names ...string) *Value {
	for _, name := range names {
		if v == nil || v.Unresolved() {
			return v
		}
		fields, _ := v.Data.(*Object)
		if fields == nil || fields.Find(name) == nil {
			return nil
		}
		v = fields.Find(name).Value
	}
	if v == nil || v.Data == nil {
		return nil
	}
	return v
}

// KnownString returns a known string that is not secret.
func (v *Value) KnownString() (string, bool) {
	if v == nil || v.Secret {
		return "", false
	}
	text, known := v.Data.(string)
	return text, known
}

// String describes the value for a message. It never shows a secret.
func (v *Value) String() string {
	if v.Secret {
		return "a secret"
	}
	switch data := v.Data.(type) {
	case nil:
		return "empty"
	case string:
		return "the string " + kit.Quote(data)
	case bool, float64:
		return describeScalar(v)
	case []*Value:
		return "a list"
	case *Object:
		return "a map"
	case *Resource:
		return "the resource " + report.Clip(data.Key.Value)
	case Unknown:
		if data.Shape != nil {
			return schema.Noun(schema.JSONType(data.Shape.Kind))
		}
	}
	return "a value known only at deployment"
}

// plain converts a known value for encoding/json.
func (v *Value) plain() any {
	switch data := v.Data.(type) {
	case []*Value:
		items := make([]any, len(data))
		for i, item := range data {
			items[i] = item.plain()
		}
		return items
	case *Object:
		fields := make(map[string]any, len(data.Entries))
		for _, entry := range data.Entries {
			fields[entry.Name] = entry.Value.plain()
		}
		return fields
	}
	return v.Data
}

// Items returns the items of a known list.
func (v *Value) Items() ([]*Value, bool) {
	if v == nil {
		return nil, false
	}
	items, isList := v.Data.([]*Value)
	return items, isList
}

// Hide keeps a value, and the text that it was made from, out of quoted lines.
func (v *Value) Hide() {
	for _, part := range append([]*Value{v}, v.Parts...) {
		if !part.Unresolved() {
			part.File.Hide(part.Node)
		}
	}
}

// Kind returns the kind of a value. It is always a Family.
func (v *Value) Kind() (kind kit.Kind, known bool) {
	switch data := v.Data.(type) {
	case string:
		return kit.KindText, true
	case float64:
		return kit.KindNumber, true
	case bool:
		return kit.KindBoolean, true
	case []*Value:
		return kit.KindList, true
	case *Object:
		return kit.KindMap, true
	case Unknown:
		if data.Shape != nil {
			return Family(data.Shape.Kind), true
		}
	}
	return 0, false
}

// Family counts a whole number as KindNumber and an object as KindMap, since Pulumi's values do not tell them apart.
func Family(kind kit.Kind) kit.Kind {
	switch kind {
	case kit.KindInteger:
		return kit.KindNumber
	case kit.KindObject:
		return kit.KindMap
	default:
		return kind
	}
}
