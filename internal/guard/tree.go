package guard

import (
	"strings"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/engine"
)

// tree is a run's changes by parent.
type tree struct {
	changes []engine.Change
	byURN   map[string]*engine.Change // under the old URN too
	// families lists each owner's children, by the owner's URN.
	families map[string][]*engine.Change
}

func newTree(changes []engine.Change) *tree {
	t := &tree{changes: changes, byURN: make(map[string]*engine.Change, len(changes)), families: map[string][]*engine.Change{}}
	for i := range changes {
		change := &changes[i]
		if t.byURN[change.URN] == nil || change.New != nil {
			t.byURN[change.URN] = change
		}
		if change.Old != nil && change.Old.URN != change.URN && change.Old.URN != "" {
			t.byURN[change.Old.URN] = change
		}
	}
	for i := range changes {
		if owner := t.owner(&changes[i]); owner.URN != changes[i].URN {
			t.families[owner.URN] = append(t.families[owner.URN], &changes[i])
		}
	}
	return t
}

// Owners gives, for each change, the change of the blueprint's resource that it belongs to.
func Owners(catalog *kit.Catalog, changes []engine.Change) []*engine.Change {
	t := newTree(changes)
	owners := make([]*engine.Change, len(changes))
	for i := range changes {
		owners[i] = t.owner(&changes[i])
	}
	return owners
}

// owner is the nearest catalog resource at or above a change, or else the change itself.
func (t *tree) owner(change *engine.Change) *engine.Change {
	if isBuiltIn(change.Type) {
		return change
	}
	// The bound ends a cycle of parents in a damaged export.
	for ancestor, steps := change, 0; ancestor != nil && steps < len(t.changes); ancestor, steps = t.byURN[ancestor.Parent], steps+1 {
		if isCatalogType(ancestor.Type) {
			return t.byURN[ancestor.URN]
		}
	}
	return change
}

func isCatalogType(token string) bool { return strings.HasPrefix(token, kit.PackageName+":") }

// isBuiltIn reports a stack, a provider or a stack reference.
func isBuiltIn(token string) bool { return strings.HasPrefix(token, "pulumi:") }
