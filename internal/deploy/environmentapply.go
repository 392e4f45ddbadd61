package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/secopslog/blueprint/internal/display"
	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/guard"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/resource"
)

// applyAll carries out the previews, and says what became of each stack.
func (e *Environment) applyAll(ctx context.Context) error {
	c, started := e.Command, time.Now()
	for _, m := range e.members { // it may prompt, so it comes before the live display
		if m.preview == nil {
			continue
		}
		if m.err = e.group.AskForNewPassphrase(m.stack); m.err != nil {
			return e.failures()
		}
	}
	c.printf("\n")
	stop := c.follow(wordings[c.operation].title + " " + report.Plural(len(e.members), "stack"))
	e.inOrder(ctx, func(m *member) error {
		defer func() { m.preview, m.verdict = nil, nil }() // they hold the whole state
		return e.applyOne(ctx, m)
	})
	stop()
	c.printf("\n")
	e.showSummary()

	finished := 0
	for _, m := range e.members {
		if m.err == nil && m.skipped == "" {
			finished++
		}
	}
	if finished < len(e.members) {
		again := "Run the same command again to continue"
		if c.Plan != nil {
			again = "Save a new plan to see what is left to do"
		}
		next := fmt.Errorf("%d of %s finished. %s", finished, report.Plural(len(e.members), "stack"), again)
		if failure := e.failures(); failure != nil {
			return fmt.Errorf("%w\n%w", failure, next)
		}
		return fmt.Errorf("the run was interrupted\n%w", next)
	}
	c.printf("\nDone: %s%s\n", report.Plural(finished, "stack"), display.Elapsed(started))
	if c.Open.Sandbox {
		c.printf("This ran in the sandbox: nothing in AWS was created or changed.\n")
	}
	return nil
}

func (e *Environment) applyOne(ctx context.Context, m *member) error {
	if m.preview == nil {
		return nil
	}
	if err := m.stack.SetUpSecrets(ctx); err != nil {
		return err
	}
	_, expected := m.preview.Outputs() // as its readers' previews saw them
	if slices.ContainsFunc(m.reads, func(other *member) bool { return other.surprised }) {
		if err := e.previewAgain(ctx, m); err != nil {
			return err
		}
	}
	m.progress.Store(e.Command.progress.Load())
	ended := m.carryOut(ctx, m.preview)
	m.progress.Store(nil)
	_, outputs := ended.Outputs()
	m.surprised, m.summary = !outputs.Equals(expected), describe(ended.Result, display.Done)+ended.elapsed
	if stopped, ok := errors.AsType[*guard.Refusal](ended.err); ok {
		stopped.Qualifier = m.qualifier
	}

	defer e.Command.pauseProgress()()
	if ended.err == nil && ended.staleGroups == nil && !changesAnything(ended.Result) &&
		!slices.ContainsFunc(ended.Diagnostics, func(d resource.Diagnostic) bool { return !m.warned[d] }) && len(ended.Violations) == 0 {
		return nil
	}
	if ended.err == nil {
		m.printf("%s is done: %s\n", report.Escape(m.label), m.summary)
	} else {
		m.printf("%s has stopped.\n", report.Escape(m.label))
	}
	return m.showEnding(ctx, ended)
}

// previewAgain works out a stack's update from the real outputs of those that it reads. The policies
// and the guard then judge known values before the first step, and nothing runs that was not shown.
func (e *Environment) previewAgain(ctx context.Context, m *member) (err error) {
	shown := m.preview
	m.Options.Previewed, m.futureOfOthers = nil, nil
	m.preview, err = m.workOut(ctx)
	unshown := exceeding(shown.Changes, m.preview.Changes)
	if err == nil && len(unshown) == 0 && len(m.drift) == 0 && !m.guard(m.preview).Review(m.preview.Changes).Refused() {
		return m.exceedsPlan()
	}
	defer e.Command.pauseProgress()()
	m.printf("\n")
	if err := m.review(err); errors.Is(err, ErrRefused) {
		return refuse("now that the stacks it reads are deployed, its changes need your consent, so it was not deployed")
	} else if err != nil {
		return err
	}
	return refuse("now that the stacks it reads are deployed, it would do more than its preview showed: %s\nIt was not deployed.",
		report.Clip(strings.Join(unshown, ", ")))
}

// exceeding lists what a second preview does to existing resources that goes beyond the first.
// It may create more: how many children a component has can follow from a value that was unknown.
func exceeding(first, second []resource.Change) (unshown []string) {
	severity := map[resource.Op]int{resource.Update: 1, resource.Replace: 2, resource.Delete: 3}
	allowed := map[resource.Instance]int{}
	for _, change := range first {
		if change.Old != nil {
			allowed[change.Old.Instance()] = max(allowed[change.Old.Instance()], severity[change.Op])
		}
	}
	for _, change := range second {
		if change.Old != nil && change.IsCloudResource() && severity[change.Op] > allowed[change.Old.Instance()] {
			unshown = append(unshown, string(change.Op)+" "+change.Name)
		}
	}
	return unshown
}

// describe sums up one stack's preview or run.
func describe(result *engine.Result, tally func([]resource.Change) string) string {
	if changesAnything(result) && !slices.ContainsFunc(result.Changes, display.Differs) {
		return "only outputs"
	}
	return tally(result.Changes)
}
