package validate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-yaml/pkg/pulumiyaml/ast"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/grammar"
)

func (e *evaluation) reference(access *ast.PropertyAccess, at origin) *value {
	v := e.lookup(access.RootName(), at)
	for i := 1; i < len(access.Accessors); i++ {
		var key any
		switch accessor := access.Accessors[i].(type) {
		case *ast.PropertyName:
			key = accessor.Name
		case *ast.PropertySubscript:
			key = accessor.Index
		}
		v = e.part(v, key, &ast.PropertyAccess{Accessors: access.Accessors[:i]}, at)
	}
	if !e.afford(v.weight, v.depth, at) {
		return newValue(invalid{}, at)
	}
	return v
}

func (e *evaluation) lookup(name string, at origin) *value {
	sym := e.source.symbols[name]
	switch {
	case name == "pulumi":
		return e.pulumiVariable(at)
	case e.source.misplaced[name] && sym == nil && e.config[name] == nil:
		return newValue(invalid{}, at)
	case sym == nil:
		return e.lookupConfig(name, at)
	case e.values[sym] != nil:
		return e.values[sym].asVariable()
	case sym.cyclic:
		return newValue(invalid{}, at)
	}
	return e.fail(at, ruleOption, "declare it under config with a default, or write the value out",
		"Pulumi reads this option before it has evaluated %s", grammar.Clip(name))
}

func (e *evaluation) unknownReference(name string, at origin) *value {
	nearest := e.source.nearest(name, func() []string {
		return slices.Concat([]string{"pulumi"}, slices.Sorted(maps.Keys(e.source.symbols)), slices.Sorted(maps.Keys(e.config)))
	})
	return e.fail(at, ruleUnknownReference, didYouMean(nearest, "define it under config, variables or resources; for a literal ${, write $${"),
		"nothing is named %s", kit.Quote(name))
}

func (e *evaluation) pulumiVariable(at origin) *value {
	fields := &object{entries: []entry{{"project", at, newValue(e.source.project, at)}, {"stack", at, newValue(e.stack, at)}}}
	if e.source.project == "" {
		fields.entries[0].value = newValue(invalid{}, at)
	}
	for _, name := range []string{"organization", "cwd", "rootDirectory"} {
		fields.entries = append(fields.entries, entry{name, at, newValue(unknown{shape: textShape}, at)})
	}
	return newValue(fields, at)
}

// part returns what is under a key (a string) or at a position (an int) of v, which is called name.
func (e *evaluation) part(v *value, key any, name fmt.Stringer, at origin) *value {
	field, isField := key.(string)
	var found *value
	switch data := v.data.(type) {
	case invalid:
		return v
	case *resource:
		if isField {
			found = e.output(data, field, at)
		}
	case unknown:
		found = e.unknownPart(v, key, name, at)
	case *object:
		if isField {
			found = e.objectPart(v, field, name, at)
		}
	case []*value:
		if index, isIndex := key.(int); isIndex {
			if index < 0 || index >= len(data) {
				return e.fail(at, ruleUnknownReference, "positions count from 0", "%s has no item %d: its length is %d", name, index, len(data))
			}
			found = data[index]
		}
	}
	if found == nil {
		return e.fail(at, ruleUnknownReference, `a list takes [0], and a mapping .key or ["key"]`, "%s is %s, which has no %s", name, v, describeKey(key))
	}
	return found.inside(v)
}

func describeKey(key any) string {
	if field, isField := key.(string); isField {
		return "key " + kit.Quote(field)
	}
	return fmt.Sprint("item ", key)
}

func (e *evaluation) objectPart(v *value, field string, name fmt.Stringer, at origin) *value {
	fields := v.data.(*object)
	if entry := fields.find(field); entry != nil {
		return entry.value
	}
	if v.fromConfig {
		return newValue(nil, at)
	}
	hint := "use a key that it has"
	if !v.secret {
		hint = didYouMean(e.source.nearest(field, fields.names), "its keys are "+grammar.Clip(strings.Join(fields.names()[:min(len(fields.entries), 20)], ", ")))
	}
	return e.fail(at, ruleUnknownReference, hint, "%s has no key %s", name, kit.Quote(field))
}

func (e *evaluation) unknownPart(v *value, key any, name fmt.Stringer, at origin) *value {
	whole := v.data.(unknown)
	field, isField := key.(string)
	var shape *kit.Shape
	switch {
	case whole.of != nil && whole.of.typ.Token == grammar.StackReference && whole.shape == mapShape && isField:
		e.readStackOutput(whole.of, field, at)
	case whole.shape == nil:
	case whole.foreseen.IsArray() && !isField && key.(int) >= whole.foreseen.AsArray().Len():
		return e.fail(at, ruleUnknownReference, "positions count from 0; see also the inputs of "+grammar.Clip(whole.of.key.Value),
			"%s will have no item %d: its length will be %d", name, key, whole.foreseen.AsArray().Len())
	case whole.foreseen.IsMap() && isField && whole.foreseen.AsMap().Get(field).IsNull():
		return e.fail(at, ruleUnknownReference, grammar.Suggest(field, slices.Sorted(maps.Keys(whole.foreseen.AsMap().AsMap()))),
			"%s will have no key %s", name, kit.Quote(field))
	case whole.shape.Kind == kit.KindList && !isField && key.(int) >= 0, whole.shape.Kind == kit.KindMap && isField:
		shape = whole.shape.Elem
	case whole.shape.Kind == kit.KindObject && isField:
		if whole.shape.Field(field) == nil {
			return e.fail(at, ruleUnknownReference, grammar.Suggest(field, whole.shape.FieldNames()), "%s has no key %s", name, kit.Quote(field))
		}
		shape = whole.shape.Field(field).Shape
	default:
		return nil
	}
	return newValue(unknown{shape: shape}, at).derived(v)
}
