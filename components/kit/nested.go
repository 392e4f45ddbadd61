package kit

import (
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// Nested is Child for a component of a catalog, given its New function. List its entry in Definition.Components.
func Nested[A, R any](b *Builder, suffix string, create func(*pulumi.Context, string, A, ...pulumi.ResourceOption) (R, error),
	args A, opts ...pulumi.ResourceOption,
) R {
	child, err := create(b.Context, b.ChildName(suffix), args, b.Parent(), pulumi.Composite(opts...))
	if err != nil {
		panic(childError{fmt.Errorf("%s: %w", b.Name, err)})
	}
	return child
}

// Wraps is the option for a nested component that a blueprint may have declared directly, under the name
// that the outer one has now. Changing the type in the blueprint then keeps what is deployed.
func (b *Builder) Wraps() pulumi.ResourceOption {
	former := pulumi.Alias{Name: pulumi.String(b.Name), Parent: b.outer}
	if b.outer == nil {
		former.NoParent = pulumi.Bool(true)
	}
	return pulumi.Aliases([]pulumi.Alias{former})
}

// CheckNested runs the entry's checks from the CheckInputs of a component that contains it under this suffix,
// so that validate reports them at the outer inputs. Each of the entry's inputs is a Value that is passed on,
// a fixed Go value, or Unknown(). Those left out count as absent.
func (e *Entry) CheckNested(in Value, target Target, suffix string, inputs map[string]any) {
	nested := Value{problems: new([]Problem), origins: map[string]Path{}}
	given := map[string]property.Value{}
	for name, input := range inputs {
		switch input := input.(type) {
		case Value:
			given[name], nested.origins[name] = input.raw.WithSecret(input.secret), input.path
		case property.Value:
			given[name] = input
		default:
			given[name] = resource.FromResourcePropertyValue(resource.NewPropertyValue(input))
		}
	}
	shape := *e.Inputs()
	shape.Fields = slices.Clone(shape.Fields)
	for i := range shape.Fields {
		shape.Fields[i].Required = false // The outer component's defaults are not filled in yet.
	}
	nested.raw = property.New(given)
	nested.raw = conform(nested, &shape)
	if target.Name != "" {
		target.Name += "-" + suffix
	}
	if e.CheckInputs != nil {
		e.CheckInputs(nested, target)
	}

	earlier := *in.problems
	for _, problem := range *nested.problems {
		if problem.Rule == RuleGeneratedName.Name {
			problem.Hint += "; the ending -" + suffix + " is added for you, and counts"
		}
		if !slices.ContainsFunc(earlier, func(p Problem) bool { return !p.Warning && slices.Equal(p.Path, problem.Path) }) {
			*in.problems = append(*in.problems, problem)
		}
	}
}
