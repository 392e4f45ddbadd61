package plan

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/guard"
)

// doubtUnknowns finds the losses that the sandbox misses, because it had to make a value up.
func (r *stackRun) doubtUnknowns() {
	current, former := textOf(r.head), textOf(r.base)
	for _, step := range r.Steps {
		entry := components.Catalog().Lookup(step.Type)
		if entry == nil || step.Old == nil || step.New == nil || !holdsData(entry) {
			continue
		}
		if r.losesRegion(step) {
			r.doubts[step.URN] = guard.Doubt{
				Rule: guard.RuleLosesData, Op: engine.Replace, Reasons: []string{"aws:region"},
				Why: "its region is now left to the shell, and any other would replace it",
			}
			continue
		}
		if !slices.ContainsFunc(entry.Types, func(t kit.ResourceType) bool { return t.Harm != nil }) {
			continue
		}
		var inputs []string
		before, after := r.ordersBefore[step.Old.URN], r.rehearsal.Orders[step.URN]
		for _, field := range entry.Inputs().Fields {
			if hidesChange(field.Shape, before.Get(field.Name), after.Get(field.Name), current.secretChanged(step.Name, field.Name, former)) {
				inputs = append(inputs, field.Name)
			}
		}
		if inputs != nil {
			r.doubts[step.URN] = guard.Doubt{
				Rule: guard.RuleHarmsData, Op: engine.Update, Reasons: inputs,
				Why: "data may be deleted or locked, by a value that is not known offline",
			}
		}
	}
}

func holdsData(entry *kit.Entry) bool {
	return slices.ContainsFunc(entry.Types, func(t kit.ResourceType) bool { return t.Holds != "" })
}

// losesRegion reports a resource whose region the base named and the change does not.
func (r *stackRun) losesRegion(step engine.Change) bool {
	return r.base != nil && slices.Contains(r.headChecked.NeedsRegion, step.Name) &&
		!slices.Contains(r.baseChecked.NeedsRegion, step.Old.Name)
}

// hidesChange reports a changed number, switch, choice or object that is not known on one side.
// Unlike text, these reach the children as a fixed value, which says nothing of the real one.
func hidesChange(shape *kit.Shape, before, after property.Value, newCiphertext bool) bool {
	switch {
	case after.IsNull(), after.IsBool() && !after.AsBool() && !after.Secret():
		return false
	case shape.Kind == kit.KindObject && after.IsMap() && !after.Secret() && !before.Secret():
		var fields property.Map
		if before.IsMap() {
			fields = before.AsMap()
		}
		return slices.ContainsFunc(shape.Fields, func(field kit.Field) bool {
			return hidesChange(field.Shape, fields.Get(field.Name), after.AsMap().Get(field.Name), newCiphertext)
		})
	case shape.Kind == kit.KindList, shape.Kind == kit.KindMap, shape.Kind == kit.KindText && shape.Enum == nil:
		return false
	}
	return before.Secret() != after.Secret() || after.Secret() && newCiphertext || !slices.Equal(standInsOf(before), standInsOf(after))
}
