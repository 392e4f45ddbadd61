package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pulumi/pulumi/pkg/v3/resource/deploy"
	"github.com/pulumi/pulumi/pkg/v3/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/sandbox"
)

// errVetoed is what the engine is told; the caller gets the Gate's own error.
var errVetoed = errors.New("stopped by the guard")

// stepGuard puts a run's changes before the Gate as they become known. The
// backends offer no hook on steps, so it stands in three places:
//
//   - at a provider's diff, before a replacement deletes anything that depends on it;
//   - when the program ends, before any deletion, deletedWith children included;
//   - in front of each call that changes a resource, for whatever the others missed.
//
// A nil stepGuard lets everything pass.
type stepGuard struct {
	gate      Gate               // may be nil
	approve   func(Change) error // may be nil
	catalog   *kit.Catalog
	deletions *deletions
	record    *recorder
	targets   deploy.UrnTargets
	before    []*Resource     // the state that the run starts from
	ids       map[string]bool // of those resources

	ordering   sync.Mutex
	background background
	// ended is set once every resource is registered. A later diff only asks what deleting a target would replace.
	ended atomic.Bool

	mutex   sync.Mutex
	list    changeList // the preview, corrected
	running bool       // the program has started, so any refresh is over
	veto    error
}

func newStepGuard(r *run, p *Preview, deletions *deletions) *stepGuard {
	g := &stepGuard{
		gate: r.options.Gate, approve: r.options.Approve, catalog: r.definition.Catalog, record: &r.record, deletions: deletions,
		targets: r.targets, before: slices.Clone(p.before), ids: map[string]bool{},
	}
	for _, old := range p.before {
		g.ids[old.ID] = old.ID != ""
	}
	for _, change := range p.Changes {
		g.list.put(change)
	}
	return g
}

func (g *stepGuard) programStarted() {
	if g != nil {
		g.mutex.Lock()
		defer g.mutex.Unlock()
		g.running = true
	}
}

func (g *stepGuard) programRunning() bool {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return g.running
}

func (g *stepGuard) vetoed() error {
	if g == nil {
		return nil
	}
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return g.veto
}

// review corrects the list and asks the Gate. After one veto nothing passes.
func (g *stepGuard) review(changes ...Change) error {
	return g.reviewWith(g.check, changes)
}

// reviewDiff is review for a replacement that a diff foretells, whose inputs may still be the old ones.
func (g *stepGuard) reviewDiff(change Change) error {
	return g.reviewWith(func(change Change) {
		change.New = nil
		g.check(change)
	}, []Change{change})
}

func (g *stepGuard) reviewWith(check func(Change), changes []Change) error {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	risky := false
	for _, change := range changes {
		check(change)
		known, _ := g.list.find(keyOf(change))
		if change.Op == Replace && change.New == nil && known.New != nil {
			change.URN, change.Name, change.Parent, change.New = known.URN, known.Name, known.Parent, known.New
		}
		risky = risky || known.Op != change.Op || g.valuesMatter(change)
		g.list.put(change)
		if change.Op == Replace && known.Op != Replace && change.Retains() && g.veto == nil &&
			wronglyRetained(g.catalog, g.list.changes, true)[change.Old.Instance()] {
			g.veto = RefusedError{change.Name + " would be replaced, which the preview did not show\nRun the command again to see a new preview."}
		}
	}
	if risky && g.veto == nil && g.gate != nil {
		g.veto = g.ask()
	}
	if g.veto != nil {
		return errVetoed
	}
	return nil
}

// reviewAgain follows a read that found something in the way of a step which has passed its review.
func (g *stepGuard) reviewAgain() error {
	if g == nil {
		return nil
	}
	g.mutex.Lock()
	if g.veto == nil && g.gate != nil {
		g.veto = g.ask()
	}
	g.mutex.Unlock()
	return g.review()
}

// check vetoes a step on its own account. The caller holds the mutex.
func (g *stepGuard) check(change Change) {
	if g.veto = cmp.Or(g.veto, checkLeftBehind(change)); g.veto == nil && g.approve != nil {
		g.veto = g.approve(change)
	}
}

// ask calls the Gate, and with it a catalog's own functions. A panic there must not end a run unrecorded.
func (g *stepGuard) ask() (err error) {
	defer func() {
		if crash := recover(); crash != nil {
			err = fmt.Errorf("the guard panicked, and stopped the run: %v\n%s", crash, debug.Stack())
		}
	}()
	return g.gate(g.record.lookout.annotate(slices.Clone(g.list.changes)))
}

// valuesMatter reports a step that may need consent if its values are not those of the preview. A create
// is worth the time of a review only if it names something that exists, or can harm what it depends on.
func (g *stepGuard) valuesMatter(change Change) bool {
	facts := g.catalog.ResourceType(change.Type)
	if change.Op != Create {
		return change.Op == Update || change.Op == Replace || change.Op == Import || facts != nil && facts.Refuses != nil
	}
	for _, input := range change.New.Inputs.All {
		if input.IsString() && g.ids[input.AsString()] {
			return true
		}
	}
	return facts != nil && facts.Harm != nil && slices.ContainsFunc(change.New.Dependencies, func(urn string) bool {
		dependency, _ := g.list.find(changeKey{instance: instance{URN: urn}})
		return dependency.Op != Create
	})
}

// beforeCall reviews the steps announced so far, the caller's own among them.
func (g *stepGuard) beforeCall() error {
	if !g.programRunning() {
		return g.review()
	}
	g.record.catchUp()
	// Reviews must not overtake each other: the one that takes a step may not be its caller's.
	g.ordering.Lock()
	defer g.ordering.Unlock()
	return g.review(g.record.takeAnnounced()...)
}

// beforeDeletes reviews the deletion of all that the program did not register.
func (g *stepGuard) beforeDeletes() error {
	if g == nil {
		return nil
	}
	if err := g.background.wait(g.record.sink); err != nil {
		return err
	}
	g.ended.Store(true)
	g.record.catchUp()
	changes := g.record.result().Changes
	accounted := map[instance]bool{}
	for _, change := range changes {
		if change.Old != nil && change.Op != Drift {
			accounted[change.Old.Instance()] = true
		}
	}
	for _, old := range g.before {
		if !accounted[old.Instance()] && g.targets.Contains(resource.URN(old.URN)) {
			changes = append(changes, newChange(Delete, old, nil))
		}
	}
	return g.review(changes...)
}

// beforeForgetting lets a refresh drop only what its preview showed. Reads end in
// any order, so a veto alone would come too late for the children read before it.
func (g *stepGuard) beforeForgetting(change Change) error {
	g.mutex.Lock()
	_, shown := g.list.find(keyOf(change))
	g.mutex.Unlock()
	if err := g.review(change); err != nil || shown {
		return err
	}
	return errors.New("it existed during the preview but cannot be found now, so it stays in the state")
}

// changeID follows a refresh that gives a resource another id, so that the old one is not taken for deleted.
func (g *stepGuard) changeID(urn resource.URN, from, to resource.ID) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	for i, old := range g.before {
		if old.URN == string(urn) && old.ID == string(from) {
			refreshed := *old
			refreshed.ID, g.before[i] = string(to), &refreshed
		}
	}
}

// previewed finds what the preview knew of a resource, under its old or new URN. Where an old copy
// has the same id, it is the current one.
func (g *stepGuard) previewed(urn resource.URN, id resource.ID) (match Change, found bool) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	for _, change := range g.list.changes {
		if change.Old != nil && change.Old.ID == string(id) && (change.URN == string(urn) || change.Old.URN == string(urn)) {
			if match, found = change, true; !change.Old.OldCopy {
				break
			}
		}
	}
	return match, found
}

type gatedProvider struct {
	plugin.Provider
	guard *stepGuard
}

func (p gatedProvider) Diff(ctx context.Context, request plugin.DiffRequest) (plugin.DiffResponse, error) {
	diff, err := p.Provider.Diff(ctx, request)
	if err != nil || diff.Changes != plugin.DiffSome || !diff.Replace() || !p.guard.programRunning() || p.guard.ended.Load() {
		return diff, err
	}
	change, found := p.guard.previewed(request.URN, request.ID)
	if !found || change.Op == Create { // an earlier run has deleted it
		return diff, nil
	}
	replacement := *cmp.Or(change.New, change.Old)
	replacement.Inputs = request.NewInputs
	// The engine asks for a new automatic name only after this diff.
	if facts := p.guard.catalog.ResourceType(change.Type); sandbox.AutoNamed(facts, request.NewInputs) {
		replacement.Inputs = replacement.Inputs.Set(facts.AutoName.Property, kit.Unknown())
	}
	change.Op, change.New, change.Reasons = Replace, &replacement, reasons(diff)
	change.DeleteFirst = change.DeleteFirst || diff.DeleteBeforeReplace
	return diff, p.guard.reviewDiff(change)
}

func (p gatedProvider) Read(ctx context.Context, request plugin.ReadRequest) (plugin.ReadResponse, error) {
	read, err := p.Provider.Read(ctx, request)
	if err == nil && read.ID != "" && read.ID != request.ID {
		p.guard.changeID(request.URN, request.ID, read.ID)
	}
	if err != nil || read.ID != "" && read.Outputs != nil {
		return read, err
	}
	change, found := p.guard.previewed(request.URN, request.ID)
	if !found {
		return read, nil
	}
	return read, p.guard.beforeForgetting(newChange(Forget, change.Old, nil))
}

func (p gatedProvider) Create(ctx context.Context, request plugin.CreateRequest) (plugin.CreateResponse, error) {
	if err := p.guard.beforeCall(); err != nil {
		return plugin.CreateResponse{}, err
	}
	return p.Provider.Create(ctx, request)
}

func (p gatedProvider) Update(ctx context.Context, request plugin.UpdateRequest) (plugin.UpdateResponse, error) {
	if err := p.guard.beforeCall(); err != nil {
		return plugin.UpdateResponse{}, err
	}
	return p.Provider.Update(ctx, request)
}

func (p gatedProvider) Delete(ctx context.Context, request plugin.DeleteRequest) (plugin.DeleteResponse, error) {
	if err := p.guard.beforeCall(); err != nil {
		return plugin.DeleteResponse{}, err
	}
	facts := p.guard.catalog.ResourceType(string(request.URN.Type()))
	if request = reread(ctx, p.Provider, facts, request); facts.ReadsSettingBeforeDelete() {
		if err := p.guard.reviewReread(request); err != nil {
			return plugin.DeleteResponse{}, err
		}
	}
	p.guard.deletions.attempt(string(request.URN), string(request.ID))
	return deleteProtected(ctx, p.Provider, facts, request)
}
