// Package deploy is the workflow of preview, up, refresh and destroy: validate, preview, put the
// changes before the guard, ask, apply, and say how it ended.
package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/display"
	"github.com/secopslog/blueprint/internal/enforce"
	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/guard"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/resource"
	"github.com/secopslog/blueprint/internal/savedplan"
	"github.com/secopslog/blueprint/internal/validate"
	"github.com/secopslog/blueprint/policy"
)

// Run is one command on one stack. It is used once.
type Run struct {
	Blueprint *load.Blueprint
	Program   engine.Program
	Open      engine.OpenOptions
	Options   engine.Options
	Consent   guard.Consent
	Policies  []*policy.Rule
	// SettingsFile is read in place of .blueprint.yaml, if it is set.
	SettingsFile string
	// Yes goes ahead without asking, and Verbose shows every child with its values.
	Yes, Verbose bool
	// Exempt says which of the stacks that read this one need no protection, since the same command
	// destroys or updates them too. Survey lets its runs share one search for them. Both may be nil.
	Exempt func(reader engine.StackID) bool
	Survey *engine.Survey
	// SavePlan is written by a preview that passes, and Plan is all that Up may do. Both may be nil.
	SavePlan, Plan *savedplan.File
	// JSON keeps what Document needs.
	JSON bool

	Out, Err io.Writer
	// Ask prints a prompt and reads a line. It is nil where there is no terminal.
	Ask func(prompt string) string

	operation engine.Operation
	stack     *engine.Stack
	checked   validate.Outcome
	simulated []finding.Finding
	foreseen  map[string]*resource.Resource
	future    futureIDs
	policies  *enforce.Policies
	drift     enforce.Drift
	readers   []guard.Reader
	progress  atomic.Pointer[display.Progress]
	warned    map[resource.Diagnostic]bool
	// futureOfOthers is the future of each stack in Options.Previewed.
	futureOfOthers []futureIDs
	// qualifier goes before the names of resources, where several stacks run at once.
	qualifier string
	// reported holds the findings that have been printed, where several stacks run at once.
	reported map[string]bool
	// folder is the blueprint's, from the one that was searched, where several stacks run at once.
	folder      string
	previewOnly bool
	record      record
}

// ErrRefused ends a run whose output already says why the guard refused it.
var ErrRefused = errors.New("the guard refused the run")

var errDeclined = refuse("not confirmed, so nothing was changed")

func refuse(format string, args ...any) error {
	return engine.RefusedError{Reason: fmt.Sprintf(format, args...)}
}

// RequireStackFile keeps a mistyped name from becoming a new stack.
func RequireStackFile(blueprint *load.Blueprint, stack string) error {
	if blueprint.Stack(stack) != nil {
		return nil
	}
	advice := "Create it with `blueprint stack init " + stack + "`."
	if nearest := kit.Nearest(stack, blueprint.StackNames()); nearest != "" {
		advice = "Did you mean " + nearest + "? If not, create it with `blueprint stack init " + stack + "`."
	}
	return refuse("stack %s has no %s\n%s", stack, load.StackFileName(stack), advice)
}

// Agrees reports whether an answer is yes.
func Agrees(answer string) bool {
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes")
}

// Note prints a line if the engine is running. Any goroutine may call it.
func (r *Run) Note(message string) {
	if progress := r.progress.Load(); progress != nil {
		progress.Note(report.Escape(message))
	}
}

func (r *Run) pauseProgress() (resume func()) {
	if progress := r.progress.Load(); progress != nil {
		return progress.Pause()
	}
	return func() {}
}

func (r *Run) printf(format string, args ...any) { report.Printf(r.Out, format, args...) }

// begin makes the checks that need no backend.
func (r *Run) begin(operation engine.Operation) error {
	r.operation, r.warned = operation, map[resource.Diagnostic]bool{}
	r.Options.Notify, r.Open.PauseProgress = r.Note, r.pauseProgress
	if r.Options.LookOnly = r.previewOnly && r.SavePlan == nil; r.Plan != nil {
		r.Options.Approve = r.approve
	}
	if !r.Open.Sandbox && operation != engine.Destroy {
		if err := RequireStackFile(r.Blueprint, r.Program.Stack); err != nil {
			return err
		}
	}
	rules, err := repoconfig.For(r.Program.Dir, r.SettingsFile)
	r.policies = &enforce.Policies{Blueprint: r.Blueprint, Options: policy.Options{Catalog: r.Program.Catalog, Rules: r.Policies, Settings: rules}}
	if operation != engine.Up {
		return nil // A refresh takes only waivers from the settings, and can do without them.
	}
	if err != nil {
		return err
	}
	return r.validate(rules)
}

func (r *Run) open(ctx context.Context) (err error) {
	if r.stack, err = engine.Open(ctx, r.Program, r.Open); err != nil {
		return err
	}
	if err := r.openWithoutFile(ctx); err != nil {
		return err
	}
	r.showHeading()
	return nil
}

func (r *Run) showHeading() {
	place := "in " + r.stack.Location()
	if r.Open.Sandbox {
		place = "in the sandbox"
	}
	r.printf("Stack %s, %s\n\n", report.Escape(r.stack.ID().String()), report.Escape(place))
}

// change previews an operation under the stack's lock, and applies it if approve returns nil.
func (r *Run) change(ctx context.Context, operation engine.Operation, approve func(*engine.Preview) error) error {
	if err := r.begin(operation); err != nil {
		return err
	}
	if err := r.requireTerminal(); err != nil {
		return err
	}
	if err := r.open(ctx); err != nil {
		return err
	}
	defer r.stack.Unlock(ctx)
	if err := r.stack.Lock(ctx); err != nil {
		return err
	}
	preview, err := r.preview(ctx)
	if err != nil {
		return err
	}
	if err := approve(preview); err != nil {
		return err
	}
	return r.apply(ctx, preview)
}

func (r *Run) requireTerminal() error {
	if !r.Yes && r.Ask == nil {
		return refuse("cannot ask for confirmation without a terminal\nAdd --yes to run `blueprint %s` without being asked.", wordings[r.operation].command)
	}
	return nil
}

var wordings = map[engine.Operation]struct{ command, title string }{
	engine.Up:      {"up", "Deploying"},
	engine.Refresh: {"refresh", "Refreshing"},
	engine.Destroy: {"destroy", "Destroying"},
}

// preview works out the run and shows it.
func (r *Run) preview(ctx context.Context) (*engine.Preview, error) {
	if err := r.stack.UnlockSecrets(); err != nil { // it may prompt, so it comes before the live display
		return nil, err
	}
	stop := r.follow("Previewing")
	preview, err := r.workOut(ctx)
	if err == nil {
		err = r.holdToPlan(ctx, preview)
	}
	stop()
	return preview, r.showPreview(preview, err)
}

// workOut makes a preview without showing it. There is one after a failure too.
func (r *Run) workOut(ctx context.Context) (preview *engine.Preview, err error) {
	r.Options.Gate = func(changes []resource.Change) error { return r.guard(preview).Gate(changes) }
	if preview, err = r.previewAndForesee(ctx); err == nil {
		r.drift, err = r.policies.FindDrift(ctx, r.stack, r.operation, r.Options, preview)
	}
	if err == nil {
		err = r.findReaders(ctx, preview)
	}
	if err == nil && r.foreseen == nil {
		err = r.simulate(ctx, preview)
	}
	if err == nil {
		r.future = r.findFutureIDs(ctx, preview)
		r.notePreview(preview)
	}
	return preview, err
}

func changesAnything(result *engine.Result) bool {
	before, after := result.Outputs()
	return !before.Equals(after) || slices.ContainsFunc(result.Changes, display.Differs)
}

func (r *Run) follow(title string) (stop func()) {
	progress := display.New(r.Out).Follow(title)
	r.progress.Store(progress)
	return func() {
		r.progress.Store(nil)
		progress.Stop()
	}
}

func (r *Run) guard(preview *engine.Preview) guard.Guard {
	return guard.Guard{
		Catalog: r.Program.Catalog, Consent: r.Consent, Readers: r.readers, Whole: preview.Whole, Foreseen: r.future.inputs,
		DeletedEarlier: r.future.deletedEarlier,
		Destroying:     r.operation == engine.Destroy, Refreshing: r.operation == engine.Refresh,
	}
}

// review puts a preview before the guard.
func (r *Run) review(preview *engine.Preview) (err error) {
	verdict := r.guard(preview).Review(preview.Changes)
	r.Consent.Each(func(flag, name string) { err = cmp.Or(err, verdict.CheckName(flag, name)) })
	// The run that this one repeats may have deleted the resource before it stopped.
	if err != nil && !verdict.Refused() {
		report.Printf(r.Err, "warning: %s\n", report.Escape(err.Error()))
		err = nil
	}
	if r.showVerdict(verdict); verdict.Refused() {
		return cmp.Or(err, ErrRefused)
	}
	return err
}

func (r *Run) showVerdict(verdict guard.Verdict) {
	if held := slices.DeleteFunc(verdict.Split(true), guard.Loss.OfOutputs); r.operation == engine.Destroy && len(held) > 0 {
		r.printf("\nThe data or addresses of these resources will be lost:\n")
		guard.WriteLosses(r.Out, held)
		verdict.Losses = slices.DeleteFunc(slices.Clone(verdict.Losses), func(loss guard.Loss) bool { return loss.Allowed && !loss.OfOutputs() })
	}
	if len(verdict.Losses)+len(verdict.Conflicts)+len(verdict.Outages) > 0 {
		r.printf("\n")
		verdict.Write(r.Out)
	}
}

// agree asks before a run that changes something, unless --yes was given.
func (r *Run) agree(preview *engine.Preview, prompt string, agrees func(answer string) bool) error {
	if r.Yes || !changesAnything(preview.Result) && len(preview.Settled) == 0 {
		return nil
	}
	if r.printf("\n"); !agrees(r.Ask(prompt)) {
		return errDeclined
	}
	return nil
}

// apply carries out a previewed run and shows how it ended.
func (r *Run) apply(ctx context.Context, preview *engine.Preview) error {
	if err := r.stack.SetUpSecrets(ctx); err != nil {
		return err
	}
	r.printf("\n")
	stop := r.follow(wordings[r.operation].title)
	ended := r.carryOut(ctx, preview)
	stop()
	if ended.finished > 0 && !display.New(r.Out).Live() {
		r.printf("\n")
	}
	if err := r.showEnding(ctx, ended); err != nil {
		return err
	}
	r.printf("Done: %s%s\n", display.Done(ended.Changes), ended.elapsed)
	if r.Open.Sandbox {
		r.printf("This ran in the sandbox: nothing in AWS was created or changed.\n")
	}
	return nil
}

// ending is how a run ended.
type ending struct {
	*engine.Result
	err, staleGroups error
	finished         int // steps
	elapsed          string
	// remains says what the deletions left in AWS.
	remains []string
}

// carryOut applies a preview, and prints nothing but its steps.
func (r *Run) carryOut(ctx context.Context, preview *engine.Preview) (ended ending) {
	started, progress := time.Now(), r.progress.Load()
	var steps []resource.Step
	ended.Result, ended.err = r.stack.Apply(ctx, preview, func(step resource.Step) {
		steps = append(steps, step)
		if progress.Step(r.qualifier, step) {
			ended.finished++
		}
	})
	switch {
	case ended.err != nil:
	case r.operation == engine.Refresh:
		ended.Changes = r.drift.Mark(ended.Changes, r.operation)
	default:
		ended.staleGroups = r.policies.RefreshStaleGroups(ctx, r.stack, ended.Result, r.Options.Abandon)
	}
	if r.operation == engine.Destroy { // Its events carry no inputs.
		ended.remains = guard.Remains(r.Program.Catalog, preview.Changes)
	} else {
		ended.remains = guard.Remains(r.Program.Catalog, ended.Changes)
	}
	ended.elapsed = display.Elapsed(started)
	r.noteEnding(ctx, ended, steps)
	return ended
}

// showEnding prints a run's problems and outputs, and explains a failure.
func (r *Run) showEnding(ctx context.Context, ended ending) error {
	if err := r.showProblems(ended.Result); err != nil {
		return err
	}
	if ended.err != nil {
		return r.explainStop(ctx, ended.Result, ended.err, ended.finished)
	}
	if ended.staleGroups != nil {
		report.Printf(r.Err, "warning: the state still lists a removed security group rule; refresh before an audit: %s\n", report.Escape(ended.staleGroups.Error()))
	}
	if _, outputs := ended.Outputs(); outputs.Len() > 0 && r.operation == engine.Up {
		r.printf("Outputs:\n")
		display.New(r.Out).Outputs("  ", outputs, false)
		r.printf("\n")
	}
	for _, line := range ended.remains {
		r.printf("%s\n", report.Escape(line))
	}
	return nil
}
