package engine

import (
	"context"
	"errors"

	"github.com/pulumi/pulumi/pkg/v3/resource/deploy"
	"github.com/pulumi/pulumi/pkg/v3/secrets"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
)

// Operation is a kind of run.
type Operation string

// The values of Operation.
const (
	Up      = Operation(apitype.UpdateUpdate)
	Refresh = Operation(apitype.RefreshUpdate)
	Destroy = Operation(apitype.DestroyUpdate)
)

// store is where stacks live: one of Pulumi's backends, or the sandbox's folder.
type store interface {
	secrets.Provider
	location() string
	warmUp() error
	setUpSecrets(ctx context.Context) error
	list(ctx context.Context) ([]Summary, error)
	// load returns nil if the stack does not exist.
	load(ctx context.Context) (*apitype.UntypedDeployment, error)
	// snapshot is a quicker load and decode.
	snapshot(ctx context.Context) (*deploy.Snapshot, error)
	save(ctx context.Context, state *apitype.UntypedDeployment) error
	lock(ctx context.Context) error
	unlock(ctx context.Context)
	breakLock(ctx context.Context) error
	// preview may consume the snapshot; apply starts from the stored state.
	preview(ctx context.Context, r *run, snapshot *deploy.Snapshot) error
	apply(ctx context.Context, r *run) error
}

// Stack is one stack of a blueprint, in its backend or in the sandbox.
type Stack struct {
	definition *definition
	store      store
	sandbox    bool
}

// OpenOptions say where a stack lives.
type OpenOptions struct {
	Sandbox bool
	// OfferLocalState is asked when no backend is set. Nil refuses.
	OfferLocalState func() (accepted bool)
	// Hush clears the terminal's live lines while a passphrase may be asked for in mid-run.
	Hush func() (resume func())
}

// Open finds the stack's backend by Pulumi's rules. The stack need not exist.
func Open(ctx context.Context, p Program, options OpenOptions) (*Stack, error) {
	d, err := loadDefinition(p)
	if err != nil {
		return nil, err
	}
	s := &Stack{definition: d, sandbox: options.Sandbox}
	if options.Sandbox {
		s.store = sandboxStore{d}
		return s, nil
	}
	s.store, err = openBackend(ctx, d, options)
	return s, err
}

// Location names the backend, without credentials, or the sandbox's folder.
func (s *Stack) Location() string { return s.store.location() }

// UnlockSecrets asks for the stack's passphrase now, if it must be asked for.
func (s *Stack) UnlockSecrets() error { return s.store.warmUp() }

// SetUpSecrets gives a stack that has no key one, as Apply would. It may ask for a passphrase.
func (s *Stack) SetUpSecrets(ctx context.Context) error { return s.store.setUpSecrets(ctx) }

// Lock keeps other runs out from before a preview until Apply or Unlock.
func (s *Stack) Lock(ctx context.Context) error { return s.store.lock(ctx) }

// Unlock releases this process's lock, if it still holds one.
func (s *Stack) Unlock(ctx context.Context) { s.store.unlock(context.WithoutCancel(ctx)) }

// BreakLock releases the stack's lock, whoever holds it.
func (s *Stack) BreakLock(ctx context.Context) error {
	if _, err := s.existingState(ctx); err != nil {
		return err
	}
	return s.store.breakLock(ctx)
}

// Preview is what a run would do, and the state that it was worked out from.
type Preview struct {
	*Result
	// Empty is true if the stack has no resources yet, or does not exist.
	Empty bool
	// Pending lists the steps that an earlier run began and never saw the end of.
	Pending []Pending
	// Settled lists the pending creates that are adopted, with an ID, or cleared.
	Settled []*Resource

	operation      Operation
	options        Options
	targets        deploy.UrnTargets
	state          *apitype.UntypedDeployment
	before         []*Resource
	settlesPending bool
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
	if err != nil {
		return p, err
	}
	if len(options.Targets) > 0 {
		if p.targets, err = s.resolveTargets(ctx, *p); err != nil {
			return p, err
		}
	}
	return p, s.preview(ctx, p)
}

func (s *Stack) preview(ctx context.Context, p *Preview) error {
	snapshot, err := s.startingPoint(ctx, p)
	if err != nil {
		return err
	}
	p.Empty = len(snapshot.Resources) == 0
	if err := checkCatalogVersion(s.definition.Catalog, snapshot); err != nil {
		return err
	}
	recorded := len(snapshot.PendingOperations)
	if p.Settled, err = settlePending(snapshot, p.options, nil); err != nil {
		return err
	}
	p.settlesPending = len(snapshot.PendingOperations) != recorded
	p.Pending, p.before = pendingIn(snapshot), resourcesIn(snapshot)

	r := s.newRun(p)
	r.dryRun = true
	err = s.store.preview(ctx, r, snapshot)
	p.Result = r.result()
	return errors.Join(err, checkAdoptions(p))
}

func (s *Stack) startingPoint(ctx context.Context, p *Preview) (*deploy.Snapshot, error) {
	if p.options.LookOnly {
		return s.store.snapshot(ctx)
	}
	return decode(ctx, p.state, s.store)
}

func (s *Stack) newRun(p *Preview) *run {
	return &run{
		kind: apitype.UpdateKind(p.operation), offline: s.sandbox,
		definition: s.definition, options: p.options, targets: p.targets.Clone(),
	}
}

// Apply carries out a previewed run, unless the state has changed since.
// Progress is told of each step, one call at a time.
func (s *Stack) Apply(ctx context.Context, p *Preview, progress func(Step)) (*Result, error) {
	if ctx.Err() != nil {
		return &Result{}, ErrInterrupted
	}
	expected, err := s.saveSettledPending(ctx, p)
	if err != nil {
		return &Result{}, err
	}
	r := s.newRun(p)
	r.progress = progress
	r.onStart = func() error { return s.checkUnchanged(context.WithoutCancel(ctx), expected) }
	if p.options.Gate != nil {
		r.checkpoint = newCheckpoint(r, p.Changes, p.before)
	}
	err = s.store.apply(ctx, r)
	if lost := r.record.lostCreates(); len(lost) > 0 {
		err = errors.Join(err, s.markPending(context.WithoutCancel(ctx), lost))
	}
	return r.result(), err
}
