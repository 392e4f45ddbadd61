package kit

import (
	"encoding/json"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// Kind is the type of a value, as a blueprint's author sees it.
type Kind int

// The kinds of value. A Number may have a fraction. A Map has keys of the author's choosing; an Object has fixed Fields.
const (
	KindText Kind = iota
	KindInteger
	KindNumber
	KindBoolean
	KindList
	KindMap
	KindObject
)

func (k Kind) String() string {
	return [...]string{"a string", "an integer", "a number", "a boolean", "a list", "a map", "a map"}[k]
}

// Shape describes the values that an input or output takes.
type Shape struct {
	Kind Kind
	// TypeName is an Object's Go name.
	TypeName string
	Fields   []Field
	Elem     *Shape
	Enum     []string
	// Kinds say what the value is, such as a KMS key ARN. An input may take several (kind:"a|b").
	Kinds []string
	// Min and Max bound a number, or the length of a string, a list or a map.
	Min, Max *float64
	// Plain values decide which children exist, so they cannot be another resource's output.
	// The values inside a plain list, map or object may be, unless they are plain themselves.
	Plain bool
	// Shared is set for a Network and a Grant.
	Shared *Shared

	// holdsInputs marks Go structs, slices and maps, which cannot stand for an output as a whole.
	holdsInputs bool
	// namesResource marks an Identifier, which names something new and refers to nothing.
	namesResource bool
}

// Field is one named part of an Object. It is read from a struct field's tags:
//
//	pulumi:"name,optional"  doc:"What it means."  kind:"noun"  default:"JSON"  input:"min=1,max=6,enum=a|b,plain"
type Field struct {
	*Shape
	Name        string
	Description string
	// Default is a decoded JSON value, or nil.
	Default  any
	Required bool
	// Secret outputs and settings are always secret (provider:"secret").
	Secret bool
	// Identifier values end up in a name or id, which Pulumi stores in the clear (input:"identifier").
	Identifier bool
	// Unique values may be used once in a partition (input:"unique") or, if
	// UniqueInRegion is set too, once in an account's region (input:"unique=region").
	Unique, UniqueInRegion bool
	// AddressRange values may not overlap (input:"range").
	AddressRange bool
	// Excludes names a sibling that cannot be given with this field (input:"excludes=name").
	Excludes string
	// SourceNeeds names an input that must be true on the catalog resource whose output
	// is given here (input:"sourceNeeds=name"), or a list there that must hold an item (input:"sourceNeeds=name:item").
	SourceNeeds string

	index []int
}

// Field returns the named field of an Object, or nil.
func (s *Shape) Field(name string) *Field {
	for i := range s.Fields {
		if s.Fields[i].Name == name {
			return &s.Fields[i]
		}
	}
	return nil
}

// FieldNames lists an Object's fields in declared order.
func (s *Shape) FieldNames() []string {
	names := make([]string, len(s.Fields))
	for i, field := range s.Fields {
		names[i] = field.Name
	}
	return names
}

// ShapeOf reads a struct's shape from its tags, on first use. It panics on a tag or type that it
// does not know. Every value may be an output, as Pulumi resolves them for a custom resource.
func ShapeOf[T any]() func() *Shape {
	return sync.OnceValue(func() *Shape { return shapeOf(reflect.TypeFor[T](), false) })
}

// argsShapeOf is ShapeOf for a component's args, where only a pulumi.Input may be an output.
func argsShapeOf[T any]() func() *Shape {
	return sync.OnceValue(func() *Shape {
		shape := shapeOf(reflect.TypeFor[T](), true)
		shape.Plain = false // Pulumi gives the inputs one by one.
		return shape
	})
}

func shapeOf(t reflect.Type, plain bool) *Shape {
	if element, ok := inputElement(t); ok {
		return shapeOf(element, false)
	}
	switch t.Kind() {
	case reflect.Pointer:
		return shapeOf(t.Elem(), plain)
	case reflect.String:
		return &Shape{Kind: KindText, Plain: plain}
	case reflect.Int:
		return &Shape{Kind: KindInteger, Plain: plain}
	case reflect.Float64:
		return &Shape{Kind: KindNumber, Plain: plain}
	case reflect.Bool:
		return &Shape{Kind: KindBoolean, Plain: plain}
	case reflect.Slice:
		elem := shapeOf(t.Elem(), plain)
		return &Shape{Kind: KindList, Elem: elem, Plain: elem.Plain, holdsInputs: plain}
	case reflect.Map:
		// Nothing can stand for a Go map whose keys are unknown.
		return &Shape{Kind: KindMap, Elem: shapeOf(t.Elem(), plain), Plain: plain, holdsInputs: plain}
	case reflect.Struct:
		return objectShape(t, plain)
	default:
		panic(fmt.Sprintf("kit: %s cannot be an input or output", t))
	}
}

// inputElement gives the type that a pulumi.Input or pulumi.Output type stands for.
func inputElement(t reflect.Type) (reflect.Type, bool) {
	if !t.Implements(reflect.TypeFor[pulumi.Input]()) {
		return nil, false
	}
	if t.Kind() == reflect.Interface {
		method, ok := t.MethodByName("To" + strings.TrimSuffix(t.Name(), "Input") + "Output")
		if !ok {
			panic(fmt.Sprintf("kit: %s does not say what it holds; use a typed input", t))
		}
		t = method.Type.Out(0)
	}
	return reflect.Zero(t).Interface().(pulumi.Input).ElementType(), true
}

func objectShape(t reflect.Type, plain bool) *Shape {
	shape := &Shape{Kind: KindObject, TypeName: t.Name(), Shared: sharedOf(t), holdsInputs: plain}
	for _, goField := range reflect.VisibleFields(t) {
		name, flags := pulumiTag(goField)
		if name == "" || name == VersionOutput || strings.HasPrefix(name, "__") { // Pulumi hides such names too.
			continue
		}
		field := Field{
			Shape:       shapeOf(goField.Type, plain),
			Name:        name,
			Description: goField.Tag.Get("doc"),
			Required:    flags != "optional",
			Secret:      slices.Contains(strings.Split(goField.Tag.Get("provider"), ","), "secret"),
			index:       goField.Index,
		}
		if err := field.readTags(goField.Tag); err != nil {
			panic(fmt.Sprintf("kit: %s.%s: %v", t, goField.Name, err))
		}
		shape.Fields, shape.Plain = append(shape.Fields, field), shape.Plain || plain && field.Plain
	}
	return shape
}

func (f *Field) readTags(tag reflect.StructTag) error {
	if text, ok := tag.Lookup("default"); ok {
		if f.Kind == KindText {
			f.Default = text
		} else if err := json.Unmarshal([]byte(text), &f.Default); err != nil {
			return err
		}
	}
	if kinds := tag.Get("kind"); kinds != "" {
		f.Leaf().Kinds = strings.Split(kinds, "|")
	}
	for option := range strings.FieldsFuncSeq(tag.Get("input"), func(r rune) bool { return r == ',' }) {
		if err := f.readOption(option); err != nil {
			return err
		}
	}
	return nil
}

func (f *Field) readOption(option string) (err error) {
	switch key, value, _ := strings.Cut(option, "="); key {
	case "min":
		f.Min, err = f.bound(value)
	case "max":
		f.Max, err = f.bound(value)
	case "enum":
		f.Leaf().Enum = strings.Split(value, "|")
	case "plain":
		f.Plain = true
	case "identifier":
		f.Identifier, f.Leaf().namesResource = true, true
	case "unique":
		if f.Unique, f.UniqueInRegion = true, value == "region"; value != "" && !f.UniqueInRegion {
			err = fmt.Errorf("unknown option %q", option)
		}
	case "range":
		f.AddressRange = true
	case "excludes":
		f.Excludes = value
	case "sourceNeeds":
		f.SourceNeeds = value
	default:
		err = fmt.Errorf("unknown option %q", option)
	}
	return err
}

func (f *Field) bound(text string) (*float64, error) {
	if f.Kind == KindNumber {
		bound, err := strconv.ParseFloat(text, 64)
		return &bound, err
	}
	bound, err := strconv.Atoi(text)
	return new(float64(bound)), err
}

func pulumiTag(field reflect.StructField) (name, flags string) {
	if field.IsExported() {
		name, flags, _ = strings.Cut(field.Tag.Get("pulumi"), ",")
	}
	return name, flags
}

// taggedFields yields the fields of a struct value by their Pulumi names.
func taggedFields(v reflect.Value) iter.Seq2[string, reflect.Value] {
	return func(yield func(string, reflect.Value) bool) {
		for _, field := range reflect.VisibleFields(v.Type()) {
			if name, _ := pulumiTag(field); name != "" && !yield(name, v.FieldByIndex(field.Index)) {
				return
			}
		}
	}
}
