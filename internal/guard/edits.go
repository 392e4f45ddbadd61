package guard

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/resource"
)

// Outage is a change that interrupts service.
type Outage struct {
	URN  string `json:"urn"`
	Type string `json:"type"`
	Name string `json:"name"`
	// Owner is the blueprint's resource that this one is, or is a child of.
	Owner string `json:"resource"`
	Why   string `json:"why"`
}

// outages leaves out the changes that cannot be made.
func (t tree) outages(conflicts []Conflict) (outages []Outage) {
	for i := range t.Changes {
		change := &t.Changes[i]
		facts := t.Catalog.ResourceType(change.Type)
		// To replace what holds data is a loss, which says more.
		edited := change.Op == resource.Update || change.Op == resource.Replace && t.holds(change) == ""
		if !edited || facts == nil || facts.Outage == nil || change.Old == nil || change.New == nil {
			continue
		}
		if why := facts.Outage(change.Old.Inputs, change.New.Inputs); why != "" &&
			!slices.ContainsFunc(conflicts, func(c Conflict) bool { return c.URN == change.URN }) {
			if quotesSecret(why, change.Old.Inputs, change.New.Inputs) {
				why = "a change to a secret value interrupts it"
			}
			outages = append(outages, Outage{change.URN, change.Type, change.Name, t.Owner(change).Name, why})
		}
	}
	slices.SortFunc(outages, func(a, b Outage) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.URN, b.URN)) })
	return outages
}

// impossibleEdits looks at unchanged resources too, since a provider may show no difference for an edit that it ignores.
func (g Guard) impossibleEdits(t tree) (conflicts []Conflict) {
	if g.Destroying || g.Refreshing { // They edit nothing, and are the ways out of a state that is wrong.
		return nil
	}
	for i := range t.Changes {
		change := &t.Changes[i]
		why, fix := g.refusal(change)
		if why == "" {
			continue
		}
		owner := t.Owner(change)
		if _, madeUp := g.PossibleLosses[owner.URN]; madeUp {
			continue
		}
		if quotesSecret(why+" "+fix, change.Old.Values(), change.New.Inputs) {
			why, fix = "AWS would refuse or ignore the change to a secret value", ""
		}
		conflicts = append(conflicts, Conflict{RuleImpossibleEdit, change.URN, owner.Name, change.Name + ": " + why, cmp.Or(fix, "undo the edit")})
	}
	slices.SortFunc(conflicts, func(a, b Conflict) int { return cmp.Compare(a.Message, b.Message) })
	return conflicts
}

// refusal says why AWS cannot make an edit in place, or "".
func (g Guard) refusal(change *resource.Change) (why, fix string) {
	facts := g.Catalog.ResourceType(change.Type)
	if change.Op != resource.Update && change.Op != resource.Same || facts == nil || facts.Refuses == nil || change.Old == nil || change.New == nil {
		return "", ""
	}
	inputs := change.New.Inputs
	if foreseen, found := g.Foreseen[change.URN]; found && inputs.HasComputed() {
		inputs = foreseen
	}
	return facts.Refuses(change.Old.Values(), inputs)
}

// Remains says what the deletions of a finished run left in AWS, in the order of the resources' names.
func Remains(catalog *kit.Catalog, changes []resource.Change) (lines []string) {
	for i := range changes {
		if left := leaves(catalog, &changes[i], true); left != "" {
			lines = append(lines, changes[i].Name+" is deleted; "+left+" remains.")
		}
	}
	slices.Sort(lines)
	return lines
}

func leaves(catalog *kit.Catalog, change *resource.Change, named bool) string {
	facts := catalog.ResourceType(change.Type)
	if facts == nil || facts.Leaves == nil || !change.Removes() || change.Retains() {
		return ""
	}
	what, name := facts.Leaves(change.Old.Inputs)
	if what != "" && name != "" && named && !quotesSecret(name, change.Old.Inputs) {
		return what + " (" + name + ")"
	}
	return what
}

// quotesSecret reports whether a type's words hold a secret string or number from the values that they were worked out from.
func quotesSecret(text string, sources ...property.Map) bool {
	var quotes func(v property.Value, secret bool) bool
	quotes = func(v property.Value, secret bool) (found bool) {
		switch secret = secret || v.Secret(); {
		case secret && v.IsString():
			return v.AsString() != "" && strings.Contains(text, v.AsString())
		case secret && v.IsNumber():
			return strings.Contains(text, strconv.FormatFloat(v.AsNumber(), 'f', -1, 64))
		}
		kit.MapElements(v, func(_ any, element property.Value) property.Value {
			found = found || quotes(element, secret)
			return element
		})
		return found
	}
	return slices.ContainsFunc(sources, func(values property.Map) bool { return quotes(property.New(values), false) })
}
