package guard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/secopslog/blueprint/internal/resource"
)

// DeletedFirst names, by id, the resources that are deleted before their replacements are created.
func DeletedFirst(changes []resource.Change) map[string]string {
	names := map[string]string{}
	for _, change := range changes {
		if change.Op == resource.Replace && change.DeleteFirst && change.Removes() && !change.Retains() {
			names[change.Old.ID] = change.Name
		}
	}
	return names
}

// stillOccupied refuses to delete a resource first while another is in it. Pulumi deletes ahead of it only what
// its new id would replace. An update, any other replacement and a deletion all come too late.
func (g Guard) stillOccupied(t tree, known []Conflict) []Conflict {
	deleted := DeletedFirst(slices.DeleteFunc(slices.Clone(t.Changes), func(c resource.Change) bool {
		_, madeUp := g.PossibleLosses[t.Owner(&c).URN]
		return madeUp
	}))
	var first *resource.Change
	var places, occupants []string
	for i := range t.Changes {
		change := &t.Changes[i]
		facts := t.Catalog.ResourceType(change.Type)
		if facts == nil || facts.Occupies == nil || change.Old == nil || change.Op == resource.Drift || change.Op == resource.Create ||
			slices.ContainsFunc(t.Changes, func(c resource.Change) bool {
				return c.Op == resource.Forget && c.Old.Instance() == change.Old.Instance()
			}) {
			continue
		}
		for _, id := range facts.Occupies(change.Old.Inputs) {
			if !id.IsString() {
				continue
			}
			place := g.DeletedEarlier[id.AsString()]
			if place == "" && (!change.DeleteFirst || change.Retains()) {
				place = deleted[id.AsString()]
			}
			if place == "" {
				continue
			}
			if slices.ContainsFunc(known, func(c Conflict) bool { return c.URN == change.URN && c.Rule == RuleImpossibleEdit }) {
				return nil // The edit is refused already, with advice that fits better.
			}
			places, occupants = append(places, place), append(occupants, change.Name)
			if first == nil || change.Name < first.Name {
				first = change
			}
		}
	}
	if first == nil {
		return nil
	}
	list := func(names []string) string {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ", ")
	}
	return []Conflict{{
		Rule: RuleImpossibleEdit, URN: first.URN, Owner: t.Owner(first).Name,
		Message: fmt.Sprintf("%s would be deleted while in use by %s, which AWS refuses", list(places), list(occupants)),
		Fix: "undo the edit. Then add a second network under another name, move everything to it, and remove the first; " +
			"or remove everything from the network in one deployment, and make the edit in the next",
	}}
}
