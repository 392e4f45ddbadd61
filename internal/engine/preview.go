package engine

import (
	"cmp"
	"context"
	"errors"

	"github.com/pulumi/pulumi/pkg/v3/resource/deploy"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
)

// Preview is what a run would do, and the state that it was worked out from.
type Preview struct {
	*Result
	// Whole is what the run would do without its targets. It is nil if it has none, or would fail.
	Whole []Change
	// Empty is true if the stack has no resources yet, or does not exist.
	Empty bool
	// Pending lists the steps that an earlier run began and never saw the end of.
	Pending []Pending
	// Settled lists the pending creates that are adopted, with an ID, or cleared.
	Settled []*Resource

	operation Operation
	options   Options
	targets   deploy.UrnTargets
	state     *apitype.UntypedDeployment
	before    []*Resource
	accounts  accounts
	// wholeNotRetained is notRetained of the run without its targets, which alone shows what leaves the blueprint.
	wholeNotRetained map[instance]bool

	// The preview assumes edits of the state, which Apply makes first.
	editsState  bool
	adopted     map[string]string
	revived     map[instance]bool
	relabelled  relabelling
	notRetained map[instance]bool
	leftBehind  map[instance]bool
}

// Preview works out a run without changing anything. It returns a Preview with
// ErrFailed, ErrInterrupted and a broken policy too.
func (s *Stack) Preview(ctx context.Context, operation Operation, options Options) (*Preview, error) {
	p := &Preview{Result: &Result{}, operation: operation, options: options}
	var err error
	switch {
	case options.LookOnly:
	case operation == Up:
		p.state, err = s.store.load(ctx)
	default:
		p.state, err = s.existingState(ctx)
	}
	if err == nil && len(options.Targets) > 0 {
		err = s.resolveTargets(ctx, p)
	}
	if err != nil {
		return p, err
	}
	err = s.preview(ctx, p)
	if operation == Up {
		if p.revived = s.findUndone(ctx, p); len(p.revived) > 0 {
			err = s.preview(ctx, p)
		}
		if equal := findEqual(s.definition.Catalog, p.before, p.Changes); len(equal) > 0 && len(p.Pending) == 0 {
			err = s.previewRelabelled(ctx, p, equal)
		}
	}
	if errors.Is(err, ErrFailed) && len(options.Targets) > 0 {
		err = cmp.Or(s.explainTargets(p), err)
	} else if err == nil && len(options.Targets) > 0 {
		err = s.checkLeftOut(p)
	}
	return p, err
}

func (s *Stack) previewRelabelled(ctx context.Context, p *Preview, equal relabelling) error {
	p.relabelled = equal
	if len(p.options.Targets) > 0 { // Some of their URNs are gone.
		p.targets = deploy.UrnTargets{}
		if err := s.resolveTargets(ctx, p); err != nil {
			return err
		}
	}
	return s.preview(ctx, p)
}

func (s *Stack) preview(ctx context.Context, p *Preview) error {
	snapshot, err := s.startingPoint(ctx, p)
	if err != nil {
		return err
	}
	if p.Empty = len(snapshot.Resources) == 0; p.Empty && p.options.OnEmpty != nil {
		p.options.OnEmpty()
	}
	if err := cmp.Or(checkCatalogVersion(s.definition.Catalog, snapshot), checkNotMoving(snapshot)); err != nil {
		return err
	}
	if p.adopted, err = s.resolveAdoptions(pendingIn(snapshot), p.options.Adopt); err != nil {
		return err
	}
	if p.Settled, p.editsState, err = p.edit(snapshot, nil); err != nil {
		return err
	}
	p.Pending, p.before, p.accounts = pendingIn(snapshot), resourcesIn(snapshot), accountsIn(snapshot)

	r := s.newRun(p)
	r.dryRun, r.notRetained, r.editedState = true, p.wholeNotRetained, p.editsState
	err = s.store.preview(ctx, r, snapshot)
	p.Result, p.notRetained, p.leftBehind = r.result(), map[instance]bool{}, map[instance]bool{}
	wrong := r.wronglyRetained()
	for _, change := range p.Changes {
		if change.Removes() && wrong[change.Old.Instance()] {
			p.notRetained[change.Old.Instance()] = true
		} else if change.Removes() && change.LeavesAccount() {
			p.leftBehind[change.Old.Instance()] = true
		}
	}
	return errors.Join(err, checkAdoptions(p))
}

// edit makes the state what the run starts from. Read has what a preview learnt of adopted resources.
func (p *Preview) edit(snapshot *deploy.Snapshot, read []Change) (settled []*Resource, edited bool, err error) {
	pending := len(snapshot.PendingOperations)
	settled = settlePending(snapshot, p.options, p.adopted, read)
	revive(snapshot, p.revived)
	if err := p.relabelled.apply(snapshot); err != nil {
		return nil, false, err
	}
	separated, err := separateProviders(snapshot)
	return settled, separated || len(p.revived) > 0 || len(p.relabelled) > 0 || len(snapshot.PendingOperations) != pending, err
}

func (s *Stack) startingPoint(ctx context.Context, p *Preview) (*deploy.Snapshot, error) {
	if p.options.LookOnly {
		return s.store.snapshot(ctx)
	}
	return decode(ctx, p.state, s.store)
}

func (s *Stack) newRun(p *Preview) *run {
	r := &run{
		kind: apitype.UpdateKind(p.operation), offline: s.sandbox,
		definition: s.definition, options: p.options, targets: p.targets.Clone(), existing: map[string]bool{},
	}
	if !r.offline { // The sandbox has nothing that the state lacks.
		r.record.lookout = newLookout(s.definition.Catalog, p)
	}
	if p.operation == Up {
		r.record.accounts = p.accounts.track()
	}
	if r.targets.IsConstrained() {
		for _, old := range p.before {
			r.existing[old.URN] = true
		}
		r.untargeted = untargetedDependencies(s.treeOf(p.before, p.Whole), p)
	}
	return r
}
