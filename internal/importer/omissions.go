package importer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/resource"
)

// checkNeeded refuses a blueprint whose next up would fail halfway.
func (r *Run) checkNeeded() error {
	for _, needed := range r.found.Needed {
		if r.draft.Child(needed.Name) == nil {
			return refuse("the next deployment would fail, so nothing was imported: %s\n%s", needed.Why, r.adviseOn(needed.Input))
		}
	}
	return nil
}

// checkTags refuses a blueprint that lacks a tag. Backups, bills and access go by tags, and removing one needs no consent.
func (r *Run) checkTags(next []resource.Change) error {
	var lost []string
	for _, change := range next {
		if facts := r.Program.Catalog.ResourceType(change.Type); facts == nil || !facts.Taggable || change.Old == nil || change.New == nil {
			continue
		}
		if tags := change.Old.Outputs.Get("tags"); tags.IsMap() {
			for key := range tags.AsMap().AllStable {
				if kit.At(change.New.Inputs, "tags", key).IsNull() && kit.At(change.New.Inputs, "tagsAll", key).IsNull() {
					lost = append(lost, kit.Quote(key))
				}
			}
		}
	}
	if lost == nil {
		return nil
	}
	return refuse("the next deployment would remove tags that are not in the blueprint (%s), so nothing was imported\n%s\nTo remove a tag, delete it from the blueprint after the import.",
		report.Escape(r.hideSecrets(strings.Join(lost, ", "))), r.adviseOn("tags"))
}

// adviseOn says how to give an input the value that was read, and leave the other stacks as they are.
func (r *Run) adviseOn(input string) string {
	name := report.Escape(r.Name)
	if r.written == nil || r.realInputs().Get(input).IsNull() {
		return r.Entry.Name() + " has no input for this. Change it in AWS, and import it again."
	}
	own := slices.IndexFunc(r.found.Inputs, func(other kit.ImportedInput) bool { return r.configMapOf(other.Name) != "" })
	switch {
	case own >= 0 && load.Get(r.written.Node, "properties", input) == nil:
		return fmt.Sprintf("Add `%s: ${%s.%[1]s}` to the properties of %[3]s, and import it again. That gives this stack its value.",
			input, report.Escape(r.configMapOf(r.found.Inputs[own].Name)), name)
	case len(r.otherStacks()) > 0:
		return fmt.Sprintf("Give %s the %s shown above, through this stack's config, and import it again.", name, input)
	}
	return fmt.Sprintf("Give %s the %s shown above, and import it again.", name, input)
}
