package eval

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-yaml/pkg/pulumiyaml/ast"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/quickfix"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/schema"
)

func (e *Evaluation) reference(access *ast.PropertyAccess, at Origin) *Value {
	// Unknown config has no identity but its name.
	name := strings.TrimPrefix(access.RootName(), e.Program.Project+":")
	path := kit.Path{name}
	byName := func() string { return digest("name", path.String()) }
	v := e.lookup(access.RootName(), at).identified(byName).expressedAs(func() *Value { return NewValue(referenceText(Reference(path)), at) })
	for i := 1; i < len(access.Accessors); i++ {
		var key any
		switch accessor := access.Accessors[i].(type) {
		case *ast.PropertyName:
			key = accessor.Name
		case *ast.PropertySubscript:
			key = accessor.Index
		}
		path = append(path, key)
		v = e.part(v, key, &ast.PropertyAccess{Accessors: access.Accessors[:i]}, at).identified(byName).expressedAs(func() *Value {
			if unknown, _ := v.Data.(Unknown); unknown.expression == nil || unknown.expression.Data == referenceText(Reference(path[:i])) {
				return NewValue(referenceText(Reference(path)), at)
			}
			return callOf("fn::select", NewValue([]*Value{NewValue(fmt.Sprint(key), at), v}, at))
		})
	}
	if r := referenceOf(v); r != nil {
		r.allOutputsRead = true
	}
	if !e.ChargeBudget(v.weight, v.depth, at) {
		return NewValue(Invalid{}, at)
	}
	return v
}

func (e *Evaluation) lookup(name string, at Origin) *Value {
	sym := e.Program.Symbols[name]
	switch {
	case name == "pulumi":
		return e.pulumiVariable(at)
	case e.Program.Misplaced[name] && sym == nil && e.Config[name] == nil:
		return NewValue(Invalid{}, at)
	case sym == nil:
		return e.lookupConfig(name, at)
	case e.values[sym] != nil:
		return e.values[sym].asVariable()
	case sym.cyclic:
		return NewValue(Invalid{}, at)
	}
	return e.Fail(at, RuleOption, "declare it under config with a default, or use a literal value",
		"Pulumi reads this option before it has evaluated %s", report.Clip(name))
}

func (e *Evaluation) unknownReference(name string, at Origin) *Value {
	var names []string
	nearest := e.Program.nearest(name, func() []string {
		names = slices.Concat([]string{"pulumi"}, slices.Sorted(maps.Keys(e.Program.Symbols)), slices.Sorted(maps.Keys(e.Config)))
		return slices.DeleteFunc(names, func(name string) bool { return e.defining != nil && name == e.defining.Key.Value })
	})
	broken := e.Fail(at, RuleUnknownReference, schema.DidYouMean(nearest, "define it under config, variables or resources; for a literal ${, write $${"),
		"%s is not defined", kit.Quote(name))
	quickfix.RespellName(e.Last(), at.Node.Value, name, nearest, names)
	// The slip may be in the resource's own name, and to follow that would complete a rename.
	if sym, fixes := e.Program.Symbols[nearest], e.Last().Fixes; fixes != nil && sym != nil && sym.isResource {
		fixes[0].Exact = false
	}
	return broken
}

// unknownKey reports a reference to a key that is none of those that there are.
func (e *Evaluation) unknownKey(at Origin, key string, keys []string, format string, name fmt.Stringer) *Value {
	broken := e.Fail(at, RuleUnknownReference, kit.Suggest(key, keys), format, name, kit.Quote(key))
	quickfix.RespellKey(e.Last(), at.Node.Value, key, kit.Nearest(report.Clip(key), keys), keys)
	return broken
}

func (e *Evaluation) pulumiVariable(at Origin) *Value {
	fields := &Object{Entries: []Entry{{"project", at, NewValue(e.Program.Project, at)}, {"stack", at, NewValue(e.Stack, at)}}}
	if e.Program.Project == "" {
		fields.Entries[0].Value = NewValue(Invalid{}, at)
	}
	for _, name := range []string{"organization", "cwd", "rootDirectory"} {
		fields.Entries = append(fields.Entries, Entry{name, at, NewValue(Unknown{Shape: schema.String}, at)})
	}
	return NewValue(fields, at)
}

// part returns what is under a key (a string) or at a position (an int) of v, which is called name.
func (e *Evaluation) part(v *Value, key any, name fmt.Stringer, at Origin) *Value {
	field, isField := key.(string)
	var found *Value
	switch data := v.Data.(type) {
	case Invalid:
		return v
	case *Resource:
		if isField {
			found = e.output(data, field, at)
		}
	case Unknown:
		found = e.unknownPart(v, key, name, at)
	case *Object:
		if isField {
			found = e.objectPart(v, field, name, at)
		}
	case []*Value:
		if index, isIndex := key.(int); isIndex {
			if index < 0 || index >= len(data) {
				return e.Fail(at, RuleUnknownReference, "indexes start at 0", "%s has no item %d: its length is %d", name, index, len(data))
			}
			found = data[index]
		}
	}
	if found == nil {
		return e.Fail(at, RuleUnknownReference, `use [0] on a list, and .key or ["key"] on a map`, "%s is %s, which has no %s", name, v, describeKey(key))
	}
	return found.inside(v)
}

func describeKey(key any) string {
	if field, isField := key.(string); isField {
		return "key " + kit.Quote(field)
	}
	return fmt.Sprint("item ", key)
}

func (e *Evaluation) objectPart(v *Value, field string, name fmt.Stringer, at Origin) *Value {
	fields := v.Data.(*Object)
	if entry := fields.Find(field); entry != nil {
		return entry.Value
	}
	if v.FromConfig { // An optional input is then left out, so a misspelt key would pass unseen.
		if near := e.Program.nearest(field, fields.Names); near != "" && !v.Secret && !bytes.Contains(e.Program.File.Text, []byte("."+near)) {
			e.Fail(at, RuleUnknownReference, "spell the key the same way in both places", "%s has no key %s, so this value is empty; it has a similar key, %s", name, kit.Quote(field), kit.Quote(near))
			e.Relate(fields.Find(near).Key, "set here")
			e.DemoteToWarning()
			set := finding.Finding{Place: fields.Find(near).Key.Place()}
			quickfix.Change(&set, near, field)
			e.Last().Fixes = set.Fixes
		}
		return NewValue(nil, at)
	}
	hint, nearest := "use one of its keys", ""
	if !v.Secret {
		nearest = e.Program.nearest(field, fields.Names)
		hint = schema.DidYouMean(nearest, "its keys are "+report.Clip(strings.Join(fields.Names()[:min(len(fields.Entries), 20)], ", ")))
	}
	broken := e.Fail(at, RuleUnknownReference, hint, "%s has no key %s", name, kit.Quote(field))
	if nearest != "" {
		quickfix.RespellKey(e.Last(), at.Node.Value, field, nearest, fields.Names())
	}
	return broken
}

func (e *Evaluation) unknownPart(v *Value, key any, name fmt.Stringer, at Origin) *Value {
	whole := v.Data.(Unknown)
	field, isField := key.(string)
	var shape *kit.Shape
	switch {
	case whole.Choices != nil:
		parts := make([]*Value, len(whole.Choices))
		for i, choice := range whole.Choices {
			parts[i] = e.part(choice, key, name, at)
		}
		return anyOf(parts, at, v)
	case referenceOf(v) != nil && isField:
		whole.Of.outputsRead = append(whole.Of.outputsRead, field)
		e.Reads = append(e.Reads, Read{Reference: whole.Of, Output: field, At: at, Resource: e.Resource, Input: e.Input})
	case whole.Shape == nil:
	case whole.Foreseen.IsArray() && !isField && key.(int) >= whole.Foreseen.AsArray().Len():
		return e.Fail(at, RuleUnknownReference, "indexes start at 0; see also the inputs of "+report.Clip(whole.Of.Key.Value),
			"%s will have no item %d: its length will be %d", name, key, whole.Foreseen.AsArray().Len())
	case whole.Foreseen.IsMap() && isField && whole.Foreseen.AsMap().Len() == 0 && len(whole.Path) == 1:
		output := whole.Of.Type.Outputs().Field(whole.Path[0].(string))
		return e.Fail(at, RuleUnknownReference, fmt.Sprintf("change the inputs of %s (%s: %s)", report.Clip(whole.Of.Key.Value), output.Name, output.Description),
			"%s will have no key %s", name, kit.Quote(field))
	case whole.Foreseen.IsMap() && isField && whole.Foreseen.AsMap().Get(field).IsNull():
		return e.unknownKey(at, field, slices.Sorted(maps.Keys(whole.Foreseen.AsMap().AsMap())), "%s will have no key %s", name)
	case whole.Shape.Kind == kit.KindList && !isField && key.(int) >= 0, whole.Shape.Kind == kit.KindMap && isField:
		shape, e.Unjudged = whole.Shape.Elem, e.Unjudged || v.Has(HoldsOutput) && !whole.Foreseen.IsArray() && !whole.Foreseen.IsMap()
	case whole.Shape.Kind == kit.KindObject && isField:
		if whole.Shape.Field(field) == nil {
			return e.unknownKey(at, field, whole.Shape.FieldNames(), "%s has no key %s", name)
		}
		shape = whole.Shape.Field(field).Shape
	default:
		return nil
	}
	result := Unknown{Shape: shape, Output: whole.part(key), identity: digest("part", whole.identity, kit.Path{key}.String())}
	if index, isIndex := key.(int); !isIndex || index >= 0 {
		result.Foreseen = kit.At(property.Map{}.Set("", whole.Foreseen), "", key)
	}
	return NewValue(result, at).derived(v)
}

// anyOf is one of several values, picked by what is not yet known.
func anyOf(choices []*Value, at Origin, from ...*Value) *Value {
	if v := unknownFrom(nil, at, slices.Concat(from, choices)...); v.Has(HoldsInvalid) {
		return v
	}
	return NewValue(Unknown{Choices: choices}, at).derived(from...)
}
