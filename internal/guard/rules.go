package guard

import (
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/engine"
)

// The guard's rules.
var (
	RuleLosesData = kit.Rule{
		Name: "loses-data",
		Why:  "Deleting or replacing a bucket, key, network or the like loses its data or address for good.",
		Fix:  "Undo the edit, add aliases if it is a rename, or pass --allow-destroy NAME.",
	}
	RuleRemovesProtection = kit.Rule{
		Name: "removes-protection",
		Why:  "Deleting or replacing a protecting child switches its setting off on a resource that stays.",
		Fix:  "Undo the edit, or pass --allow-destroy NAME.",
	}
	RuleHarmsData = kit.Rule{
		Name: "harms-data",
		Why:  "Some edits delete data in place, such as a shorter expiry, or cannot be undone, such as compliance-mode object lock.",
		Fix:  "Undo the edit, or pass --allow-destroy NAME.",
	}
	RuleForgetsData = kit.Rule{
		Name: "forgets-data",
		Why:  "With another account's credentials everything looks deleted, and the next up would build it all again.",
		Fix:  "Check the credentials and the region. If the resource is really gone, pass --allow-destroy NAME.",
	}
)

// Rules documents the guard's rules.
func Rules() []kit.Rule {
	return []kit.Rule{RuleLosesData, RuleRemovesProtection, RuleHarmsData, RuleForgetsData}
}

// judge says what a change loses, or "". Renamed is set when its owner seems to live on under another name.
func (t *tree) judge(change *engine.Change, renamed bool) (rule kit.Rule, why string) {
	held := holds(change)
	switch change.Op {
	case engine.Forget:
		if held != "" {
			return RuleForgetsData, "it was not found, and the next up would build another without " + held
		}
	case engine.Delete, engine.Replace:
		return t.judgeRemoval(change, held, renamed)
	case engine.Create, engine.Import, engine.Update:
		return RuleHarmsData, t.harm(change)
	default:
	}
	return rule, ""
}

func (t *tree) judgeRemoval(change *engine.Change, held string, renamed bool) (rule kit.Rule, why string) {
	retained := change.Old != nil && change.Old.RetainOnDelete
	facts := components.Catalog().ResourceType(change.Type)
	switch {
	case retained && held != "" && (change.Op == engine.Replace || renamed):
		return RuleLosesData, "the old one is retained, but the stack goes on without " + held
	case held != "" && !retained:
		return RuleLosesData, held + " would be lost"
	// Even a replacement ends with a delete, which wipes the setting that was just written.
	case facts != nil && facts.Protects != "" && !retained && t.subjectStays(change):
		return RuleRemovesProtection, facts.Protects + " would be switched off"
	case change.Op == engine.Replace:
		return RuleHarmsData, t.harm(change)
	}
	return rule, ""
}

// holds says what is lost with the resource as it was. Of a type that the catalog does
// not know, the worst is assumed.
func holds(change *engine.Change) string {
	old := change.Old
	if old == nil || !old.Custom || isBuiltIn(change.Type) {
		return ""
	}
	facts := components.Catalog().ResourceType(change.Type)
	switch {
	case facts == nil:
		return "whatever this " + change.Type + " holds"
	case facts.HoldsWhen != nil && !facts.HoldsWhen(old.Inputs):
		return ""
	}
	return facts.Holds
}

// harm judges an edit of something that exists. What is new has no data to harm.
func (t *tree) harm(change *engine.Change) string {
	facts := components.Catalog().ResourceType(change.Type)
	if facts == nil || facts.Harm == nil || change.New == nil {
		return ""
	}
	var old property.Map
	if change.Old != nil {
		old = change.Old.Inputs
	}
	if facts.Holds != "" && change.Op == engine.Create || facts.Holds == "" && !t.subjectStays(change) {
		return ""
	}
	why := facts.Harm(old, change.New.Inputs)
	for key, value := range change.New.Inputs.All {
		// The component's words may be worked out from the value.
		if why != "" && value.HasSecrets() && !value.Equals(old.Get(key)) {
			return "data may be deleted or locked for good, by a value that is secret"
		}
	}
	return why
}

// subjectStays reports whether the resource that a setting applies to exists before the run and after
// it. That is the sibling whose id is among the setting's inputs, or else any that holds something.
func (t *tree) subjectStays(setting *engine.Change) bool {
	stays, named := map[string]bool{}, ""
	for _, sibling := range t.families[t.owner(setting).URN] {
		if facts := components.Catalog().ResourceType(sibling.Type); facts == nil || facts.Holds == "" {
			continue
		}
		// A resource with two changes, such as a drift and a replacement, stays only if it outlives both.
		earlier, listed := stays[sibling.URN]
		stays[sibling.URN] = t.survives(sibling) && (earlier || !listed)
		if refersTo(setting.Old, sibling.Old) {
			named = sibling.URN
		}
	}
	if named != "" {
		return stays[named]
	}
	return slices.Contains(slices.Collect(maps.Values(stays)), true)
}

func (t *tree) survives(change *engine.Change) bool {
	switch change.Op {
	case engine.Create, engine.Forget, engine.Replace:
		return false
	case engine.Delete: // A retained one lives on, and an old copy leaves its successor.
		return change.Old.RetainOnDelete || t.byURN[change.URN].New != nil
	default:
		return true
	}
}

func refersTo(setting, subject *engine.Resource) bool {
	if setting == nil || subject == nil || subject.ID == "" {
		return false
	}
	for _, input := range setting.Inputs.All {
		if input.IsString() && input.AsString() == subject.ID {
			return true
		}
	}
	return false
}
