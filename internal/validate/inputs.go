package validate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/schema"
)

// inputSite is where a resource and its inputs stand in the blueprint.
type inputSite struct {
	name       eval.Origin
	properties *yaml.Node
	// partial says that some inputs are reported as written in the wrong place.
	partial bool
}

// inputCheck hands one resource's inputs to its entry's own checks, and traces
// their problems back to the files.
type inputCheck struct {
	*stackCheck
	inputSite
	inputs      *eval.Value
	region      string
	isComponent bool
	// field is the nearest one that holds the value being converted.
	field *kit.Field
	// reported holds values that are passed on as unknown because they are already reported.
	reported map[*eval.Value]bool
	// examples holds unknown values that are passed on as an example of their form.
	examples map[*eval.Value]bool
}

// checkInputs returns the inputs as the entry saw them, and whether they are free of errors.
func (e *stackCheck) checkInputs(t *schema.Type, target kit.Target, inputs *eval.Value, at inputSite) (known property.Map, sound bool) {
	first := len(e.Findings)
	c := inputCheck{stackCheck: e, inputSite: at, inputs: inputs, region: target.Region, isComponent: t.Class == schema.Component, reported: map[*eval.Value]bool{}, examples: map[*eval.Value]bool{}}
	if inputs.Unresolved() {
		c.inputs, c.partial = eval.NewValue(&eval.Object{}, at.name), true
	} else {
		known = c.convertObject(inputs.Data.(*eval.Object), t.Inputs(), nil).AsMap()
	}
	if e.Program.Abandoned {
		return known, false
	}
	problems := t.Check(target, known)
	misspelt := map[string]bool{}
	for _, problem := range problems {
		if problem.AtKey && problem.Suggestion != "" {
			misspelt[append(slices.Clone(problem.Path[:len(problem.Path)-1]), problem.Suggestion).String()] = true
		}
	}
	for _, problem := range problems[:min(len(problems), finding.Most+1)] {
		if !misspelt[problem.Path.String()] && (!inputs.Unresolved() || len(problem.Path) == 0) {
			c.report(problem)
		}
	}
	return known, !c.partial && !finding.HasErrors(e.Findings[first:])
}

var computed = property.New(property.Computed)

// convert gives a value as the component would receive it. It reports what only
// the YAML shows; a nil shape, under an unknown key, is left to the entry.
func (c *inputCheck) convert(v *eval.Value, shape *kit.Shape, path kit.Path) property.Value {
	if shape == nil {
		return computed
	}
	if c.Program.Abandoned {
		return property.Value{}
	}
	converted, ok := c.convertData(v, shape, path)
	if !ok {
		c.reported[v] = true
		return computed
	}
	if v.Late && shape.Plain {
		converted = computed
	}
	return c.withProvenance(converted, v).WithSecret(v.Secret)
}

func (c *inputCheck) convertData(v *eval.Value, shape *kit.Shape, path kit.Path) (property.Value, bool) {
	switch data := v.Data.(type) {
	case nil:
		return property.Value{}, true
	case eval.Invalid:
		return computed, false
	case eval.Unknown:
		if !c.checkWire(v, shape, path) {
			return computed, false
		}
		if shape.Shared != nil && data.Foreseen.IsMap() {
			return data.Foreseen, true
		}
		if example, foreseen := v.Example(); foreseen && shape.Kind == kit.KindText && !shape.Plain {
			c.examples[v] = true
			return property.New(example), true
		}
		return computed, true
	case *eval.Resource:
		return computed, c.mismatch(v, shape, path, data.OutputHint())
	case []*eval.Value:
		if shape.Kind != kit.KindList && shape.Leaf().Shared != nil {
			return computed, c.mismatch(v, shape, path, "")
		}
		items := make([]property.Value, len(data))
		for i, item := range data {
			items[i] = c.convert(item, shape.Elem, append(path, i))
		}
		return property.New(property.NewArray(items)), true
	case *eval.Object:
		return c.convertObject(data, shape, path), true
	}
	return c.convertScalar(v, shape, path)
}

func (c *inputCheck) convertObject(data *eval.Object, shape *kit.Shape, path kit.Path) property.Value {
	fields := make(map[string]property.Value, len(data.Entries))
	for _, entry := range data.Entries {
		v, part, spelt := entry.Value, shape.Elem, isTags(path)
		outer := c.field
		if field := shape.Field(entry.Name); field != nil {
			part, spelt, c.field = field.Shape, field.Identifier, field
			c.collectUse(v, field, append(path, entry.Name))
			if field.Secret {
				v.Hide()
			}
		}
		fields[entry.Name] = c.convert(v, part, append(path, entry.Name))
		c.field = outer
		if text, judgeable := withLetters(v); spelt && judgeable && !c.reported[v] && part != nil && part.Kind == kit.KindText && !part.Plain {
			c.examples[v] = true
			fields[entry.Name] = property.WithGoValue(fields[entry.Name], text)
		}
	}
	return property.New(fields)
}

func isTags(path kit.Path) bool {
	return len(path) > 0 && strings.HasSuffix(strings.ToLower(fmt.Sprint(path[len(path)-1])), "tags")
}

// withLetters gives a partly known string with a letter for each unknown piece. A name or a
// tag that is wrong like that, by its characters or its length, is wrong whatever fills it.
func withLetters(v *eval.Value) (text string, judgeable bool) {
	const shortestName = 3
	if _, isUnknown := v.Data.(eval.Unknown); !isUnknown {
		return "", false
	}
	text, filled := v.Fill("x")
	return text, len(text)-filled >= shortestName
}

func (c *inputCheck) convertScalar(v *eval.Value, shape *kit.Shape, path kit.Path) (property.Value, bool) {
	kind, _ := v.Kind()
	want := schema.JSONType(shape.Kind)
	switch {
	case v.Secret && kind != eval.Family(shape.Kind) && shape.Kind != kit.KindText: // the entry words it without the value
	case shape.Kind == kit.KindText && kind != kit.KindText && (!v.Literal || v.Secret):
		c.Input = path.String()
		v = c.Stringify(v, eval.Decimal(v.Data), c.use(path))
		c.Input = ""
	case shape.Kind == kit.KindText && kind == kit.KindNumber:
		c.failInput(v.Origin, path, eval.RuleNumberAsText, schema.Retype(v.Node, want), path.String()+" must be a string, but YAML reads "+v.AsWritten()+" as a number")
		c.retype(v, want, path)
		return computed, false
	case kind != eval.Family(shape.Kind) && (v.Literal || shape.Leaf().Shared != nil):
		return computed, c.mismatch(v, shape, path, schema.Retype(v.Node, want))
	case kind == kit.KindNumber && !v.Secret && len(v.AsWritten()) > 1 && v.AsWritten()[0] == '0' && strings.TrimLeft(v.AsWritten(), "0") != eval.Decimal(v.Data) && !strings.ContainsAny(v.AsWritten(), ".xobeE"):
		c.failInput(v.Origin, path, kit.RuleInputValue.Name, "remove the leading zero", "YAML reads "+v.AsWritten()+" as octal, which is "+eval.Decimal(v.Data))
		c.dropLeadingZero(v)
		return computed, false
	}
	converted, err := property.Any(v.Data)
	return converted, err == nil
}

// mismatch reports a value of the wrong type.
func (c *inputCheck) mismatch(v *eval.Value, shape *kit.Shape, path kit.Path, hint string) bool {
	at, given := v.Origin, v.String()
	source, isResource := v.Data.(*eval.Resource)
	if isResource {
		at = c.use(path)
	}
	if unknown, _ := v.Data.(eval.Unknown); unknown.Shape != nil && !v.Secret {
		source, given = unknown.Of, typeNoun(unknown.Shape)
	}
	switch {
	case shape.Shared != nil:
		hint = c.hintFor(source, shape, "write "+shape.Shared.Example)
	case shape.Kind == kit.KindMap && shape.Elem.Shared != nil:
		hint = "add a key of your choice, and as its value " + c.hintFor(source, shape.Elem, "write "+shape.Elem.Shared.Example)
	default:
		hint = c.hintFor(source, shape, hint)
	}
	c.failInput(at, path, kit.RuleInputType.Name, hint, path.String()+" must be "+typeNoun(shape)+", not "+given)
	c.offerOutputs(at, source, shape)
	if v.Literal && !v.Secret && shape.Leaf().Shared == nil {
		c.retype(v, schema.JSONType(shape.Kind), path)
	}
	return false
}

func typeNoun(shape *kit.Shape) string {
	switch {
	case shape.Shared != nil:
		return shape.Shared.Noun
	case shape.Kind == kit.KindMap && shape.Elem != nil && shape.Elem.Shared != nil:
		return "a map from names to " + strings.TrimPrefix(shape.Elem.Shared.Noun, "a ") + "s"
	case len(shape.Fields) > 0 && !slices.ContainsFunc(shape.Fields, func(f kit.Field) bool { return f.Shared == nil }):
		return "a map of all the resource's grants"
	}
	return schema.Noun(schema.JSONType(shape.Kind))
}
