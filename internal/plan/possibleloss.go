package plan

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/guard"
	"github.com/secopslog/blueprint/internal/resource"
	"github.com/secopslog/blueprint/internal/schema"
)

// findPossibleLosses finds the losses that the engine's steps cannot show.
func (r *stackRun) findPossibleLosses() {
	for _, step := range r.Steps {
		typ := schema.For(r.catalog).Lookup(step.Type)
		if typ == nil || step.Old == nil || step.New == nil || !declares(typ, holdsData) {
			continue
		}
		if r.losesRegion(step) {
			r.possibleLosses[step.URN] = guard.PossibleLoss{
				Rule: guard.RuleLosesData, Op: resource.Replace, Reasons: []string{"aws:region"},
				Why: "its region is no longer set and would come from the environment; a different region would replace it",
			}
			continue
		}
		switch inputs := hiddenChanges(typ, r.inputsBefore[step.Old.URN], r.update.ComponentInputs[step.URN]); {
		case inputs == nil:
		case declares(typ, func(t kit.ResourceType) bool { return t.Harm != nil }):
			r.possibleLosses[step.URN] = guard.PossibleLoss{
				Rule: guard.RuleHarmsData, Op: resource.Update, Reasons: inputs,
				Why: "data may be deleted or locked, depending on a value that is not known offline",
			}
		case typ.IsComponent(): // the replacement of a custom resource shows in its step
			r.possibleLosses[step.URN] = guard.PossibleLoss{
				Rule: guard.RuleLosesData, Op: resource.Update, Reasons: inputs,
				Why: "a child resource that holds data may be replaced, depending on a value that is not known offline",
			}
		}
	}
}

func holdsData(t kit.ResourceType) bool { return t.Holds != "" }

// declares reports whether a type, or a component inside it, may create a matching resource.
func declares(typ *schema.Type, match func(kit.ResourceType) bool) bool {
	return slices.ContainsFunc(append(typ.Contents(), typ.Entry), func(entry *kit.Entry) bool { return slices.ContainsFunc(entry.Types, match) })
}

// losesRegion reports a resource whose region the base named and the change does not.
func (r *stackRun) losesRegion(step resource.Change) bool {
	return r.base != nil && slices.Contains(r.headChecked.NeedsRegion, step.Name) &&
		!slices.Contains(r.baseChecked.NeedsRegion, step.Old.Name)
}

func hiddenChanges(typ *schema.Type, before, after property.Map) (inputs []string) {
	for _, field := range typ.Inputs().Fields {
		if hidesChange(field.Shape, before.Get(field.Name), after.Get(field.Name)) {
			inputs = append(inputs, field.Name)
		}
	}
	return inputs
}

// madeUpInputs lists the inputs of a component that reach its children as arbitrary values.
func (r *stackRun) madeUpInputs(owner *resource.Change) []string {
	inputs := r.update.ComponentInputs[owner.URN]
	if inputs.Len() == 0 || owner.New == nil || owner.New.Custom {
		return nil
	}
	return hiddenChanges(schema.For(r.catalog).Lookup(owner.Type), property.Map{}, inputs)
}

// mayFollowMadeUp reports a component whose children may change only because a value was made up.
func (r *stackRun) mayFollowMadeUp(owner *resource.Change) bool {
	return owner.Old != nil && slices.ContainsFunc(r.madeUpInputs(owner), func(input string) bool {
		return !kit.Equal(r.inputsBefore[owner.Old.URN].Get(input), r.update.ComponentInputs[owner.URN].Get(input))
	})
}

// hidesChange reports a change from or to a placeholder where only a string could carry it to a component's
// children. They get an arbitrary number, boolean or object, and no rule can judge a placeholder for an enum.
func hidesChange(shape *kit.Shape, before, after property.Value) bool {
	leaf := shape
	for leaf.Elem != nil {
		leaf = leaf.Elem
	}
	switch {
	case after.IsNull(), leaf.Kind == kit.KindText && leaf.Enum == nil:
		return false
	case leaf.Shared != nil: // The required parts of a network and a grant are all strings.
		return false
	case before.IsString() && placeholdersOf(before) != nil, after.IsString() && placeholdersOf(after) != nil:
		return !kit.Equal(before, after)
	}
	hides := false
	kit.MapElements(after, func(key any, element property.Value) property.Value {
		part := shape.Elem
		if name, _ := key.(string); shape.Field(name) != nil {
			part = shape.Field(name).Shape
		}
		hides = hides || part != nil && hidesChange(part, kit.At(property.Map{}.Set("", before), "", key), element)
		return element
	})
	return hides
}
