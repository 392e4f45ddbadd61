package engine

import (
	"slices"
	"strings"
	"sync"

	pulumiengine "github.com/pulumi/pulumi/pkg/v3/engine"
	pkgresource "github.com/pulumi/pulumi/pkg/v3/resource"
	"github.com/pulumi/pulumi/pkg/v3/resource/deploy"
	"github.com/pulumi/pulumi/pkg/v3/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/secopslog/blueprint/components/kit"
)

// markerURN tags the debug message that catchUp sends through the engine's queue.
const markerURN resource.URN = "urn:pulumi:marker::blueprint::blueprint:engine:Marker::marker"

// recorder turns the engine's events into a Result.
type recorder struct {
	sink     diag.Sink // writes to the queue that the events come from
	progress func(Step)
	ended    chan struct{}
	accounts accountTracker
	lookout  *lookout

	mutex         sync.Mutex
	list          changeList
	announced     []Change // since the last takeAnnounced
	imported      map[resource.URN]bool
	refreshing    map[resource.URN]bool
	diagnostics   []Diagnostic
	violations    []Violation
	failedCreates []*pkgresource.State
	failed        []Step
	callers       []string
	// unpublished lists, by component, the children made since it last registered its outputs.
	unpublished map[string][]*Resource
	// made lists, by component, all the children that the run has made.
	made    map[string][]*Resource
	markers []chan struct{}
	// goals is nil unless the run is for a Draft.
	goals []*pkgresource.State
}

// listen returns the channel to send events on, and a function that closes it
// and waits until they are all recorded.
func (r *recorder) listen(progress func(Step)) (events chan pulumiengine.Event, wait func()) {
	r.progress, r.ended = progress, make(chan struct{})
	r.refreshing, r.imported = map[resource.URN]bool{}, map[resource.URN]bool{}
	r.unpublished, r.made = map[string][]*Resource{}, map[string][]*Resource{}
	events = make(chan pulumiengine.Event, 64)
	go func() {
		defer close(r.ended)
		for event := range events {
			r.add(event)
		}
	}()
	return events, func() {
		close(events)
		<-r.ended
	}
}

// catchUp waits until every event sent so far is recorded. The engine announces
// a step before it calls the provider, but through a queue.
func (r *recorder) catchUp() {
	arrived := make(chan struct{})
	r.mutex.Lock()
	number := len(r.markers)
	r.markers = append(r.markers, arrived)
	r.mutex.Unlock()

	r.sink.Debugf(diag.StreamMessage(markerURN, "marker", int32(number))) //nolint:gosec // one per step
	select {
	case <-arrived:
	case <-r.ended:
	}
}

// takeAnnounced returns the changes that had a step begin since the last call.
func (r *recorder) takeAnnounced() []Change {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	announced := r.announced
	r.announced = nil
	return announced
}

func (r *recorder) add(event pulumiengine.Event) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	switch payload := event.Payload().(type) {
	case pulumiengine.ResourcePreEventPayload:
		r.noteGoal(payload.Metadata)
		r.addStep(payload.Metadata, Started)
	case pulumiengine.ResourceOutputsEventPayload:
		r.addStep(payload.Metadata, Finished)
	case pulumiengine.ResourceOperationFailedPayload:
		r.addStep(payload.Metadata, Failed)
	case pulumiengine.DiagEventPayload:
		r.addDiagnostic(payload)
	case pulumiengine.PolicyViolationEventPayload:
		r.violations = append(r.violations, Violation{
			URN:       string(payload.ResourceURN),
			Policy:    payload.PolicyName,
			Message:   plain(payload.Message),
			Mandatory: payload.EnforcementLevel == apitype.Mandatory && len(payload.Exceptions) == 0,
		})
	}
}

func (r *recorder) addStep(step pulumiengine.StepEventMetadata, status Status) {
	r.accounts.noteProvider(step)
	if providers.IsDefaultProvider(step.URN) || step.Old == nil && step.New == nil {
		return
	}
	if step.Op == deploy.OpRefresh || r.refreshing[step.URN] && status != Started {
		r.addRefresh(step, status)
		return
	}
	delete(r.refreshing, step.URN)
	if r.isBookkeeping(step) {
		return
	}
	change := r.list.mergeStep(step)
	if r.accounts.mark(&change); change.Account != nil {
		r.list.put(change)
	}
	if status == Started || change.Type == StackReferenceType { // whose outputs come with its end
		r.announced = append(r.announced, change)
	}
	action := opOf(step.Op)
	switch step.Op {
	case deploy.OpCreateReplacement:
		action = Create
	case deploy.OpDeleteReplaced:
		action = Delete
	}
	if action == Create && status == Failed && step.New.State != nil {
		r.failedCreates = append(r.failedCreates, step.New.State)
	}
	switch {
	case status == Failed:
		r.failed = append(r.failed, Step{Change: change, Action: action, Status: status})
	case status != Finished || change.New == nil:
	case !change.New.Custom:
		r.unpublished[change.URN] = nil
	case action == Create && change.New.ID != "":
		r.made[change.Parent] = append(r.made[change.Parent], change.New)
		if made, known := r.unpublished[change.Parent]; !known || made != nil {
			r.unpublished[change.Parent] = append(made, change.New)
		}
	}
	if action != Same && action != Replace {
		r.report(Step{Change: change, Action: action, Status: status})
	}
}

// isBookkeeping tells the steps that say nothing new about a resource.
func (r *recorder) isBookkeeping(step pulumiengine.StepEventMetadata) bool {
	switch step.Op {
	case deploy.OpImport, deploy.OpImportReplacement:
		r.imported[step.URN] = true
		return step.Op == deploy.OpImportReplacement // a replace step follows, which knows the old resource
	case deploy.OpSame:
		return r.imported[step.URN]
	}
	return step.Op == deploy.OpRemovePendingReplace
}

// addRefresh records what a read found. Its last event may name the outcome, in
// place of "refresh".
func (r *recorder) addRefresh(step pulumiengine.StepEventMetadata, status Status) {
	r.refreshing[step.URN] = true
	change := newChange(Same, resourceOfEvent(step.Old), resourceOfEvent(step.New))
	if status == Finished {
		change.Reasons = reasons(plugin.DiffResult{ChangedKeys: step.Diffs, DetailedDiff: step.DetailedDiff})
		if change.New == nil {
			change.Op = Forget
		} else if step.Op == deploy.OpUpdate || len(change.Reasons) > 0 {
			change.Op = Drift
		}
		// Before an update, what is unchanged gets its Change from the update's own step.
		if change.Op != Same || step.Op != deploy.OpRefresh {
			r.list.put(change)
		}
	}
	r.report(Step{Change: change, Action: Read, Status: status})
}

func (r *recorder) report(step Step) {
	if r.progress != nil {
		r.progress(step)
	}
}

func (r *recorder) addDiagnostic(event pulumiengine.DiagEventPayload) {
	if event.URN == markerURN {
		close(r.markers[event.StreamID])
		return
	}
	diagnostic := Diagnostic{URN: string(event.URN), Error: event.Severity == diag.Error, Message: plain(event.Message)}
	relevant := event.Severity == diag.Error || event.Severity == diag.Warning || event.Severity == diag.Infoerr ||
		strings.HasPrefix(diagnostic.Message, "eliding undecryptable secrets") // a StackReference's are then null
	if relevant && !event.Ephemeral && diagnostic.Message != "" && !slices.Contains(r.diagnostics, diagnostic) {
		r.diagnostics = append(r.diagnostics, diagnostic)
	}
}

func plain(message string) string { return strings.TrimSpace(colors.Never.Colorize(message)) }

func (r *recorder) result() *Result {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	changes := slices.Clone(r.list.changes)
	for i, change := range changes {
		// It was deleted ahead of a replacement that it depends on, and the program has not made it again.
		if change.Op == Replace && change.New == nil {
			changes[i] = newChange(Delete, change.Old, nil)
			changes[i].Account = change.Account
		}
	}
	return &Result{
		Changes:     r.lookout.annotate(changes),
		Diagnostics: withoutEchoes(r.diagnostics),
		Failed:      slices.Clone(r.failed),
		Callers:     slices.Clone(r.callers),
		Violations:  slices.Clone(r.violations),
	}
}

// lostCreates lists the creates that failed because their answer never came.
func (r *recorder) lostCreates() []*pkgresource.State {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.DeleteFunc(slices.Clone(r.failedCreates), func(state *pkgresource.State) bool {
		return state.ID != "" || !slices.ContainsFunc(r.diagnostics, func(d Diagnostic) bool {
			return d.URN == string(state.URN) && providerDied.matches(d)
		})
	})
}

// unfinished lists, by component, the ids of the new children that hold data and that its outputs never published.
func (r *recorder) unfinished(catalog *kit.Catalog) map[string][]string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	ids := map[string][]string{}
	for component, children := range r.unpublished {
		if holders := holderIDs(catalog, children); holders != nil {
			ids[component] = holders
		}
	}
	return ids
}
