package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/pulumi/pulumi/pkg/v3/resource/deploy"
	"github.com/pulumi/pulumi/pkg/v3/secrets/b64"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"

	"github.com/secopslog/blueprint/internal/export"
)

// Restoration is another state that is ready to take the place of a stack's.
type Restoration struct {
	// Changes lead from the stack's state to the other. They change nothing but the record.
	Changes []Change
	// Unreadable says that the stack's state is damaged, so that Changes start from nothing.
	Unreadable bool
	// Pending are the other state's operations that were cut off.
	Pending []Pending

	stack    *Stack
	name     string
	ask      AskPassphrase
	replaced *apitype.UntypedDeployment
	snapshot *deploy.Snapshot
}

// PrepareRestore compares a state, which messages call name, with the stack's. The stack must be locked.
func (s *Stack) PrepareRestore(ctx context.Context, state *apitype.UntypedDeployment, name string, ask AskPassphrase) (*Restoration, error) {
	if damage := findDamage(ctx, state); damage != nil {
		return nil, fmt.Errorf("%s %w", name, damage)
	}
	if !s.sandbox && providerOf(state).Type == b64.Type {
		return nil, RefusedError{name + " is from a sandbox, so its resources do not exist"}
	}
	r := &Restoration{stack: s, name: name, ask: ask}
	var err error
	if r.snapshot, err = s.decrypt(ctx, state, name, ask); err != nil {
		return nil, err
	}
	for _, state := range r.snapshot.Resources {
		if owner := (StackID{string(state.URN.Project()), string(state.URN.Stack())}); owner != s.ID() {
			return nil, RefusedError{fmt.Sprintf("%s is the state of stack %s, not of %s\n"+
				"Two stacks would manage the same resources. To move resources between stacks, use `blueprint stack move`.", name, owner, s.ID())}
		}
	}
	if err := checkCatalogVersion(s.definition.Catalog, r.snapshot); err != nil {
		return nil, err
	}
	current := &deploy.Snapshot{}
	if r.replaced, err = s.store.load(ctx); err == nil {
		current, err = s.decrypt(ctx, r.replaced, "the state of stack "+s.definition.Stack, ask)
	}
	if damaged, is := errors.AsType[damagedError](err); is && !errors.Is(damaged.damage, export.ErrTooNew) {
		r.Unreadable, current = true, &deploy.Snapshot{}
	} else if err != nil {
		return nil, err
	}
	r.Changes, r.Pending = compareStates(resourcesIn(current), resourcesIn(r.snapshot)), pendingIn(r.snapshot)
	return r, nil
}

// compareStates gives Create for what only the second records, Delete for what only the first does,
// and Replace for a URN under which they record different resources.
func compareStates(before, after []*Resource) (changes []Change) {
	type slot struct {
		urn     string
		oldCopy string // its id
	}
	slotOf := func(r *Resource) slot {
		if r.OldCopy {
			return slot{r.URN, "id " + r.ID}
		}
		return slot{urn: r.URN}
	}
	left := map[slot]*Resource{}
	for _, old := range before {
		left[slotOf(old)] = old
	}
	for _, next := range after {
		old, op := left[slotOf(next)], Same
		switch delete(left, slotOf(next)); {
		case old == nil:
			op = Create
		case old.ID != next.ID:
			op = Replace
		case !old.Inputs.Equals(next.Inputs) || !old.Outputs.Equals(next.Outputs):
			op = Update
		}
		changes = append(changes, newChange(op, old, next))
	}
	for _, old := range before {
		if left[slotOf(old)] != nil {
			changes = append(changes, newChange(Delete, old, nil))
		}
	}
	return changes
}

// Apply saves the state under the stack's present key, and returns the version of the history that
// holds the one that it replaced, or 0.
func (r *Restoration) Apply(ctx context.Context) (kept int, err error) {
	s := r.stack
	if r.snapshot.SecretsManager, err = s.key(ctx, r.ask); err != nil {
		return 0, err
	}
	if !r.Unreadable {
		if err := s.checkUnchanged(ctx, r.replaced); err != nil {
			return 0, err
		}
	}
	if kept, err = s.keep(ctx, "the state before restoring "+r.name); err != nil {
		return 0, fmt.Errorf("%w\nNothing was changed", err)
	}
	return kept, s.saveSnapshot(ctx, r.snapshot)
}
