package assist

import (
	"maps"
	"slices"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/schema"
)

// value is what a reference leads to, in the blueprint that gives it. That may be another than the reference's own.
type value struct {
	*eval.Value
	blueprint  *blueprint
	evaluation *eval.Evaluation
}

// follow evaluates the path of a reference in a stack.
func (a *Assistant) follow(b *blueprint, stack string, path kit.Path) value {
	e := b.evaluate(stack)
	v := value{e.Lookup(path[0].(string)), b, e}
	for _, step := range path[1:] {
		v = a.part(v, step)
	}
	return v
}

// part goes on in the other blueprint where a StackReference reads one of the repository's.
func (a *Assistant) part(v value, step any) value {
	name, _ := step.(string)
	if other, e := a.stackRead(v); other != nil && e.Outputs.Find(name) != nil {
		return value{e.Outputs.Find(name).Value, other, e}
	}
	return value{v.evaluation.Part(v.Value, step), v.blueprint, v.evaluation}
}

// stackReference returns the StackReference whose map of outputs the value is, or nil.
func (v value) stackReference() *eval.Resource {
	if output := v.output(); output.Of != nil && output.Of.Type.Class == schema.Reference && matches(output.Path, "outputs") {
		return output.Of
	}
	return nil
}

// stackRead returns the stack whose outputs a value is, if that is in the repository.
func (a *Assistant) stackRead(v value) (*blueprint, *eval.Evaluation) {
	if r := v.stackReference(); r != nil {
		if other, stack := a.referenced(v.evaluation, r); other != nil {
			return other, other.evaluate(stack)
		}
	}
	return nil, nil
}

// referenced returns the blueprint that a StackReference names, or nil, and the stack, or "".
func (a *Assistant) referenced(e *eval.Evaluation, r *eval.Resource) (*blueprint, string) {
	project, stack := e.ReferencedStack(r)
	if project == "" {
		return nil, ""
	}
	found := a.named(project)
	if len(found) == 0 {
		return nil, ""
	}
	return found[max(slices.IndexFunc(found, func(b *blueprint) bool { return b.Stack(stack) != nil }), 0)], stack
}

// steps lists the keys that a value is known to have, or 0 for a list.
func (a *Assistant) steps(v value) (steps []any) {
	var names []string
	switch data := v.Data.(type) {
	case *eval.Resource:
		if data.Type != nil {
			names = data.Type.Outputs().FieldNames()
		}
		if data.Type != nil && data.Type.Class == schema.Custom {
			names = append(slices.DeleteFunc(names, func(name string) bool { return name == "id" }), "id")
		}
	case *eval.Object:
		if !v.Secret {
			names = data.Names()
		}
	case []*eval.Value:
		return []any{0}
	case eval.Unknown:
		switch _, other := a.stackRead(v); {
		case other != nil:
			names = other.Outputs.Names()
		case data.Shape == nil:
		case data.Shape.Kind == kit.KindList:
			return []any{0}
		case data.Shape.Kind == kit.KindMap && data.Foreseen.IsMap() && !v.Secret:
			names = slices.Sorted(maps.Keys(data.Foreseen.AsMap().AsMap()))
		default:
			names = data.Shape.FieldNames()
		}
	}
	for _, name := range names {
		steps = append(steps, name)
	}
	return steps
}

func (v value) output() eval.Output {
	unknown, _ := v.Data.(eval.Unknown)
	return unknown.Output
}

func (v value) invalid() bool {
	_, invalid := v.Data.(eval.Invalid)
	return invalid
}

// shape is nil if not even the type is known.
func (v value) shape() *kit.Shape {
	if unknown, isUnknown := v.Data.(eval.Unknown); isUnknown {
		return unknown.Shape
	}
	if kind, known := v.Kind(); known {
		return &kit.Shape{Kind: kind}
	}
	return nil
}

// field describes the output that the value is or is a part of. It is nil for any other value.
func (v value) field() *kit.Field {
	output := v.output()
	if output.Of == nil || output.Of.Type.Class == schema.Reference {
		return nil
	}
	described := kit.Field{Shape: output.Of.Type.Outputs()}
	for _, step := range output.Path {
		name, _ := step.(string)
		if field := described.Field(name); field != nil {
			described = *field
		} else if described.Shape = described.Part(step); described.Shape == nil {
			return nil
		}
	}
	return &described
}
