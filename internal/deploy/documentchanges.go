package deploy

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/secopslog/blueprint/internal/display"
	"github.com/secopslog/blueprint/internal/plan"
	"github.com/secopslog/blueprint/internal/resource"
)

// status is how far a change has come.
type status string

const (
	planned    status = "planned"
	unfinished status = "unfinished"
	failed     status = "failed"
	done       status = "done"
)

// jsonChange adds what only a deployment knows to a change as in plan's JSON.
type jsonChange struct {
	plan.Change
	Status      status           `json:"status"`
	OldURN      string           `json:"oldUrn,omitempty"`
	Retained    bool             `json:"retained,omitempty"`
	Options     []string         `json:"options,omitempty"`
	Differences []jsonDifference `json:"differences"`

	key changeKey
}

type jsonDifference struct {
	Path string `json:"path"`
	Old  any    `json:"old,omitempty"`
	New  any    `json:"new,omitempty"`
}

// changeKey is the same for a change and its steps.
type changeKey struct {
	resource.Instance
	read bool
}

func keyOf(change resource.Change, read bool) changeKey {
	if change.Old == nil {
		return changeKey{resource.Instance{URN: change.URN}, read}
	}
	return changeKey{change.Old.Instance(), read}
}

// listChanges is in an order that does not depend on the engine's timing. It is never nil.
func (r *Run) listChanges(changes []resource.Change, reached status) []jsonChange {
	tree, listed := resource.NewTree(r.Program.Catalog, changes), []jsonChange{}
	for i, change := range changes {
		if display.Differs(change) {
			listed = append(listed, r.describeChange(change, tree.Owner(&changes[i]).Name, reached))
		}
	}
	slices.SortFunc(listed, func(a, b jsonChange) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.URN, b.URN), cmp.Compare(a.Op, b.Op), cmp.Compare(a.key.ID, b.key.ID))
	})
	return listed
}

func (r *Run) describeChange(change resource.Change, owner string, reached status) jsonChange {
	described := jsonChange{
		Change: plan.Change{
			URN: change.URN, Type: change.Type, Name: change.Name, Op: change.Op, Reasons: orEmpty(change.Reasons), Location: r.location(), Owner: owner,
		},
		Status: reached, Retained: change.Retains(), Options: change.Options(), Differences: []jsonDifference{},
		key: keyOf(change, change.Op == resource.Drift || change.Op == resource.Forget),
	}
	if change.Renames() {
		described.OldURN = change.Old.URN
	}
	for _, d := range display.Differences(display.ValuesOf(change)) {
		described.Differences = append(described.Differences, jsonDifference{d.Path, valueOf(d.Old), valueOf(d.New)})
	}
	return described
}

// valueOf takes a value as the text shows it, which is JSON unless it is masked.
func valueOf(shown string) any {
	switch {
	case shown == "":
		return nil
	case json.Valid([]byte(shown)):
		return json.RawMessage(shown)
	}
	return shown
}

// withSteps says how far a run that stopped got with each previewed change, and adds those that it did not preview.
func (r *Run) withSteps(changes []jsonChange, steps []resource.Step) []jsonChange {
	index, finished := map[changeKey]int{}, map[changeKey]int{}
	for i, change := range changes {
		index[change.key] = i
	}
	for _, step := range steps {
		key := keyOf(step.Change, step.Action == resource.Read)
		i, previewed := index[key]
		switch {
		case !previewed && (key.read || !display.Differs(step.Change)):
			continue
		case !previewed:
			i, index[key] = len(changes), len(changes)
			changes = append(changes, r.describeChange(step.Change, cmp.Or(ownerAmong(changes, step.Parent), step.Name), planned))
		case !key.read:
			changes[i] = r.describeChange(step.Change, changes[i].Owner, changes[i].Status)
		}
		if step.Status == resource.Finished {
			finished[key]++
		}
		switch change := &changes[i]; {
		case step.Status == resource.Failed || change.Status == failed:
			change.Status = failed
		case step.Status == resource.Finished && (change.Op != resource.Replace || finished[key] > 1): // a create and a delete
			change.Status = done
		default:
			change.Status = unfinished
		}
	}
	return changes
}

// ownerAmong names the blueprint's resource that a component is, or is a part of.
func ownerAmong(changes []jsonChange, urn string) string {
	if i := slices.IndexFunc(changes, func(c jsonChange) bool { return c.URN == urn }); i >= 0 {
		return changes[i].Owner
	}
	return resource.NameOf(urn)
}
