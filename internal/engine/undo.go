package engine

import (
	"context"
	"slices"

	pkgresource "github.com/pulumi/pulumi/pkg/v3/resource"
	"github.com/pulumi/pulumi/pkg/v3/resource/deploy"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// A replacement that stops halfway leaves two copies of a resource, the old one marked for
// deletion. If the edit is then undone, Pulumi would create a third and delete both. Here the old
// copy, which has the data, becomes the current one again wherever the blueprint describes it.

// findUndone returns the old copies that the blueprint wants back, given a preview without them.
func (s *Stack) findUndone(ctx context.Context, p *Preview) map[instance]bool {
	replaced := replacedURNs(p.Changes)
	candidates := map[instance]bool{}
	for _, old := range p.before {
		if old.OldCopy && replaced[old.URN] {
			candidates[old.Instance()] = true
		}
	}
	if len(candidates) == 0 || len(p.Pending) > 0 {
		return nil
	}
	trial := *p
	trial.options.Analyzers, trial.revived = nil, candidates
	if err := s.preview(ctx, &trial); err != nil {
		return nil
	}
	stillReplaced := replacedURNs(trial.Changes)
	for old := range candidates {
		if stillReplaced[old.URN] {
			delete(candidates, old)
		}
	}
	return candidates
}

func replacedURNs(changes []Change) map[string]bool {
	replaced := map[string]bool{}
	for _, change := range changes {
		if change.Op == Replace && change.Old != nil {
			replaced[change.Old.URN] = true
		}
	}
	return replaced
}

// revive makes old copies the current ones.
func revive(snapshot *deploy.Snapshot, copies map[instance]bool) {
	if len(copies) == 0 {
		return
	}
	chosen := map[resource.URN]*pkgresource.State{}
	for _, state := range snapshot.Resources { // the last copy is the oldest
		if state.Delete && copies[instanceOf(state)] {
			chosen[state.URN] = state
		}
	}
	for _, state := range snapshot.Resources {
		if current := chosen[state.URN]; current != nil {
			state.Delete = state != current
		}
	}
}

// separateProviders gives a URN of its own to each replaced provider that current resources still use, as
// after a change of region that stopped halfway. Pulumi finds a resource's former settings by that URN, and
// would take what has not moved for moved: running again would skip it, and undoing would replace it.
func separateProviders(snapshot *deploy.Snapshot) (edited bool, err error) {
	for _, provider := range snapshot.Resources {
		if !provider.Delete || !providers.IsProviderType(provider.Type) {
			continue
		}
		reference := string(provider.URN) + "::" + string(provider.ID)
		if !slices.ContainsFunc(snapshot.Resources, func(state *pkgresource.State) bool { return !state.Delete && state.Provider == reference }) {
			continue
		}
		provider.URN, provider.Delete, provider.Protect, edited = provider.URN.Rename(provider.URN.Name()+"-"+string(provider.ID)), false, false, true
		users := slices.Clone(snapshot.Resources)
		for _, operation := range snapshot.PendingOperations {
			users = append(users, operation.Resource)
		}
		for _, state := range users {
			if state.Provider == reference {
				state.Provider = string(provider.URN) + "::" + string(provider.ID)
			}
		}
	}
	if edited {
		err = snapshot.Toposort()
	}
	return edited, err
}
