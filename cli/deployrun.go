package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/secopslog/blueprint/internal/display"
	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/guard"
	"github.com/secopslog/blueprint/internal/report"
)

// deployment is one preview, up, refresh or destroy, from its flags to its outcome.
type deployment struct {
	stackFlags
	yes, diff    bool
	allowDestroy []string
	settingsFile string
	options      engine.Options

	cmd      *cobra.Command
	chosen   *chosenStack
	opened   *engine.Stack
	out      display.Printer
	progress atomic.Pointer[display.Progress]
	warned   map[engine.Diagnostic]bool
}

func (d *deployment) register(cmd *cobra.Command) {
	d.stackFlags.register(cmd)
	cmd.Args = cobra.MaximumNArgs(1)
	cmd.Flags().BoolVar(&d.diff, "diff", false, "show old and new values")
	cmd.Flags().StringArrayVar(&d.options.Targets, "target", nil, "touch only this `NAME` or URN and its children")
}

func (d *deployment) registerYes(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&d.yes, "yes", "y", false, "go ahead without asking")
}

// runE reads the blueprint, runs a command's body and always releases the lock.
func (d *deployment) runE(body func() error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) (err error) {
		d.cmd, d.out, d.warned = cmd, display.New(cmd.OutOrStdout()), map[engine.Diagnostic]bool{}
		d.options.Notify = d.note
		collectLessOften()
		defer d.catchSignals()()
		if d.chosen, err = d.choose(cmd, args); err != nil {
			return err
		}
		d.chosen.options.Hush = d.hush
		defer func() {
			if d.opened != nil {
				d.opened.Unlock(cmd.Context())
			}
		}()
		return asRefusal(body())
	}
}

// catchSignals makes a first interrupt stop the run cleanly, and a second at once.
func (d *deployment) catchSignals() (release func()) {
	ctx, cancel := context.WithCancel(d.cmd.Context())
	d.cmd.SetContext(ctx)
	abandon, signals := make(chan struct{}), make(chan os.Signal, 2)
	d.options.Abandon = abandon
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	// A reader that went away, such as head, must not end a run midway.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() {
		if <-signals == nil {
			return
		}
		cancel()
		d.note("Stopping once the steps under way have ended. Interrupt again to stop now.")
		if <-signals != nil {
			signal.Stop(signals)
			close(abandon)
		}
	}()
	return func() {
		signal.Stop(signals)
		close(signals)
	}
}

// note prints a line if a run is under way.
func (d *deployment) note(message string) {
	if progress := d.progress.Load(); progress != nil {
		progress.Note(report.Escape(message))
	}
}

func (d *deployment) hush() (resume func()) {
	if progress := d.progress.Load(); progress != nil {
		return progress.Hush()
	}
	return func() {}
}

func (d *deployment) printf(format string, args ...any) {
	fmt.Fprintf(d.cmd.OutOrStdout(), format, args...)
}

// start opens the stack for a command that only looks.
func (d *deployment) start() error {
	if err := d.chosen.requireFile(); err != nil {
		return err
	}
	opened, err := engine.Open(d.cmd.Context(), d.chosen.program, d.chosen.options)
	if err != nil {
		return err
	}
	d.opened = opened
	place := "in " + opened.Location()
	if d.sandbox {
		place = "in the sandbox"
	}
	d.printf("Stack %s of %s, %s\n\n", d.chosen.program.Stack, report.Escape(d.chosen.blueprint.Name()), report.Escape(place))
	return nil
}

// startChanging opens and locks the stack for a command that needs consent.
func (d *deployment) startChanging() error {
	if err := d.chosen.requireFile(); err != nil {
		return err
	}
	if !d.yes && !isInteractive(d.cmd) {
		return refuse("there is no terminal to confirm in\nAdd --yes to run `blueprint %s` without being asked.", d.cmd.Name())
	}
	if err := d.start(); err != nil {
		return err
	}
	return d.opened.Lock(d.cmd.Context())
}

// preview works out the run and shows it.
func (d *deployment) preview(operation engine.Operation) (*engine.Preview, error) {
	if err := d.opened.UnlockSecrets(); err != nil { // it may prompt, so it comes before the live display
		return nil, err
	}
	stop := d.follow("Previewing")
	preview, err := d.opened.Preview(d.cmd.Context(), operation, d.options)
	stop()
	if problemErr := d.showProblems(preview.Result); problemErr != nil {
		return nil, problemErr
	}
	if err != nil {
		return nil, explainFailure("the preview", preview.Result, err, "Nothing was changed.")
	}
	if preview.Empty && operation == engine.Up && !d.sandbox {
		d.printf("That backend holds no resources of this stack yet.\n\n")
	}
	if d.out.Tree(preview.Changes, d.diff) {
		d.printf("\n")
	}
	if before, after := preview.Outputs(); operation == engine.Up && before.Len() > 0 && !before.Equals(after) {
		d.printf("Outputs:\n")
		d.out.Difference("  ", before, after)
		d.printf("\n")
	}
	if !changesAnything(preview.Result) {
		d.printf("No changes: ")
	} else {
		d.printf("Preview: ")
	}
	d.printf("%s\n", display.Planned(preview.Changes))
	return preview, nil
}

func changesAnything(result *engine.Result) bool {
	before, after := result.Outputs()
	return !before.Equals(after) || slices.ContainsFunc(result.Changes, display.Differs)
}

func (d *deployment) follow(title string) (stop func() (finished int)) {
	progress := d.out.Follow(title)
	d.progress.Store(progress)
	return func() int {
		d.progress.Store(nil)
		return progress.Stop()
	}
}

// review puts a preview before the guard, and the run that follows it too.
func (d *deployment) review(preview *engine.Preview) error {
	verdict := guard.Review(preview.Changes, d.allowDestroy)
	if err := verdict.UnmatchedError(); err != nil {
		return err
	}
	var text strings.Builder
	verdict.Write(&text)
	if text.Len() > 0 {
		d.printf("\n%s", text.String())
	}
	if verdict.Refused() {
		return errFindings
	}
	return nil
}

// agree asks before a run that changes something, unless --yes was given.
func (d *deployment) agree(preview *engine.Preview, question string) error {
	if d.yes || !changesAnything(preview.Result) && len(preview.Settled) == 0 {
		return nil
	}
	if d.printf("\n"); !confirm(d.cmd, question) {
		return errDeclined
	}
	return nil
}

var errDeclined = refuse("not confirmed, so nothing was changed")

// apply carries out a previewed run and shows how it ended.
func (d *deployment) apply(preview *engine.Preview, title string) error {
	if err := d.opened.SetUpSecrets(d.cmd.Context()); err != nil {
		return err
	}
	d.printf("\n")
	started := time.Now()
	stop := d.follow(title)
	result, err := d.opened.Apply(d.cmd.Context(), preview, d.progress.Load().Step)
	finished := stop()
	if finished > 0 && !d.out.Live() {
		d.printf("\n")
	}
	if problemErr := d.showProblems(result); problemErr != nil {
		return problemErr
	}
	if err != nil {
		return d.explainStop(result, err, finished)
	}
	if _, outputs := result.Outputs(); outputs.Len() > 0 && d.cmd.Name() == "up" {
		d.printf("Outputs:\n")
		d.out.Outputs("  ", outputs, false)
		d.printf("\n")
	}
	d.printf("Done: %s%s\n", display.Done(result.Changes), display.Elapsed(started))
	if d.sandbox {
		d.printf("This was the sandbox: nothing real was made or changed.\n")
	}
	return nil
}

// explainStop says where a run that did not finish left the stack, and what to do next.
func (d *deployment) explainStop(result *engine.Result, err error, finished int) error {
	if stopped, ok := errors.AsType[*guard.Refusal](err); ok {
		stopped.Write(d.cmd.OutOrStdout())
		return refuse("the guard stopped a step that the preview did not show\nThe state is saved, with %s done.",
			report.Plural(finished, "step"))
	}
	next := fmt.Sprintf("The state is saved, with %s done. Run `blueprint %s` again to go on.",
		report.Plural(finished, "step"), d.cmd.Name())
	pending, _ := d.opened.Pending(context.WithoutCancel(d.cmd.Context())) // the next run reports them too
	if advice := d.pendingAdvice(pending); advice != "" {
		next = "The state is saved, but " + advice
	}
	return explainFailure("the run", result, err, next)
}

func explainFailure(what string, result *engine.Result, err error, next string) error {
	advice := engine.Advice(result, err)
	switch {
	case errors.Is(err, engine.ErrInterrupted):
		return fmt.Errorf("%s was interrupted\n%s", what, next)
	case errors.Is(err, engine.ErrFailed):
		return fmt.Errorf("%s failed\n%s", what, strings.TrimSpace(advice+"\n"+next))
	case advice != "":
		return fmt.Errorf("%w\n%s", err, advice)
	}
	return err
}
