package validate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/grammar"
)

// written is where a resource and its inputs stand in the blueprint.
type written struct {
	name       origin
	properties *yaml.Node
	// partial says that some inputs are reported as written in the wrong place.
	partial bool
}

// inputCheck hands one resource's inputs to its entry's own checks, and traces
// their problems back to the files.
type inputCheck struct {
	*evaluation
	written
	inputs *value
	region string
	// excused holds values that are passed on as unknown because they are already reported.
	excused map[*value]bool
}

// checkInputs returns the inputs as the entry saw them, and whether they are free of errors.
func (e *evaluation) checkInputs(t *grammar.Type, target kit.Target, inputs *value, at written) (known property.Map, sound bool) {
	first := len(e.findings)
	c := inputCheck{evaluation: e, written: at, inputs: inputs, region: target.Region}
	if inputs.open() {
		c.inputs, c.partial = newValue(&object{}, at.name), true
	} else {
		known = c.convertObject(inputs.data.(*object), t.Inputs(), nil).AsMap()
	}
	if e.source.abandoned {
		return known, false
	}
	problems := t.Check(target, known)
	misspelt := map[string]bool{}
	for _, problem := range problems {
		if meant, found := strings.CutPrefix(problem.Hint, "did you mean "); found && problem.AtKey {
			misspelt[append(slices.Clone(problem.Path[:len(problem.Path)-1]), strings.TrimSuffix(meant, "?")).String()] = true
		}
	}
	for _, problem := range problems[:min(len(problems), finding.Most+1)] {
		if !misspelt[problem.Path.String()] && (!inputs.open() || len(problem.Path) == 0) {
			c.report(problem)
		}
	}
	return known, !c.partial && !finding.HasErrors(e.findings[first:])
}

var computed = property.New(property.Computed)

// convert gives a value as the component would receive it. It reports what only
// the YAML shows; a nil shape, under an unknown key, is left to the entry.
func (c *inputCheck) convert(v *value, shape *kit.Shape, path kit.Path) property.Value {
	if shape == nil {
		return computed
	}
	if c.source.abandoned {
		return property.Value{}
	}
	converted, ok := c.convertData(v, shape, path)
	if !ok {
		if c.excused == nil {
			c.excused = map[*value]bool{}
		}
		c.excused[v] = true
		return computed
	}
	if v.late && shape.Plain {
		converted = computed
	}
	return converted.WithSecret(v.secret)
}

func (c *inputCheck) convertData(v *value, shape *kit.Shape, path kit.Path) (property.Value, bool) {
	switch data := v.data.(type) {
	case nil:
		return property.Value{}, true
	case invalid:
		return computed, false
	case unknown:
		if !fits(data.shape, shape) {
			return computed, c.mismatch(v, shape, path, "use a value of that type")
		}
		if specimen, foreseen := v.specimen(); foreseen && shape.Kind == kit.KindText && !shape.Plain {
			return property.New(specimen), true
		}
		return computed, true
	case *resource:
		return computed, c.mismatch(v, shape, path, data.outputHint())
	case []*value:
		items := make([]property.Value, len(data))
		for i, item := range data {
			items[i] = c.convert(item, shape.Elem, append(path, i))
		}
		return property.New(property.NewArray(items)), true
	case *object:
		return c.convertObject(data, shape, path), true
	}
	return c.convertScalar(v, shape, path)
}

func (c *inputCheck) convertObject(data *object, shape *kit.Shape, path kit.Path) property.Value {
	fields := make(map[string]property.Value, len(data.entries))
	for _, entry := range data.entries {
		v, part, spelt := entry.value, shape.Elem, isTags(path)
		if field := shape.Field(entry.name); field != nil {
			part, spelt = field.Shape, field.Identifier
			c.checkSource(field, v, append(path, entry.name))
		}
		fields[entry.name] = c.convert(v, part, append(path, entry.name))
		if text, judgeable := v.knownSpelling(); spelt && judgeable && part != nil && part.Kind == kit.KindText && !part.Plain {
			fields[entry.name] = property.New(text).WithSecret(v.secret)
		}
	}
	return property.New(fields)
}

func isTags(path kit.Path) bool {
	return len(path) > 0 && strings.HasSuffix(strings.ToLower(fmt.Sprint(path[len(path)-1])), "tags")
}

// knownSpelling gives partly known text with a letter for each unknown part. A name or a
// tag that is wrong like that, by its characters or its length, is wrong whatever fills it.
func (v *value) knownSpelling() (text string, judgeable bool) {
	const shortestName = 3
	open, _ := v.data.(unknown)
	return strings.ReplaceAll(open.sketch, unknownMark, "x"), len(open.sketch)-strings.Count(open.sketch, unknownMark) >= shortestName
}

func (c *inputCheck) convertScalar(v *value, shape *kit.Shape, path kit.Path) (property.Value, bool) {
	kind, _ := v.kind()
	want := grammar.JSONType(shape.Kind)
	switch {
	case v.secret && kind != shape.Kind && shape.Kind != kit.KindText: // the entry words it without the value
	case shape.Kind == kit.KindText && kind != kit.KindText && (!v.literal || v.secret):
		c.input = path.String()
		v = c.spelled(v, decimal(v.data), c.use(path))
		c.input = ""
	case shape.Kind == kit.KindText && kind == kit.KindInteger:
		c.failInput(v.origin, path, ruleNumberAsText, grammar.Retype(v.node, want), path.String()+" must be text, but YAML reads "+v.typed()+" as a number")
		return computed, false
	case kind != shape.Kind && v.literal:
		return computed, c.mismatch(v, shape, path, grammar.Retype(v.node, want))
	case kind == kit.KindInteger && !v.secret && len(v.typed()) > 1 && v.typed()[0] == '0' && strings.TrimLeft(v.typed(), "0") != decimal(v.data) && !strings.ContainsAny(v.typed(), ".xob"):
		c.failInput(v.origin, path, kit.RuleInputValue.Name, "remove the leading zero", "YAML reads "+v.typed()+" as octal, which is "+decimal(v.data))
		return computed, false
	}
	converted, err := property.Any(v.data)
	return converted, err == nil
}

// fits reports whether a value of one shape can be right for another.
func fits(have, want *kit.Shape) bool {
	switch {
	case have == nil || want == nil:
		return true
	case want.Kind == kit.KindText:
		return isScalar(have.Kind)
	}
	return min(have.Kind, kit.KindMap) == min(want.Kind, kit.KindMap) && fits(have.Elem, want.Elem)
}

func (c *inputCheck) mismatch(v *value, shape *kit.Shape, path kit.Path, hint string) bool {
	at := v.origin
	if _, isResource := v.data.(*resource); isResource {
		at = c.use(path)
	}
	c.failInput(at, path, kit.RuleInputType.Name, hint, path.String()+" must be "+grammar.Noun(grammar.JSONType(shape.Kind))+", not "+v.String())
	return false
}

// checkSource holds another resource to what an input needs of it.
func (c *inputCheck) checkSource(field *kit.Field, v *value, path kit.Path) {
	output, _ := v.data.(unknown)
	// An id, such as vpcId, means something only in its own region.
	if output.of == nil || output.of.strayKeys || field.SourceNeeds == "" && !strings.HasSuffix(field.Name, "Id") {
		return
	}
	given := output.of.inputs.field(field.SourceNeeds)
	if output.of.typ.Inputs().Field(field.SourceNeeds) != nil && (given == nil || given.data == false) {
		name := grammar.Clip(output.of.key.Value)
		c.failInput(v.origin, path, kit.RuleConflictingInputs.Name, "set "+field.SourceNeeds+": true on "+name,
			path.String()+" names "+name+", which does not have "+field.SourceNeeds)
		c.relate(c.at(output.of.key), "defined here")
	} else if there := output.of.target.Region; there != "" && c.region != "" && there != c.region {
		c.failInput(v.origin, path, kit.RuleConflictingInputs.Name, "name a resource in "+c.region,
			path.String()+" names "+grammar.Clip(output.of.key.Value)+", which is in "+there+", not in "+c.region)
		c.relate(c.at(output.of.key), "defined here")
	}
}
