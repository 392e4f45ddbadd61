package deploy

import (
	"context"
	"slices"

	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/resource"
)

// Preview shows what Up would do. It takes no lock, and writes nothing but a plan that is asked for.
func (r *Run) Preview(ctx context.Context, expectNoChanges bool) error {
	r.previewOnly = true
	if err := r.begin(engine.Up); err != nil {
		return err
	}
	if err := r.open(ctx); err != nil {
		return err
	}
	preview, err := r.preview(ctx)
	if err != nil {
		return err
	}
	if r.Open.Sandbox {
		r.printf("This preview used the sandbox, so it does not show what is in AWS.\n")
	}
	if err := r.checkPending(preview); err != nil {
		return err
	}
	if err := r.review(preview); err != nil {
		return err
	}
	if expectNoChanges && slices.ContainsFunc(preview.Changes, needsWork) {
		return refuse("no changes were expected, but there are some")
	}
	if r.SavePlan == nil {
		return nil
	}
	if err := r.addToPlan(ctx, preview); err != nil {
		return err
	}
	return r.writePlan()
}

// needsWork leaves out drift, which counts only where up would undo it.
func needsWork(change resource.Change) bool {
	return change.Op != resource.Drift && (change.Op != resource.Same || change.Options() != nil)
}

// Up deploys the blueprint.
func (r *Run) Up(ctx context.Context) error {
	return r.change(ctx, engine.Up, func(preview *engine.Preview) error {
		if err := r.checkPending(preview); err != nil {
			return err
		}
		if err := r.review(preview); err != nil {
			return err
		}
		return r.agree(preview, "Deploy these changes? [y/N] ", Agrees)
	})
}

// checkPending refuses an update, or a plan for one, after a create that was cut off. Going on could make a second copy,
// or fail on a range or name that the first one holds.
func (r *Run) checkPending(preview *engine.Preview) error {
	if r.operation == engine.Up && !r.Options.LookOnly && hasPendingCreate(preview.Pending) {
		return refuse("the last run was interrupted, and %s", r.pendingAdvice(preview.Pending))
	}
	r.warnOfPending(preview.Pending)
	return nil
}

// Refresh reads the real resources into the state.
func (r *Run) Refresh(ctx context.Context) error {
	var pending []engine.Pending
	err := r.change(ctx, engine.Refresh, func(preview *engine.Preview) error {
		for _, settled := range preview.Settled {
			if settled.ID == "" {
				r.printf("Clearing the pending create of %s\n", report.Escape(settled.Name))
			} else {
				r.printf("Adopting %s as %s\n", report.Escape(settled.ID), report.Escape(settled.Name))
			}
		}
		if err := r.review(preview); err != nil {
			return err
		}
		pending = slices.DeleteFunc(slices.Clone(preview.Pending), func(step engine.Pending) bool { return !step.Create })
		return r.agree(preview, "Record this in the state? Nothing in AWS will change. [y/N] ", Agrees)
	})
	if err == nil {
		r.warnOfPending(pending)
	}
	return err
}

// Destroy deletes the stack's resources.
func (r *Run) Destroy(ctx context.Context) error {
	return r.change(ctx, engine.Destroy, func(preview *engine.Preview) error {
		r.warnOfPending(preview.Pending)
		if err := r.review(preview); err != nil {
			return err
		}
		name := r.stack.ID().String() // every project has a dev
		return r.agree(preview, "Type the stack's name, "+name+", to destroy it: ", func(answer string) bool { return answer == name })
	})
}
