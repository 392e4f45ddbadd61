package deploy

import (
	"context"
	"errors"
	"strings"

	"github.com/secopslog/blueprint/internal/display"
	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/guard"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/resource"
)

// previewAll previews every stack, shows those that have something to say, and puts each before the guard.
// One that fails stops all: what the changes of the stacks that it reads would do to it is not known.
func (e *Environment) previewAll(ctx context.Context) error {
	c := e.Command
	for _, m := range e.members { // it may prompt, so it comes before the live display
		if m.err = e.group.AskForPassphrase(m.stack); m.err != nil {
			return e.failures()
		}
	}
	defer context.AfterFunc(ctx, e.group.Interrupt)()
	stop := c.follow("Previewing " + report.Plural(len(e.members), "stack"))
	e.inOrder(ctx, func(m *member) error { return m.previewInOrder(ctx) })
	stop()
	if ctx.Err() != nil {
		return errInterruptedEarly
	}
	e.orderByState()

	var reviewed []guard.Reviewed
	var all []resource.Change
	for _, m := range e.members {
		m.summary = "not deployed"
		if m.preview != nil {
			m.err = m.review(m.err)
			m.summary, all = describe(m.preview.Result, display.Planned), append(all, m.preview.Changes...)
		}
		reviewed = append(reviewed, guard.Reviewed{Qualifiers: m.qualifiers, Verdict: m.verdict})
	}
	e.showSummary()
	return e.concludePreviews(all, c.Consent.CheckNames(reviewed))
}

// previewInOrder follows the previews of the stacks that m reads.
func (m *member) previewInOrder(ctx context.Context) (err error) {
	if m.undeployed {
		return nil
	}
	if err := m.stack.UnlockSecrets(); err != nil {
		return err
	}
	for _, other := range m.reads {
		if other.previewedOutputs != nil && other.stack.SharesBackend(m.stack) {
			m.Options.Previewed = append(m.Options.Previewed, engine.Previewed{Stack: other.stack, Outputs: *other.previewedOutputs})
			m.futureOfOthers = append(m.futureOfOthers, other.future)
		}
	}
	if m.preview, err = m.workOut(ctx); err == nil {
		err = m.holdToPlan(ctx, m.preview)
	}
	if before, after := m.preview.Outputs(); m.preview.Empty || !before.Equals(after) {
		m.previewedOutputs = &after
	}
	return err
}

// review shows a member's preview, unless there is nothing to say, and returns why it cannot go ahead.
func (m *member) review(previewErr error) error {
	p := m.preview
	if previewErr == nil {
		verdict := m.guard(p).Review(p.Changes)
		verdict.Qualifier, m.verdict = m.qualifier, &verdict
		if !changesAnything(p.Result) && !verdict.Refused() && len(p.Diagnostics)+len(p.Violations)+len(p.Pending)+len(m.drift) == 0 {
			return nil
		}
	}
	m.showHeading()
	defer m.printf("\n")
	if err := m.showPreview(p, previewErr); err != nil {
		return err
	}
	if err := m.checkPending(p); err != nil {
		return err
	}
	if m.showVerdict(*m.verdict); m.verdict.Refused() {
		return ErrRefused
	}
	return nil
}

// concludePreviews gives the total, or else all the consent that is missing and the other failures.
func (e *Environment) concludePreviews(all []resource.Change, misnamed error) error {
	c, heading := e.Command, "No changes"
	var flags []string
	for _, m := range e.members {
		if errors.Is(m.err, ErrRefused) && len(m.verdict.Conflicts) == 0 {
			flags = append(flags, m.verdict.Flags()...)
		}
		if m.preview != nil && changesAnything(m.preview.Result) {
			heading = "Preview"
		}
	}
	if len(flags) > 0 {
		c.printf("\nTo go ahead anyway in all stacks, add: %s\n", report.Escape(strings.Join(flags, " ")))
	}
	failure := e.failures()
	if failure == nil {
		c.printf("\n%s: %s, in %s\n", heading, display.Planned(all), report.Plural(len(e.members), "stack"))
	}
	if misnamed != nil && errors.Is(failure, ErrRefused) {
		return misnamed
	} else if misnamed != nil { // The run that this one repeats may have deleted the resource before it stopped.
		report.Printf(c.Err, "warning: %s\n", report.Escape(misnamed.Error()))
	}
	if failure != nil && !e.members[0].previewOnly {
		c.printf("\nNo stack was changed.\n")
	}
	return failure
}
