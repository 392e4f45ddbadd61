package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"

	"github.com/pulumi/pulumi/pkg/v3/backend"
	"github.com/pulumi/pulumi/pkg/v3/cmd/pulumi/autonaming"
	pulumiengine "github.com/pulumi/pulumi/pkg/v3/engine"
	"github.com/pulumi/pulumi/pkg/v3/resource/deploy"
	"github.com/pulumi/pulumi/pkg/v3/resource/plugin"
	"github.com/pulumi/pulumi/pkg/v3/util/cancel"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/env"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/config"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/result"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/internal/sandbox"
)

// run is one pass of the engine. It is used once.
type run struct {
	kind          apitype.UpdateKind
	dryRun        bool
	offline       bool // everything that would call out is simulated
	packed        bool // see packRoot
	editedState   bool // the preview starts from a state that is not the stored one
	account       sandbox.Account
	exported      []property.Map // see Memory.exported
	definition    *definition
	options       Options
	targets       deploy.UrnTargets
	existing      map[string]bool                       // the URNs in the state, if there are targets
	untargeted    map[string][]string                   // see untargetedDependencies
	ignoreProtect bool                                  // for plans, which report protection themselves
	guard         *stepGuard                            // nil in a preview
	wrapCatalog   func(plugin.Provider) plugin.Provider // for plans, which watch what components are given
	notRetained   map[instance]bool                     // for a preview with targets, wronglyRetained of one without
	records       map[Named]property.Value              // see Preview.records
	progress      func(Step)
	onStart       func() error // called once the state is locked and loaded

	record    recorder
	host      *pluginHost
	terminate func() // ends the engine's context
}

func (r *run) engineOptions(organization string, settings config.Map, decrypter config.Decrypter) (pulumiengine.UpdateOptions, error) {
	autonamer, err := autonaming.ParseAutonamingConfig(autonaming.StackContext{
		Organization: organization, Project: r.definition.project.Name.String(), Stack: r.definition.Stack,
	}, settings, decrypter)
	options := pulumiengine.UpdateOptions{
		Parallel:             parallelism(),
		Refresh:              r.options.Refresh || r.definition.alwaysRefreshes() && !r.offline,
		IgnoreProtect:        r.ignoreProtect,
		Targets:              r.targets,
		Autonamer:            autonamer,
		HostFactory:          r.newHost,
		SkipPluginPreInstall: true, // it would look for the catalog in the plugin cache
	}
	if r.kind == apitype.UpdateUpdate {
		for i := range r.options.Analyzers {
			options.LocalPolicyPacks = append(options.LocalPolicyPacks,
				pulumiengine.LocalPolicyPack{Path: fmt.Sprint(builtInPolicy, i)})
		}
	}
	return options, err
}

// parallelism is PULUMI_PARALLEL, or Pulumi's default with a floor for small
// runners: steps mostly wait for AWS.
func parallelism() int32 {
	steps := cmp.Or(max(env.Parallel.Value(), 0), max(4*runtime.GOMAXPROCS(0), 16))
	return int32(min(steps, math.MaxInt32)) //nolint:gosec // bounded just here
}

func (r *run) newHost(ctx context.Context, sink, statusSink diag.Sink, _ plugin.DebugContext) (host plugin.Host, err error) {
	if r.onStart != nil {
		if err := r.onStart(); err != nil {
			return nil, err
		}
	}
	r.record.sink = sink
	r.host, err = newPluginHost(ctx, r, sink, statusSink)
	return r.host, err
}

// inMemory runs the engine with no backend and no checkpoints. It consumes the
// target's snapshot and, unless this is a preview, returns the one that results,
// even from a failed run.
func (r *run) inMemory(ctx context.Context, target *deploy.Target, stacks deploy.BackendClient) (*deploy.Snapshot, error) {
	options, err := r.engineOptions(target.Organization.String(), target.Config, target.Decrypter)
	if err != nil {
		return nil, err
	}
	events, wait := r.record.listen(r.progress)
	scope := interruption{r, ctx.Done()}.NewScope(ctx, events, r.dryRun)
	defer scope.Close()
	journal := newJournal()
	r.packed = true
	packRoot(target.Snapshot)

	operation := pulumiengine.Update
	switch r.kind {
	case apitype.RefreshUpdate:
		operation = pulumiengine.Refresh
	case apitype.DestroyUpdate:
		operation = pulumiengine.Destroy
	default:
	}
	_, _, err = operation(
		pulumiengine.UpdateInfo{Root: r.definition.root, Project: r.definition.project, Target: target},
		&pulumiengine.Context{Cancel: scope.Context(), Events: events, BackendClient: previewedStacks{stacks, r}, SnapshotManager: journal},
		options, r.dryRun)
	wait()
	err = errors.Join(r.finish(ctx, err), journal.Close())
	if r.dryRun {
		return nil, err
	}
	after, replayErr := journal.Snap(target.Snapshot)
	editRoot(after, unpacked)
	return after, errors.Join(err, replayErr)
}

// finish stops the plugins and says in this package's terms how the run ended.
func (r *run) finish(ctx context.Context, err error) error {
	if r.host != nil {
		_ = r.host.Close() // the outcome is settled, and Close kills what does not stop
	}
	if r.terminate != nil {
		r.terminate() // or two of the engine's goroutines wait for ever, and keep the whole run in memory
	}
	switch {
	case r.guard.vetoed() != nil:
		return r.guard.vetoed()
	case ctx.Err() != nil && (err == nil || result.IsBail(err) || errors.Is(err, context.Canceled)):
		return ErrInterrupted // cancelled while deleting, the engine skips the rest and reports success
	case err == nil:
		return nil
	case r.result().breaksPolicy():
		return RefusedError{"the blueprint violates a policy"}
	case r.result().shows(protected):
		return RefusedError{"the run would delete or replace a protected resource\n" + protected.advice}
	case result.IsBail(err):
		return ErrFailed
	}
	return err
}

func (r *run) result() *Result {
	result := r.record.result()
	if r.targets.IsConstrained() { // Pulumi reports a create that it skips as unchanged
		result.Changes = slices.DeleteFunc(result.Changes, func(c Change) bool { return c.Op == Same && c.Old != nil && !r.existing[c.Old.URN] })
	}
	if r.guard == nil {
		leaveBehind(result.Changes)
		showDeleted(result.Changes, r.wronglyRetained())
	}
	return result
}

func (r *run) wronglyRetained() map[instance]bool {
	if r.notRetained != nil {
		return r.notRetained
	}
	return wronglyRetained(r.definition.Catalog, r.record.result().Changes, r.kind == apitype.UpdateUpdate)
}

// interruption cancels the engine in two stages. After the first, steps under
// way finish and are saved.
type interruption struct {
	run    *run
	gently <-chan struct{}
}

func (i interruption) NewScope(ctx context.Context, _ chan<- pulumiengine.Event, _ bool) backend.CancellationScope {
	engineContext, source := cancel.NewContext(context.WithoutCancel(ctx))
	closed := make(chan struct{})
	i.run.terminate = source.Terminate
	go func() {
		select {
		case <-i.gently:
			source.Cancel()
		case <-closed:
			return
		}
		select {
		case <-i.run.options.Abandon:
			source.Terminate()
		case <-closed:
		}
	}()
	return scope{engineContext, closed}
}

type scope struct {
	context *cancel.Context
	closed  chan struct{}
}

func (s scope) Context() *cancel.Context { return s.context }
func (s scope) Close()                   { close(s.closed) }
