package engine

import (
	"cmp"
	"slices"
	"strings"

	pkgresource "github.com/pulumi/pulumi/pkg/v3/resource"
	"github.com/pulumi/pulumi/pkg/v3/resource/deploy"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// revertRenames gives resources the URNs that they had before a run that stopped early. Pulumi
// passes a component's alias on to its children only while the component itself has the old name,
// so the next run would delete the children that this one did not reach.
func revertRenames(snapshot *deploy.Snapshot, renames []Change) (*deploy.Snapshot, error) {
	former := map[resource.URN]resource.URN{}
	for _, change := range renames {
		former[resource.URN(change.URN)] = resource.URN(change.Old.URN)
	}
	// Pulumi renames only what is among the resources.
	recorded := len(snapshot.Resources)
	all := *snapshot
	for _, operation := range snapshot.PendingOperations {
		all.Resources = append(slices.Clip(all.Resources), operation.Resource)
	}
	for _, state := range all.Resources {
		parent := former[state.Parent]
		suffix, isPart := strings.CutPrefix(state.URN.Name(), nameOf(string(state.Parent))+"-")
		if _, known := former[state.URN]; !known && parent != "" {
			name := state.URN.Name()
			if isPart {
				name = parent.Name() + "-" + suffix
			}
			former[state.URN] = resource.NewURN(parent.Stack(), parent.Project(), parent.QualifiedType(), state.Type, name)
		}
	}
	parents := map[resource.URN]resource.URN{}
	for _, change := range renames {
		parents[resource.URN(change.URN)] = resource.URN(change.Old.Parent)
	}
	for _, state := range all.Resources {
		if urn := former[state.URN]; urn != "" {
			state.Parent = cmp.Or(parents[state.URN], former[state.Parent], state.Parent)
			state.Aliases, state.URN, state.Type = []resource.URN{state.URN}, urn, urn.Type()
		}
	}
	reverted, err := all.NormalizeURNReferences()
	if err != nil {
		return nil, err
	}
	for i := range reverted.PendingOperations {
		reverted.PendingOperations[i].Resource = reverted.Resources[recorded+i]
	}
	reverted.Resources = reverted.Resources[:recorded]
	return reverted, sortForRenames(reverted)
}

// sortForRenames puts each old copy of a resource before the current one. When a component is renamed,
// Pulumi points the dependents of both at the old copy, and writes an invalid state if that comes later.
func sortForRenames(snapshot *deploy.Snapshot) error {
	first := map[resource.URN]int{}
	for i, state := range slices.Backward(snapshot.Resources) {
		first[state.URN] = i
	}
	rank := func(state *pkgresource.State) int {
		if state.Delete {
			return 2 * first[state.URN]
		}
		return 2*first[state.URN] + 1
	}
	slices.SortStableFunc(snapshot.Resources, func(a, b *pkgresource.State) int { return rank(a) - rank(b) })
	return snapshot.Toposort()
}
