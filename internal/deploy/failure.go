package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/guard"
	"github.com/secopslog/blueprint/internal/report"
)

// explainStop says where a run that did not finish left the stack, and what to do next.
func (r *Run) explainStop(ctx context.Context, result *engine.Result, err error, finished int) error {
	saved := fmt.Sprintf("The state is saved, with %s done.", report.Plural(finished, "step"))
	if stopped, ok := errors.AsType[*guard.Refusal](err); ok {
		stopped.Write(r.Out)
		return refuse("%s\n%s", err, strings.TrimSpace(saved+" "+r.again("")))
	}
	if errors.As(err, new(beyondPlan)) {
		return refuse("the run was stopped, because it would make changes that are not in %s:\n  %s\n%s\n%s", r.Plan.Name, err, saved, planAgain)
	}
	next := saved + " " + r.again("Fix the cause, then run the same command again.")
	if errors.Is(err, engine.ErrInterrupted) {
		next = saved + " " + r.again("Run the same command again to continue.")
	}
	pending, _ := r.stack.Pending(context.WithoutCancel(ctx)) // the next run reports them too
	if advice := r.pendingAdvice(pending); advice != "" {
		next = "The state is saved, but " + advice
	}
	return r.explainFailure("the run", result, err, next)
}

func (r *Run) explainFailure(what string, result *engine.Result, err error, next string) error {
	advice := engine.Advice(r.operation, result, err)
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

// pendingAdvice says which steps were cut off and how to settle them, or is empty.
func (r *Run) pendingAdvice(pending []engine.Pending) string {
	if len(pending) == 0 {
		return ""
	}
	var text strings.Builder
	fmt.Fprintf(&text, "the stack has %s:\n", report.Plural(len(pending), "pending operation"))
	for _, step := range pending {
		verb := "change"
		if step.Create {
			verb = "create"
		}
		fmt.Fprintf(&text, "  %s %s (%s)\n", verb, report.Escape(step.Name), report.Escape(step.Type))
		if id := step.ImportID(r.Program.Catalog); step.Create && id != "" {
			fmt.Fprintf(&text, "    if it exists, its ID is %s\n", report.Escape(id))
		}
	}
	refresh := "  blueprint refresh " + r.Program.Arguments()
	if !hasPendingCreate(pending) {
		return text.String() + "Refresh the stack to find out how they ended:\n" + refresh
	}
	return text.String() + "An interrupted create may still have created its resource. Look for each one in AWS.\n" +
		"Add those that exist to the state by their import ID, and clear the rest:\n" + refresh + " --adopt NAME=ID --clear-pending"
}

func hasPendingCreate(pending []engine.Pending) bool {
	return slices.ContainsFunc(pending, func(step engine.Pending) bool { return step.Create })
}

// warnOfPending tells of steps that an earlier run left unsettled.
func (r *Run) warnOfPending(pending []engine.Pending) {
	if advice := r.pendingAdvice(pending); advice != "" {
		report.Printf(r.Err, "\nwarning: the last run was interrupted, and %s\n", advice)
	}
}
