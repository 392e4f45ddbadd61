package importer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/guard"
	"github.com/secopslog/blueprint/internal/report"
	model "github.com/secopslog/blueprint/internal/resource"
)

// adopt previews the next up on the state as the import would leave it, and shows the outcome.
func (r *Run) adopt(ctx context.Context) (*engine.Adoption, error) {
	children, err := r.chooseChildren()
	if err != nil {
		return nil, err
	}
	var released []string
	for _, raw := range r.released {
		if slices.ContainsFunc(r.draft.Changes, func(c model.Change) bool { return c.Old != nil && c.Old.URN == raw.URN && c.Op != model.Delete }) {
			return nil, refuse("the blueprint still manages %s as %s\nRemove that resource from the blueprint, and import before you deploy.",
				report.Escape(raw.ID), report.Escape(raw.Name))
		}
		released = append(released, raw.URN)
	}
	adoption, err := r.draft.Adopt(ctx, children, released, r.options)
	if err != nil {
		return nil, r.explain(adoption.Result, err)
	}
	tree := model.NewTree(r.Program.Catalog, adoption.Changes)
	component := tree.Owner(tree.Find(r.draft.Child(r.found.Children[0].Name).URN))
	next := []model.Change{*component}
	for _, part := range tree.Parts(component) {
		if part.Removes() {
			r.showDifferences()
			return nil, refuse("the next deployment would replace %s (%s), so nothing was imported\nEdit %s in the blueprint to match the existing resource, or import under another name.",
				report.Escape(part.Old.ID), report.Escape(strings.Join(part.Reasons, ", ")+" would change"), report.Escape(r.Name))
		}
		next = append(next, *part)
	}
	if err := cmp.Or(r.checkNeeded(), r.checkTags(next)); err != nil {
		r.showDifferences()
		return nil, err
	}
	verdict := guard.Guard{Catalog: r.Program.Catalog}.Review(adoption.Changes)
	verdict.Losses = slices.DeleteFunc(verdict.Losses, func(loss guard.Loss) bool { return loss.Owner != r.Name })
	for _, lost := range r.found.Unexpressed {
		if r.draft.Child(lost.Child) != nil && lossOf(verdict, lost.Child) == nil {
			return nil, refuse("%s has no input for this setting, and the next deployment would remove it without asking, so nothing was imported:\n  %s\n"+
				"Remove it in AWS first, or ask the platform team to detect it in the Overwrites function of the resource type of %s.",
				r.Entry.Name(), report.Escape(r.hideSecrets(lost.What)), report.Escape(lost.Child))
		}
	}
	r.showOutcome(next, verdict)
	return adoption, nil
}

func lossOf(verdict guard.Verdict, child string) *guard.Loss {
	if i := slices.IndexFunc(verdict.Losses, func(loss guard.Loss) bool { return loss.Name == child }); i >= 0 {
		return &verdict.Losses[i]
	}
	return nil
}

// chooseChildren leaves out each setting that holds more than the blueprint says. To the next up it is
// then a create over a setting that exists, for which the guard wants consent.
func (r *Run) chooseChildren() (map[string]*kit.Existing, error) {
	chosen, differing := map[string]*kit.Existing{}, r.differing()
	differs := func(input string) bool { // What an inner component is given cannot be seen from here.
		return slices.Contains(differing, input) || r.Entry.Inputs().Field(input) == nil
	}
	for i, child := range r.found.Children {
		made, facts := r.draft.Child(child.Name), r.Program.Catalog.ResourceType(child.Type)
		switch {
		case made == nil && i == 0, made != nil && made.Type != child.Type:
			return nil, fmt.Errorf("the Import of %s adopts a %s as %s, but it builds no such child", r.Entry.Name(), child.Type, kit.Quote(child.Name))
		case slices.ContainsFunc(r.found.Unexpressed, func(lost kit.Unexpressed) bool { return lost.Child == child.Name }):
		case made == nil:
			r.found.Unexpressed = append(r.found.Unexpressed, kit.Unexpressed{What: "its " + kit.LastPart(child.Type) + ", which the blueprint does not declare"})
		case facts == nil || facts.Overwrites == nil || !slices.ContainsFunc(child.ExpressedBy, differs):
			chosen[child.Name] = child.Existing
		}
	}
	return chosen, nil
}

// differing lists the inputs in which the blueprint says something else than what was read.
func (r *Run) differing() (names []string) {
	real := r.realInputs()
	for _, field := range r.Entry.Inputs().Fields {
		orDefault := func(v property.Value) property.Value {
			if v.IsNull() {
				return resource.FromResourcePropertyValue(resource.NewPropertyValue(field.Default))
			}
			return v
		}
		if !kit.Equal(orDefault(real.Get(field.Name)), orDefault(r.draft.Inputs.Get(field.Name))) {
			names = append(names, field.Name)
		}
	}
	return names
}

func (r *Run) realInputs() (inputs property.Map) {
	for _, input := range r.found.Inputs {
		inputs = inputs.Set(input.Name, input.Value)
	}
	return inputs
}
