package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
)

// Apply carries out a previewed run, unless the state has changed since.
// Progress is told of each step, one call at a time.
func (s *Stack) Apply(ctx context.Context, p *Preview, progress func(Step)) (*Result, error) {
	if ctx.Err() != nil {
		return &Result{}, ErrInterrupted
	}
	lasting := context.WithoutCancel(ctx)
	start, err := s.prepareState(lasting, p)
	if err != nil {
		return &Result{}, err
	}
	for _, old := range p.before {
		old.RetainOnDelete = p.retains(old.Instance(), old.RetainOnDelete)
	}
	r, deletions := s.newRun(p), newDeletions(p.before, progress)
	r.progress, r.guard = deletions.step, newStepGuard(r, p, deletions)
	r.records = p.records(s.definition.Catalog)
	r.onStart = func() error { return s.checkUnchanged(lasting, start) }
	err = s.store.apply(ctx, r)

	result := r.result()
	// After a failed write the stored state is the last good one, which the error's advice relies on.
	if r.host == nil || errors.As(err, new(UnsavedError)) {
		return result, err
	}
	left := leftovers{stranded: deletions.stranded(), outputs: keepKnownOutputs(result.Changes)}
	if err == nil && len(left.stranded) > 0 {
		err = errStranded
	}
	left.records = p.correctedRecords(s.definition.Catalog, result, err != nil)
	if err != nil {
		left.retains = slices.ContainsFunc(result.Changes, Change.Retains)
		left.renames = slices.DeleteFunc(slices.Clone(result.Changes), func(change Change) bool { return !change.Renames() })
		left.lostCreates, left.unfinished, left.retained = r.record.lostCreates(), r.record.unfinished(s.definition.Catalog), p.notRetained
		left.unapplied = r.record.unapplied(s.definition.Catalog, slices.Concat(p.Changes, result.Changes))
	}
	return result, cmp.Or(s.repair(lasting, start, left), err)
}

// errStranded follows a run that deleted a resource's old copy, which Pulumi takes for the resource itself.
var errStranded = RefusedError{"a child resource was not deleted, because an old copy of its component had to be deleted first\n" +
	"The state is saved. Run the same command again to finish."}

// retains gives the retainOnDelete that a resource has in the state when the run starts.
func (p *Preview) retains(old instance, recorded bool) bool {
	return recorded && !p.notRetained[old] || p.leftBehind[old]
}

// prepareState stores the edits that the preview assumed, and returns the state that the run must then find.
func (s *Stack) prepareState(ctx context.Context, p *Preview) (*apitype.UntypedDeployment, error) {
	renamesCopies := slices.ContainsFunc(p.Changes, Change.Renames) && slices.ContainsFunc(p.before, func(old *Resource) bool { return old.OldCopy })
	if !p.editsState && !renamesCopies && len(p.notRetained)+len(p.leftBehind) == 0 {
		return p.state, nil
	}
	snapshot, err := decode(ctx, p.state, s.store)
	if err != nil {
		return nil, err
	}
	if _, _, err := p.edit(snapshot, p.Changes); err != nil {
		return nil, err
	}
	for _, state := range snapshot.Resources {
		state.RetainOnDelete = p.retains(instanceOf(state), state.RetainOnDelete)
	}
	if renamesCopies {
		if err := sortForRenames(snapshot); err != nil {
			return nil, err
		}
	}
	if err := s.checkUnchanged(ctx, p.state); err != nil {
		return nil, err
	}
	if err := s.saveSnapshot(ctx, snapshot); err != nil {
		return nil, err
	}
	return s.store.load(ctx)
}
