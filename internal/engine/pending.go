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
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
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
func settlePending(snapshot *deploy.Snapshot, options Options, read []Change) (settled []*Resource, err error) {
	if err := checkUnambiguous(pendingIn(snapshot), options.Adopt); err != nil {
		return nil, err
	}
	unused := maps.Clone(options.Adopt)
	var left []pkgresource.Operation
	for _, operation := range snapshot.PendingOperations {
		urn := operation.Resource.URN
		name := urn.Name()
		if _, byURN := unused[string(urn)]; byURN {
			name = string(urn)
		}
		id, adopted := unused[name]
		switch {
		case operation.Type != pkgresource.OperationTypeCreating:
			left = append(left, operation)
		case adopted && canLeaveTraces(operation):
			delete(unused, name)
			adopt(snapshot, operation.Resource, id, read)
			settled = append(settled, resourceOf(operation.Resource))
		case canLeaveTraces(operation) && options.ClearPending:
			settled = append(settled, resourceOf(operation.Resource))
		case canLeaveTraces(operation):
			left = append(left, operation)
		}
	}
	if len(unused) > 0 {
		return nil, fmt.Errorf("cannot adopt %s: no create of it is pending", slices.Min(slices.Collect(maps.Keys(unused))))
	}
	snapshot.PendingOperations = left
	return settled, nil
}

// checkUnambiguous refuses a name that children of different types share.
func checkUnambiguous(pending []Pending, adoptions map[string]string) error {
	first := map[string]string{}
	for _, step := range pending {
		if _, named := adoptions[step.Name]; !named || !step.Create {
			continue
		}
		if other, shared := first[step.Name]; shared && other != step.URN {
			return fmt.Errorf("several pending creates are named %s; adopt each by its URN:\n  %s\n  %s", step.Name, other, step.URN)
		}
		first[step.Name] = step.URN
	}
	return nil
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
		for _, name := range []string{change.Name, change.URN} {
			if id, adopted := p.options.Adopt[name]; adopted && change.Op == Forget && change.Old.ID == id {
				return fmt.Errorf("cannot adopt %s: there is no %s with the id %q", change.Name, change.Type, id)
			}
		}
	}
	return nil
}

// saveSettledPending stores what the preview assumed of pending creates, and
// returns the state that the run must then find.
func (s *Stack) saveSettledPending(ctx context.Context, p *Preview) (*apitype.UntypedDeployment, error) {
	if !p.settlesPending {
		return p.state, nil
	}
	snapshot, err := decode(ctx, p.state, s.store)
	if err != nil {
		return nil, err
	}
	if _, err := settlePending(snapshot, p.options, p.Changes); err != nil {
		return nil, err
	}
	if err := s.checkUnchanged(ctx, p.state); err != nil {
		return nil, err
	}
	if err := s.saveSnapshot(ctx, snapshot); err != nil {
		return nil, err
	}
	return s.store.load(ctx)
}

// markPending records creates whose provider died. Pulumi takes them for
// failures, though the resources may well exist.
func (s *Stack) markPending(ctx context.Context, creates []*pkgresource.State) error {
	state, err := s.store.load(ctx)
	if err != nil {
		return err
	}
	snapshot, err := decode(ctx, state, s.store)
	if err != nil {
		return err
	}
	for _, create := range creates {
		snapshot.PendingOperations = append(snapshot.PendingOperations, pkgresource.NewOperation(create, pkgresource.OperationTypeCreating))
	}
	return s.saveSnapshot(ctx, snapshot)
}

func (s *Stack) saveSnapshot(ctx context.Context, snapshot *deploy.Snapshot) error {
	if err := snapshot.VerifyIntegrity(); err != nil {
		return fmt.Errorf("the state was left as it is, because the edit would damage it: %w", err)
	}
	state, err := stack.SerializeUntypedDeployment(ctx, snapshot, nil)
	if err != nil {
		return err
	}
	return s.store.save(ctx, state)
}
