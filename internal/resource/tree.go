package resource

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/secopslog/blueprint/components/kit"
)

// Lineage yields a node and then its ancestors, until parent gives the zero value. It stops at a
// cycle of parents, which a damaged export can hold.
func Lineage[N comparable](node N, parent func(N) N) iter.Seq[N] {
	return func(yield func(N) bool) {
		var none N
		for seen := make([]N, 0, 8); node != none && !slices.Contains(seen, node) && yield(node); node = parent(node) {
			seen = append(seen, node)
		}
	}
}

// Tree is a run's changes by parent and by name.
type Tree struct {
	Catalog *kit.Catalog
	Changes []Change

	byURN    map[string]*Change // under the old URN too
	children map[string][]*Change
	// owners and parts give the URNs of the blueprint's resources, and of their children, by name.
	owners, parts map[string][]string
}

// NewTree indexes changes. The changes that its methods return point into the slice.
func NewTree(catalog *kit.Catalog, changes []Change) *Tree {
	t := &Tree{Catalog: catalog, Changes: changes, byURN: make(map[string]*Change, len(changes)), children: map[string][]*Change{}}
	for i := range changes {
		change := &changes[i]
		if t.byURN[change.URN] == nil || change.New != nil && change.Op != Drift {
			t.byURN[change.URN] = change
		}
	}
	for i := range changes {
		if changes[i].Renames() {
			t.byURN[changes[i].Old.URN] = &changes[i]
		}
	}
	for i := range changes {
		if parent := t.Parent(&changes[i]); parent != nil {
			t.children[parent.URN] = append(t.children[parent.URN], &changes[i])
		}
	}
	return t
}

// Find returns the change of the resource with this old or new URN, or nil. Of a resource with
// several changes, it is the one that leaves the resource in the stack.
func (t *Tree) Find(urn string) *Change { return t.byURN[urn] }

// Parent returns the change of a resource's parent, or nil.
func (t *Tree) Parent(change *Change) *Change { return t.byURN[change.Parent] }

// Children lists the changes directly below a resource.
func (t *Tree) Children(change *Change) []*Change { return t.children[change.URN] }

// Owner is the blueprint's resource that a change is, or is a part of.
func (t *Tree) Owner(change *Change) *Change {
	var owner *Change
	for ancestor := range Lineage(change, t.Parent) {
		if IsBuiltIn(ancestor.Type) || owner != nil && !t.contains(ancestor, owner) {
			break
		}
		if t.Catalog.PackageOf(ancestor.Type) != nil {
			owner = ancestor
		}
	}
	if owner == nil {
		return change
	}
	return t.byURN[owner.URN]
}

// contains tells a component inside another from one that only names it as its parent.
func (t *Tree) contains(outer, inner *Change) bool {
	entry := t.Catalog.Lookup(outer.Type)
	named := strings.HasPrefix(inner.Name, outer.Name+"-") || outer.Old != nil && strings.HasPrefix(inner.Name, outer.Old.Name+"-")
	return entry != nil && named && slices.ContainsFunc(entry.Components, func(e *kit.Entry) bool { return e.Token == inner.Type })
}

// Parts lists the changes that a blueprint's resource owns, without its own.
func (t *Tree) Parts(owner *Change) (parts []*Change) {
	for _, child := range t.Children(owner) {
		if child.URN != owner.URN && t.Owner(child).URN == t.Owner(owner).URN {
			parts = append(append(parts, child), t.Parts(child)...)
		}
	}
	return parts
}

// Resolve gives the URNs that a name or URN on the command line stands for. Where one of the
// blueprint's resources has the name of another's child, the name means that resource alone.
func (t *Tree) Resolve(name string) []string {
	t.indexNames()
	switch {
	case t.byURN[name] != nil:
		return []string{t.byURN[name].URN}
	case t.owners[name] != nil:
		return t.owners[name]
	}
	return t.parts[name]
}

// NameFor gives the shortest argument that resolves to this resource and no other.
func (t *Tree) NameFor(change *Change) string {
	if urns := t.Resolve(change.Name); len(urns) == 1 && urns[0] == t.byURN[change.URN].URN {
		return change.Name
	}
	return change.URN
}

// Nearest gives the resource name that one which does not resolve most likely misspells, or "".
func (t *Tree) Nearest(name string) string {
	t.indexNames()
	return kit.Nearest(name, slices.Concat(slices.Sorted(maps.Keys(t.owners)), slices.Sorted(maps.Keys(t.parts))))
}

func (t *Tree) indexNames() {
	if t.owners != nil {
		return
	}
	t.owners, t.parts = map[string][]string{}, map[string][]string{}
	for urn, change := range t.byURN {
		index := t.parts
		if t.Owner(change) == change {
			index = t.owners
		}
		name := change.Name
		if urn != change.URN {
			name = change.Old.Name
		}
		if change.Type != StackType && !slices.Contains(index[name], change.URN) {
			index[name] = append(index[name], change.URN)
			slices.Sort(index[name])
		}
	}
}
