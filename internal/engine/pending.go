package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"

	backendsecrets "github.com/pulumi/pulumi/pkg/v3/backend/secrets"
	pkgresource "github.com/pulumi/pulumi/pkg/v3/resource"
	"github.com/pulumi/pulumi/pkg/v3/resource/deploy"
	"github.com/pulumi/pulumi/pkg/v3/resource/stack"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// Pending is a call to a provider whose outcome was never recorded.
type Pending struct {
	*Resource
	// Create is true if the resource may exist with no record of its id.
	Create bool
}

// Pending reads from the stored state what was cut off.
func (s *Stack) Pending(ctx context.Context) ([]Pending, error) {
	state, err := s.store.load(ctx)
	if err != nil {
		return nil, err
	}
	snapshot, err := decode(ctx, state, backendsecrets.BlindingProvider)
	if err != nil {
		return nil, err
	}
	return pendingIn(snapshot), nil
}

func pendingIn(snapshot *deploy.Snapshot) []Pending {
	var pending []Pending
	for _, operation := range snapshot.PendingOperations {
		if canLeaveTraces(operation) {
			pending = append(pending, Pending{resourceOf(operation.Resource), operation.Type == pkgresource.OperationTypeCreating})
		}
	}
	return pending
}

func canLeaveTraces(operation pkgresource.Operation) bool {
	return operation.Resource.Custom && !operation.Resource.External && !providers.IsProviderType(operation.Resource.Type)
}

// settlePending adopts or drops the creates that were cut off, as the options
// say, and drops those that can have made nothing. An adopted resource takes its
// values from what was read of it, if it has been read.
func settlePending(snapshot *deploy.Snapshot, options Options, adopted map[string]string, read []Change) (settled []*Resource) {
	var left []pkgresource.Operation
	for _, operation := range snapshot.PendingOperations {
		switch id := adopted[string(operation.Resource.URN)]; {
		case operation.Type != pkgresource.OperationTypeCreating:
			left = append(left, operation)
		case id != "":
			adopt(snapshot, operation.Resource, id, read)
			settled = append(settled, resourceOf(operation.Resource))
		case canLeaveTraces(operation) && options.ClearPending:
			settled = append(settled, resourceOf(operation.Resource))
		case canLeaveTraces(operation):
			left = append(left, operation)
		}
	}
	snapshot.PendingOperations = left
	return settled
}

// resolveAdoptions gives the ids of Options.Adopt by the URNs of the pending creates.
func (s *Stack) resolveAdoptions(pending []Pending, byName map[string]string) (map[string]string, error) {
	var creates []*Resource
	for _, step := range pending {
		if step.Create {
			creates = append(creates, step.Resource)
		}
	}
	tree, byURN := s.treeOf(creates, nil), map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if tree.Resolve(name) == nil {
			return nil, fmt.Errorf("cannot adopt %s: it has no pending create operation", name)
		}
		urn, err := resolveOne(tree, name)
		if err != nil {
			return nil, fmt.Errorf("--adopt %w", err)
		}
		byURN[urn] = byName[name]
	}
	return byURN, nil
}

func adopt(snapshot *deploy.Snapshot, state *pkgresource.State, id string, read []Change) {
	// With no outputs, a provider reads the resource as it does for an import.
	state.ID, state.Outputs = resource.ID(id), resource.PropertyMap{}
	for _, change := range read {
		if change.URN == string(state.URN) && change.Old.ID == id && change.New != nil {
			state.ID = resource.ID(change.New.ID)
			state.Outputs = resource.ToResourcePropertyMap(change.New.Outputs)
		}
	}
	// The create may have been the first half of a replacement, or the second.
	for i, old := range snapshot.Resources {
		switch {
		case old.URN != state.URN || old.Delete:
		case old.PendingReplacement:
			snapshot.Resources[i] = state
			return
		default:
			old.Delete = true
		}
	}
	snapshot.Resources = append(snapshot.Resources, state)
}

func checkAdoptions(p *Preview) error {
	for _, change := range p.Changes {
		if id, adopted := p.adopted[change.URN]; adopted && change.Op == Forget && change.Old.ID == id {
			return fmt.Errorf("cannot adopt %s: there is no %s with the id %q", change.Name, change.Type, id)
		}
	}
	return nil
}

func (s *Stack) saveSnapshot(ctx context.Context, snapshot *deploy.Snapshot) error {
	if err := snapshot.VerifyIntegrity(); err != nil {
		return fmt.Errorf("the state was not changed, because the edit would damage it: %w", err)
	}
	state, err := stack.SerializeUntypedDeployment(ctx, snapshot, nil)
	if err != nil {
		return err
	}
	return s.store.save(ctx, state)
}
