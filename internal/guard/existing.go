package guard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/urn"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/resource"
)

// RuleOverwritesSetting is judged on what the engine read from AWS, or what an import recorded.
var RuleOverwritesSetting = kit.Rule{
	Name: "overwrites-setting",
	Why:  "A bucket or key has only one policy, and one of each setting. Creating one overwrites the one that already exists in AWS.",
	Fix:  "Add the settings that you want to keep to the component's inputs, or pass --allow-harm NAME.",
}

// judgeWrite judges a create, an update, or the create in a replacement.
func (t tree) judgeWrite(change *resource.Change) (rule kit.Rule, why string) {
	if why = t.harm(change); change.Op == resource.Update {
		why = join(why, t.unprotects(change))
	}
	if lost := t.overwrites(change); lost != "" {
		return RuleOverwritesSetting, join(lost, why)
	}
	return RuleHarmsData, why
}

// putThereByHand reports a setting that came into a component by `pulumi import` or an edit of the state. Those
// record no dependencies, and a setting that the component has deployed depends on what it is for.
func (t tree) putThereByHand(setting *resource.Change) bool {
	return !t.isRaw(setting) && len(setting.Old.Dependencies) == 0 && (setting.New == nil || len(setting.New.Dependencies) > 0)
}

func (t tree) overwrites(change *resource.Change) string {
	facts, found := t.Catalog.ResourceType(change.Type), change.Found
	if facts == nil || facts.Overwrites == nil {
		return ""
	}
	if change.Op == resource.Update && change.Old != nil && change.New != nil && t.putThereByHand(change) {
		found = &resource.Found{ID: change.Old.ID, Outputs: change.Old.Outputs}
	}
	switch {
	case found == nil:
		return ""
	case change.Op == resource.Replace && change.Old != nil && change.Old.ID == found.ID: // it is the one being replaced
		return ""
	case found.Unreadable != "":
		return fmt.Sprintf("it may overwrite the existing setting of %s in AWS, which could not be read: %s", found.ID, oneLine(found.Unreadable))
	}
	switch lost := facts.Overwrites(found.Outputs, change.New.Inputs); {
	case lost == "":
		return ""
	case quotesSecret(lost, found.Outputs, change.New.Inputs):
		return "it overwrites the existing setting of " + found.ID + " in AWS"
	default:
		return "it overwrites the existing setting of " + found.ID + " in AWS: " + lost
	}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// takenNames finds what would be created under a name that something outside the stack has.
func (t tree) takenNames() (conflicts []Conflict) {
	for i := range t.Changes {
		change := &t.Changes[i]
		facts := t.Catalog.ResourceType(change.Type)
		if change.Found == nil || facts == nil || !facts.ReadBeforeCreate {
			continue
		}
		id := change.Found.ID
		conflict := Conflict{
			RuleNameInUse, change.URN, t.Owner(change).Name,
			fmt.Sprintf("%s would be created as %s, which already exists in AWS", change.Name, id), t.importOrRename(change, id),
		}
		if cause := change.Found.Unreadable; cause != "" {
			conflict.Message = fmt.Sprintf("%s would be created as %s, but AWS could not confirm that the name is available: %s", change.Name, id, oneLine(cause))
			conflict.Fix = "if another account or region has the name, choose another; otherwise check that these credentials may read it"
		}
		conflicts = append(conflicts, conflict)
	}
	return conflicts
}

// importOrRename is the fix for a create that meets something which no component of the stack has.
func (t tree) importOrRename(change *resource.Change, id string) string {
	owner := t.Owner(change)
	entry := t.Catalog.Lookup(owner.Type)
	if entry == nil || entry.Import == nil || change.Op != resource.Create {
		return "give it another name"
	}
	command := shellquote.Join("blueprint", "import", entry.Name(), owner.Name, id, "--stack", string(urn.URN(owner.URN).Stack()))
	return "to manage the one that exists, run `" + command + "`; otherwise give it another name"
}

// isRaw reports a cloud resource that is no part of a component of the catalog.
func (t tree) isRaw(change *resource.Change) bool {
	return change.IsCloudResource() && t.Catalog.PackageOf(t.Owner(change).Type) == nil
}

// rawSubject finds the resource that a deleted setting was for, if that outlives the run and no component made the setting.
func (t tree) rawSubject(setting *resource.Change) *resource.Change {
	facts := t.Catalog.ResourceType(setting.Type)
	if facts == nil || facts.SettingOf == nil || setting.Op != resource.Delete || setting.Retains() ||
		!t.isRaw(setting) && !t.putThereByHand(setting) {
		return nil
	}
	if leader := t.Find(setting.Old.DeletedWith); leader != nil && leader.Op == resource.Delete {
		return nil // Pulumi only forgets it.
	}
	id, types := kit.Text(setting.Old.Inputs, facts.SettingOf.Input), []string{facts.SettingOf.Type}
	if subject := t.Catalog.ResourceType(facts.SettingOf.Type); subject != nil {
		types = append(types, subject.Equivalents...)
	}
	for i := range t.Changes {
		if other := &t.Changes[i]; id != "" && other.Old != nil && other.Old.ID == id && slices.Contains(types, other.Type) && survives(other) {
			return other
		}
	}
	return nil
}

// wipedSettings finds the raw settings whose deletion would take with it what a component has set.
// Pulumi deletes last, and the state would go on listing the component's.
func (t tree) wipedSettings() (conflicts []Conflict) {
	for i := range t.Changes {
		raw := &t.Changes[i]
		subject := t.rawSubject(raw)
		if subject == nil {
			continue
		}
		for _, own := range t.Parts(t.Owner(subject)) {
			if own.Type == raw.Type && own.New != nil {
				conflicts = append(conflicts, Conflict{
					RuleNameInUse, raw.URN, t.Owner(own).Name,
					fmt.Sprintf("deleting %s would also remove %s, which is the same setting of %s", raw.Name, own.Name, subject.Old.ID),
					"remove it from the state, which leaves it in AWS: " + shellquote.Join("pulumi", "state", "delete", raw.URN),
				})
				break
			}
		}
	}
	return conflicts
}
