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

// revive makes old copies the current ones, with the providers that made them.
func revive(snapshot *deploy.Snapshot, copies map[instance]bool) {
	if len(copies) == 0 {
		return
	}
	chosen, wanted := map[resource.URN]*pkgresource.State{}, map[instance]bool{}
	// The last copy is the oldest, and a provider comes before its resources.
	for _, state := range slices.Backward(snapshot.Resources) {
		if own := instanceOf(state); !state.Delete || chosen[state.URN] != nil || !copies[own] && !wanted[own] {
			continue
		}
		chosen[state.URN] = state
		if provider, err := providers.ParseReference(state.Provider); err == nil {
			wanted[instance{URN: string(provider.URN()), ID: string(provider.ID())}] = true
		}
	}
	for _, state := range snapshot.Resources {
		if current := chosen[state.URN]; current != nil {
			state.Delete = state != current
		}
	}
}
