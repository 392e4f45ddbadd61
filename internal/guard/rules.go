package guard

import (
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/resource"
)

// The guard's rules.
var (
	RuleLosesData = kit.Rule{
		Name: "loses-data",
		Why:  "Deleting or replacing a resource such as a bucket, key or network permanently loses its data or address.",
		Fix:  "Undo the edit, add aliases if it is a rename, or pass --allow-destroy NAME.",
	}
	RuleRemovesProtection = kit.Rule{
		Name: "removes-protection",
		Why:  "Some child resources are a protective setting, such as a bucket's versioning. Deleting or replacing one turns the setting off, while the resource that it protects still exists.",
		Fix:  "Undo the edit, or pass --allow-destroy NAME.",
	}
	RuleHarmsData = kit.Rule{
		Name: "harms-data",
		Why:  "Some edits delete data in place, such as a shorter expiration, or cannot be undone, such as Object Lock in COMPLIANCE mode.",
		Fix:  "Undo the edit, or pass --allow-harm NAME.",
	}
	RuleForgetsData = kit.Rule{
		Name: "forgets-data",
		Why:  "With the wrong account's credentials, every resource looks deleted. A refresh would remove them from the state, and the next deployment would create them again, empty.",
		Fix:  "Check the credentials and the region. If the resource is really gone, pass --allow-destroy NAME.",
	}
	RuleNameInUse = kit.Rule{
		Name: "name-in-use",
		Why:  "Pulumi creates before it deletes. If both resources have the same name in AWS, the create fails, or the delete then removes the new resource.",
		Fix:  "Add aliases if it is a rename, or import what already exists. Otherwise use another name, or free the name in an earlier deployment.",
	}
	RuleImpossibleEdit = kit.Rule{
		Name: "impossible-edit",
		Why:  "The provider plans some edits that AWS then refuses or ignores, such as a lower database version or another type for a table's key.",
		Fix:  "Undo the edit. To get the new value, make a new resource and move the data to it.",
	}
)

// Rules documents the guard's rules.
func Rules() []kit.Rule {
	return []kit.Rule{RuleLosesData, RuleRemovesProtection, RuleHarmsData, RuleOverwritesSetting, RuleForgetsData, RuleBreaksReaders, RuleChangesAccount, RuleNameInUse, RuleImpossibleEdit}
}

// judge says what a change loses, or "". Renamed is set when its owner seems to live on under another name.
func (t tree) judge(change *resource.Change, renamed bool) (rule kit.Rule, why string) {
	held := t.holds(change)
	switch change.Op {
	case resource.Forget:
		if held != "" && !change.Old.OldCopy {
			return RuleForgetsData, "it was not found in AWS, and the next deployment would create a new one without " + held
		}
	case resource.Delete, resource.Replace:
		return t.judgeRemoval(change, held, renamed)
	case resource.Create, resource.Import, resource.Update:
		return t.judgeWrite(change)
	default:
	}
	return rule, ""
}

func (t tree) judgeRemoval(change *resource.Change, held string, renamed bool) (rule kit.Rule, why string) {
	facts := t.Catalog.ResourceType(change.Type)
	switch retained := change.Retains(); {
	case retained && held != "" && (change.Op == resource.Replace || renamed):
		return RuleLosesData, "the old one is retained, but the stack would use a new one without " + held
	case held != "" && !retained && change.Old.OldCopy:
		return RuleLosesData, held + " would be lost, from the copy " + change.Old.ID + " left over from an unfinished replacement"
	case held != "" && !retained:
		return RuleLosesData, held + " would be lost"
	case !retained && change.Old != nil && facts.DeletionProtected(change.Old.Values()) && !t.unfinished(change):
		return RuleLosesData, "it has deletion protection, which would be turned off"
	// Even a replacement ends with a delete, which wipes the setting that was just written.
	case facts != nil && facts.Protects != "" && !retained && change.Old != nil && t.lastingSubjects(change, change.Old) != nil:
		return RuleRemovesProtection, facts.Protects + " would be switched off"
	case change.Op == resource.Replace:
		return t.judgeWrite(change)
	}
	if subject := t.rawSubject(change); subject != nil {
		return RuleRemovesProtection, "the setting would be removed from " + subject.Old.ID + ", which is not being deleted"
	}
	if facts.ReadsSettingBeforeDelete() && !change.Retains() && change.Old != nil && t.lastingSubjects(change, change.Old) != nil {
		return RuleHarmsData, facts.Harm(change.Old.Outputs, property.Map{})
	}
	return rule, ""
}

// holds says what is lost with the resource as it was. Of a type that the catalog does
// not know, the worst is assumed.
func (t tree) holds(change *resource.Change) string {
	old := change.Old
	if old == nil || !old.Custom || resource.IsBuiltIn(change.Type) {
		return ""
	}
	facts := t.Catalog.ResourceType(change.Type)
	switch {
	case facts == nil:
		return "any data in this " + change.Type
	case facts.HoldsWhen != nil && !facts.HoldsWhen(old.Inputs):
		return ""
	case t.unfinished(change) && !hasChosenName(facts, old): // nobody was ever told its id
		return ""
	}
	return facts.Holds
}

// unfinished reports a child that a run made before it failed or was interrupted.
func (t tree) unfinished(change *resource.Change) bool {
	parent := t.Parent(change)
	return change.Old != nil && parent != nil && parent.Old != nil && parent.Old.LeftUnfinished(change.Old)
}

// intendedFromTheStart reports a setting that the run which made its subject did not get to, and that does no more harm now.
func (t tree) intendedFromTheStart(setting, subject *resource.Change) bool {
	parent := t.Parent(subject)
	if setting.Op == resource.Update || subject.Old == nil || parent == nil || parent.Old == nil {
		return false
	}
	intended, found := parent.Old.Unapplied(subject.Old, setting.Type)
	return found && t.Catalog.ResourceType(setting.Type).Harm(intended, setting.New.Inputs) == ""
}

func hasChosenName(facts *kit.ResourceType, r *resource.Resource) bool {
	if facts.AutoName == nil {
		return r.InputWith(r.ID) != ""
	}
	digits, generated := strings.CutPrefix(kit.Text(r.Inputs, facts.AutoName.Property), facts.AutoName.Name(r.Name, ""))
	return !generated || len(digits) != 7 || strings.Trim(digits, "0123456789abcdef") != ""
}

// harm judges an edit of something that exists. What is new has no data to harm.
func (t tree) harm(change *resource.Change) string {
	facts := t.Catalog.ResourceType(change.Type)
	if facts == nil || facts.Harm == nil || change.New == nil {
		return ""
	}
	var old property.Map
	if change.Old != nil && change.Op != resource.Create {
		old = change.Old.Inputs
	} else if change.Found != nil {
		old = change.Found.Outputs
	}
	if facts.Holds == "" {
		subjects := slices.DeleteFunc(t.lastingSubjects(change, change.New), func(subject *resource.Change) bool {
			return t.unfinished(subject) || t.intendedFromTheStart(change, subject)
		})
		if len(subjects) == 0 {
			return ""
		}
		if change.Op == resource.Replace && change.Old != nil && change.New.RefersTo(subjects[0].Old) && !change.Old.RefersTo(subjects[0].Old) {
			old = property.Map{} // those were the settings of another
		}
	} else if change.Op == resource.Create || change.Op == resource.Replace {
		return ""
	}
	why := facts.Harm(old, change.New.Inputs)
	for key, value := range change.New.Inputs.All {
		// The component's words may be worked out from the value.
		if why != "" && value.HasSecrets() && !value.Equals(old.Get(key)) {
			return "data may be permanently deleted or locked, depending on a secret value"
		}
	}
	return why
}

// unprotects judges an update that turns deletion protection off, or may.
func (t tree) unprotects(change *resource.Change) string {
	facts := t.Catalog.ResourceType(change.Type)
	if change.Old == nil || change.New == nil || !facts.DeletionProtected(change.Old.Values()) || facts.DeletionProtected(change.New.Inputs) {
		return ""
	}
	return "without deletion protection, AWS no longer refuses to delete it"
}

func join(reasons ...string) string {
	return strings.Join(slices.DeleteFunc(reasons, func(reason string) bool { return reason == "" }), "; ")
}

// lastingSubjects finds the resources that a setting applies to, and that exist both before the run and after it.
func (t tree) lastingSubjects(change *resource.Change, setting *resource.Resource) (lasting []*resource.Change) {
	subjects := t.subjects(change, setting)
	for _, subject := range subjects {
		// A resource with two changes, such as a drift and a replacement, must outlive both.
		if survives(subject) && !slices.ContainsFunc(subjects, func(other *resource.Change) bool {
			return subject.Old != nil && other.Old != nil && other.Old.Instance() == subject.Old.Instance() && !survives(other)
		}) {
			lasting = append(lasting, subject)
		}
	}
	return lasting
}

// subjects are the parts of a component that hold data: those whose id is among the setting's inputs,
// or else those that it depends on, or else all of them.
func (t tree) subjects(change *resource.Change, setting *resource.Resource) []*resource.Change {
	var holders, named, needed []*resource.Change
	for _, part := range t.Parts(t.Owner(change)) {
		if facts := t.Catalog.ResourceType(part.Type); facts == nil || facts.Holds == "" {
			continue
		}
		holders = append(holders, part)
		if setting.RefersTo(part.Old) || setting.RefersTo(part.New) {
			named = append(named, part)
		}
		if slices.ContainsFunc(setting.Dependencies, func(urn string) bool { return t.Find(urn) == t.Find(part.URN) }) {
			needed = append(needed, part)
		}
	}
	if named != nil {
		return named
	} else if needed != nil {
		return needed
	}
	return holders
}

func survives(change *resource.Change) bool {
	switch change.Op {
	case resource.Create, resource.Forget, resource.Replace:
		return false
	case resource.Delete:
		return change.Old.RetainOnDelete && !change.Old.OldCopy
	default:
		return true
	}
}
