package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	pkgresource "github.com/pulumi/pulumi/pkg/v3/resource"
	"github.com/pulumi/pulumi/pkg/v3/resource/deploy"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	ours "github.com/secopslog/blueprint/internal/resource"
)

// A move is three writes, and may be killed between any two:
//
//  1. The source marks the resources as moving, and protects them. While two states may hold them,
//     no run of either tool can then delete them through the source.
//  2. The destination gets them.
//  3. The source drops them.
//
// Run again, it takes the marks off in memory, and leaves out a copy that was already made.

// movingOutput marks a resource, and holds what the move must put back or tell: see mark.
const movingOutput = "__moving"

// ErrMoved says that a resource is in the destination and not in the source.
var ErrMoved = errors.New("already moved")

// Move is the handing over of a resource and its children from one stack to another.
type Move struct {
	// Resources are those that move, parents first, as the source has them.
	Resources []*Resource
	// Declared are those of them that a blueprint declares itself, and Providers the explicit providers that they use.
	Declared, Providers []*Resource
	// Cut lists the dependencies between what moves and what stays, by the names in the blueprint.
	Cut []Dependency
	// Resumed says that the destination has the resources from an earlier attempt.
	Resumed bool

	from, to side
	tree     *ours.Tree
	moving   []*pkgresource.State
	ask      AskPassphrase
}

// Dependency says that one resource uses another.
type Dependency struct {
	User, Used string
	// UserMoves says that it is the one used that stays.
	UserMoves bool
}

// side is one of the two stacks, with its state as it was last read or written.
type side struct {
	*Stack
	state    *apitype.UntypedDeployment
	snapshot *deploy.Snapshot
	// keptBefore is the version of the history from before an earlier attempt, or 0.
	keptBefore int
}

// PrepareMove works out the move of a resource, given by name or URN. Both stacks must be locked.
func (s *Stack) PrepareMove(ctx context.Context, name string, to *Stack, ask AskPassphrase) (m *Move, err error) {
	m = &Move{from: side{Stack: s}, to: side{Stack: to}, ask: ask}
	if m.from.state, err = s.existingState(ctx); err != nil {
		return nil, err
	}
	if m.to.state, err = to.store.load(ctx); err != nil {
		return nil, err
	}
	for _, side := range []*side{&m.from, &m.to} {
		if side.snapshot, err = side.decrypt(ctx, side.state, "stack "+side.ID().String(), ask); err != nil {
			return nil, err
		}
		if err := checkCatalogVersion(s.definition.Catalog, side.snapshot); err != nil {
			return nil, err
		}
	}
	if err := m.choose(name); err != nil {
		return nil, err
	}
	if err := m.checkSettled(); err != nil {
		return nil, err
	}
	m.describe()
	if err := m.transplant(); err != nil {
		return nil, err
	}
	if err := errors.Join(m.to.snapshot.VerifyIntegrity(), m.remainder().VerifyIntegrity()); err != nil {
		return nil, RefusedError{"the move would leave a state that Pulumi cannot use, so nothing was changed: " + err.Error()}
	}
	return m, nil
}

// choose finds the resource and its descendants, as they were before any earlier attempt.
func (m *Move) choose(name string) error {
	m.tree = m.from.treeOf(resourcesIn(m.from.snapshot), nil)
	if m.tree.Resolve(name) == nil {
		there := m.to.treeOf(resourcesIn(m.to.snapshot), nil)
		if urn := resource.URN(name); there.Resolve(name) != nil || urn.IsValid() && there.Resolve(urn.Name()) != nil {
			return ErrMoved
		}
	}
	urn, err := resolveOne(m.tree, name)
	if err != nil {
		return fmt.Errorf("in stack %s, %w", m.from.ID(), err)
	}
	switch top := m.tree.Find(urn); {
	case ours.IsBuiltIn(top.Type):
		return RefusedError{name + " is a " + top.Type + ", which cannot be moved\nDeclare it in the other blueprint. A provider is copied with the resources that use it."}
	case m.tree.Owner(top) != top:
		return RefusedError{fmt.Sprintf("%s is a child resource of %[2]s, and cannot be moved on its own\nMove %[2]s instead.", name, m.tree.Owner(top).Name)}
	}
	chosen := map[resource.URN]bool{resource.URN(urn): true}
	for _, state := range m.from.snapshot.Resources { // a parent comes before its children
		if chosen[state.URN] || chosen[state.Parent] {
			chosen[state.URN], m.moving = true, append(m.moving, state)
		}
	}
	// Only one of two destinations could ever be right.
	if marked := markOf(m.moving[0]); marked.Len() > 0 && marked.Get("to").AsString() == m.to.ID().String() {
		m.unmark()
	}
	return errors.Join(checkNotMoving(m.from.snapshot), checkNotMoving(m.to.snapshot))
}

// SameAs reports whether two stacks have one state.
func (s *Stack) SameAs(other *Stack) bool {
	if s.sandbox {
		return s.ID() == other.ID() && s.definition.root == other.definition.root
	}
	return s.ID() == other.ID() && s.store.surveyScope() == other.store.surveyScope()
}

func (m *Move) checkSettled() error {
	unfinished := slices.ContainsFunc(m.moving, func(state *pkgresource.State) bool { return state.Delete || state.PendingReplacement })
	for _, side := range []side{m.from, m.to} {
		if len(pendingIn(side.snapshot)) > 0 || unfinished {
			return RefusedError{fmt.Sprintf("stack %s has a run that did not finish, so nothing was moved\n"+
				"Finish it first, with the blueprint as it was before the move:\n  blueprint up %s", side.ID(), side.Arguments())}
		}
	}
	return nil
}

func (m *Move) describe() {
	moves, providers := map[resource.URN]bool{}, map[string]bool{}
	for _, state := range m.moving {
		moved := resourceOf(state)
		moves[state.URN], m.Resources = true, append(m.Resources, moved)
		if change := m.tree.Find(moved.URN); change != nil && m.tree.Owner(change) == change {
			m.Declared = append(m.Declared, moved)
		}
		if provider := m.tree.Find(moved.Provider); provider != nil && !providers[moved.Provider] && !moves[resource.URN(moved.Provider)] {
			providers[moved.Provider], m.Providers = true, append(m.Providers, provider.Old)
		}
	}
	for _, state := range m.from.snapshot.Resources {
		_, dependencies := state.GetAllDependencies()
		for _, dependency := range dependencies {
			user, used := m.tree.Find(string(state.URN)), m.tree.Find(string(dependency.URN))
			if user == nil || used == nil || dependency.Type == pkgresource.ResourceParent || moves[state.URN] == moves[dependency.URN] {
				continue
			}
			if used.Type == StackReferenceType { // each blueprint declares its own
				continue
			}
			if cut := (Dependency{m.tree.Owner(user).Name, m.tree.Owner(used).Name, moves[state.URN]}); !slices.Contains(m.Cut, cut) {
				m.Cut = append(m.Cut, cut)
			}
		}
	}
}

// remainder is the source without the resources, and without its dependencies on them.
func (m *Move) remainder() *deploy.Snapshot {
	left, moves := *m.from.snapshot, map[*pkgresource.State]bool{}
	for _, state := range m.moving {
		moves[state] = true
	}
	left.Resources = nil
	for _, state := range m.from.snapshot.Resources {
		if !moves[state] {
			left.Resources = append(left.Resources, state.Copy())
		}
	}
	left.Prune()
	return &left
}

// Apply makes the three writes. Command repeats the move, and is shown by any run that finds it unfinished.
func (m *Move) Apply(ctx context.Context, command string) (err error) {
	ctx = context.WithoutCancel(ctx)
	for _, side := range []*side{&m.from, &m.to} {
		if side.snapshot.SecretsManager, err = side.key(ctx, m.ask); err != nil {
			return err
		}
		if err := side.checkUnchanged(ctx, side.state); err != nil {
			return err
		}
	}
	name, remainder := m.Resources[0].Name, m.remainder()
	kept := m.from.keptBefore
	if kept == 0 { // otherwise the stored state has the marks, and is no way back
		if kept, err = m.from.keep(ctx, fmt.Sprintf("the state before moving %s to %s", name, m.to.ID())); err != nil {
			return err
		}
	}
	if !m.Resumed {
		if _, err := m.to.keep(ctx, fmt.Sprintf("the state before moving %s from %s", name, m.from.ID())); err != nil {
			return err
		}
		m.mark(command, kept)
		if err := m.from.write(ctx, m.from.snapshot); err != nil {
			return err
		}
		if err := m.to.write(ctx, m.to.snapshot); err != nil {
			return err
		}
	}
	return m.from.write(ctx, remainder)
}

// write looks for another run's changes first, since Pulumi Cloud cannot be locked.
func (s *side) write(ctx context.Context, snapshot *deploy.Snapshot) (err error) {
	if err := s.checkUnchanged(ctx, s.state); err != nil {
		return err
	}
	if err := s.saveSnapshot(ctx, snapshot); err != nil {
		return err
	}
	s.state, err = s.store.load(ctx)
	return err
}

func (m *Move) mark(command string, kept int) {
	var unprotected []property.Value
	for _, state := range m.moving {
		if !state.Protect {
			state.Protect, unprotected = true, append(unprotected, property.New(string(state.URN)))
		}
	}
	top := m.moving[0]
	top.Outputs = top.Outputs.Copy()
	top.Outputs[movingOutput] = resource.ToResourcePropertyValue(property.New(map[string]property.Value{
		"to": property.New(m.to.ID().String()), "command": property.New(command), "kept": property.New(float64(kept)), "unprotected": property.New(unprotected),
	}))
}

func (m *Move) unmark() {
	marked := markOf(m.moving[0])
	m.from.keptBefore = int(marked.Get("kept").AsNumber())
	for _, state := range m.moving {
		if slices.ContainsFunc(marked.Get("unprotected").AsArray().AsSlice(), func(urn property.Value) bool { return urn.AsString() == string(state.URN) }) {
			state.Protect = false
		}
	}
	delete(m.moving[0].Outputs, movingOutput)
}

func markOf(state *pkgresource.State) property.Map {
	if marked := state.Outputs[movingOutput]; marked.IsObject() {
		return resource.FromResourcePropertyMap(marked.ObjectValue())
	}
	return property.Map{}
}

// checkNotMoving refuses a state whose resources another may hold too.
func checkNotMoving(snapshot *deploy.Snapshot) error {
	for _, state := range snapshot.Resources {
		if marked := markOf(state); marked.Len() > 0 {
			return RefusedError{fmt.Sprintf("a move of %s out of stack %s was interrupted\nFinish it, from the folder where it was started:\n  %s",
				state.URN.Name(), state.URN.Stack(), marked.Get("command").AsString())}
		}
	}
	return nil
}

// isCopyOf goes by the time of creation, which tells a component from another of its name and outlasts updates.
func isCopyOf(copied, original *pkgresource.State) bool {
	return copied.ID == original.ID && copied.Created != nil && original.Created != nil && copied.Created.Equal(*original.Created)
}

// stamp gives a resource from before Pulumi recorded such times something for isCopyOf to go by.
func stamp(state *pkgresource.State) {
	if state.Created == nil {
		state.Created = new(time.Now().UTC())
	}
}
