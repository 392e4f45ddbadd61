package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/pulumi/pulumi/pkg/v3/resource/deploy"
	"github.com/pulumi/pulumi/pkg/v3/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// errVetoed is what the engine is told; the caller gets the Gate's own error.
var errVetoed = errors.New("stopped by the guard")

// checkpoint puts a run's changes before the Gate as they become known. The
// backends offer no hook on steps, so it stands in three places:
//
//   - at a provider's diff, before a replacement deletes anything that depends on it;
//   - when the program ends, before any deletion, deletedWith children included;
//   - in front of each call that changes a resource, for whatever the others missed.
//
// A nil checkpoint lets everything pass.
type checkpoint struct {
	gate    Gate
	record  *recorder
	targets deploy.UrnTargets
	before  []*Resource // the state that the run starts from

	ordering sync.Mutex

	mutex   sync.Mutex
	list    changeList // the preview, corrected
	running bool       // the program has started, so any refresh is over
	veto    error
}

func newCheckpoint(r *run, preview []Change, before []*Resource) *checkpoint {
	c := &checkpoint{gate: r.options.Gate, record: &r.record, targets: r.targets, before: before}
	for _, change := range preview {
		c.list.put(change)
	}
	return c
}

func (c *checkpoint) programStarted() {
	if c != nil {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.running = true
	}
}

func (c *checkpoint) programRunning() bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.running
}

func (c *checkpoint) vetoed() error {
	if c == nil {
		return nil
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.veto
}

// review corrects the list and asks the Gate. After one veto nothing passes.
func (c *checkpoint) review(changes ...Change) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	risky := false
	for _, change := range changes {
		known, _ := c.list.find(change.key())
		if change.Op == Replace && change.New == nil && known.New != nil {
			change.New = known.New
			change = change.named()
		}
		// An update or replacement that was previewed may now have other values.
		risky = risky || known.Op != change.Op || change.Op == Update || change.Op == Replace
		c.list.put(change)
	}
	if risky && c.veto == nil {
		c.veto = c.gate(slices.Clone(c.list.changes))
	}
	if c.veto != nil {
		return errVetoed
	}
	return nil
}

// beforeCall reviews the steps announced so far, the caller's own among them.
func (c *checkpoint) beforeCall() error {
	if !c.programRunning() {
		return c.review()
	}
	c.record.catchUp()
	// Reviews must not overtake each other: the one that takes a step may not be its caller's.
	c.ordering.Lock()
	defer c.ordering.Unlock()
	return c.review(c.record.takeAnnounced()...)
}

// beforeDeletes reviews the deletion of all that the program did not register.
func (c *checkpoint) beforeDeletes() error {
	if c == nil {
		return nil
	}
	c.record.catchUp()
	changes := c.record.result().Changes
	accounted := map[string]bool{}
	for _, change := range changes {
		if change.Old != nil && change.Op != Drift {
			accounted[change.Old.URN] = true
		}
	}
	for _, old := range c.before {
		if !accounted[old.URN] && c.targets.Contains(resource.URN(old.URN)) {
			changes = append(changes, Change{Op: Delete, Old: old}.named())
		}
	}
	return c.review(changes...)
}

// beforeForgetting lets a refresh drop only what its preview showed. Reads end in
// any order, so a veto alone would come too late for the children read before it.
func (c *checkpoint) beforeForgetting(change Change) error {
	c.mutex.Lock()
	_, shown := c.list.find(change.key())
	c.mutex.Unlock()
	if err := c.review(change); err != nil || shown {
		return err
	}
	return errors.New("it was there in the preview and cannot be found now, so it stays in the state")
}

// previewed finds what the preview knew of a resource, under its old or new URN.
func (c *checkpoint) previewed(urn resource.URN, id resource.ID) (Change, bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, change := range c.list.changes {
		if change.Old != nil && change.Old.ID == string(id) && (change.URN == string(urn) || change.Old.URN == string(urn)) {
			return change, true
		}
	}
	return Change{}, false
}

type gatedProvider struct {
	plugin.Provider
	checkpoint *checkpoint
}

func (p gatedProvider) Diff(ctx context.Context, request plugin.DiffRequest) (plugin.DiffResponse, error) {
	diff, err := p.Provider.Diff(ctx, request)
	if err != nil || diff.Changes != plugin.DiffSome || !diff.Replace() || !p.checkpoint.programRunning() {
		return diff, err
	}
	change, found := p.checkpoint.previewed(request.URN, request.ID)
	if !found {
		return diff, nil
	}
	replacement := *cmp.Or(change.New, change.Old)
	replacement.Inputs = request.NewInputs
	change.Op, change.New, change.Reasons = Replace, &replacement, reasons(diff)
	return diff, p.checkpoint.review(change)
}

func (p gatedProvider) Read(ctx context.Context, request plugin.ReadRequest) (plugin.ReadResponse, error) {
	read, err := p.Provider.Read(ctx, request)
	if err != nil || read.ID != "" && read.Outputs != nil {
		return read, err
	}
	change, found := p.checkpoint.previewed(request.URN, request.ID)
	if !found {
		return read, nil
	}
	return read, p.checkpoint.beforeForgetting(Change{Op: Forget, Old: change.Old}.named())
}

func (p gatedProvider) Create(ctx context.Context, request plugin.CreateRequest) (plugin.CreateResponse, error) {
	if err := p.checkpoint.beforeCall(); err != nil {
		return plugin.CreateResponse{}, err
	}
	return p.Provider.Create(ctx, request)
}

func (p gatedProvider) Update(ctx context.Context, request plugin.UpdateRequest) (plugin.UpdateResponse, error) {
	if err := p.checkpoint.beforeCall(); err != nil {
		return plugin.UpdateResponse{}, err
	}
	return p.Provider.Update(ctx, request)
}

func (p gatedProvider) Delete(ctx context.Context, request plugin.DeleteRequest) (plugin.DeleteResponse, error) {
	if err := p.checkpoint.beforeCall(); err != nil {
		return plugin.DeleteResponse{}, err
	}
	return p.Provider.Delete(ctx, request)
}
