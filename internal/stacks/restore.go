package stacks

import (
	"context"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"

	"github.com/secopslog/blueprint/internal/deploy"
	"github.com/secopslog/blueprint/internal/display"
	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/guard"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/resource"
)

// Restore puts a state, which messages call name, in the place of a stack's.
func (s Session) Restore(ctx context.Context, stack *engine.Stack, state *apitype.UntypedDeployment, name string, consent guard.Consent) error {
	defer stack.Unlock(ctx)
	if err := stack.Lock(ctx); err != nil {
		return err
	}
	restoration, err := stack.PrepareRestore(ctx, state, name, s.Passphrase)
	if err != nil {
		return err
	}
	s.printf("Restoring %s to stack %s, in %s\n\n", report.Escape(name), stack.ID(), report.Escape(stack.Location()))
	s.showRestoration(restoration)
	if err := s.protectReaders(ctx, stack, restoration.Changes, consent); err != nil {
		return err
	}
	if err := s.Confirm("Replace the state? Nothing in AWS will change."); err != nil {
		return err
	}
	kept, err := restoration.Apply(ctx)
	if err != nil {
		return err
	}
	s.printf("Restored. Compare the state with the resources in AWS:\n  blueprint refresh %s\n", report.Escape(stack.Arguments()))
	if kept > 0 && !restoration.Unreadable {
		s.printf("The state that it replaced is version %d. To go back:\n  blueprint stack restore %[1]d %s\n", kept, report.Escape(stack.Arguments()))
	} else if kept > 0 {
		s.printf("The damaged state is kept in the history, as version %d.\n", kept)
	}
	return nil
}

// protectReaders refuses to take an output from a deployed stack that reads it.
func (s Session) protectReaders(ctx context.Context, stack *engine.Stack, changes []resource.Change, consent guard.Consent) error {
	readers, warnings, err := deploy.ReadersOf(ctx, stack, guard.Withdrawn(changes, false), nil, nil)
	if err != nil {
		return err
	}
	for _, warning := range warnings {
		s.printf("warning: %s\n", report.Escape(warning))
	}
	verdict := guard.Guard{Consent: consent, Readers: readers}.ReviewOutputs(changes)
	if verdict.Write(s.Out); verdict.Refused() {
		return refuse("other stacks read outputs that are missing from that state, so nothing was changed")
	}
	return nil
}

func (s Session) showRestoration(restoration *engine.Restoration) {
	if restoration.Unreadable {
		s.printf("The stack's state is damaged, so there is nothing to compare with.\n\n")
	}
	out := display.New(s.Out)
	// The tree's own words are those of a deployment.
	changes := slices.Clone(restoration.Changes)
	for i, change := range changes {
		if change.Op == resource.Delete {
			old := *change.Old
			old.RetainOnDelete, changes[i].Old = false, &old
		}
	}
	differs := out.TreeWith(changes, describeRestored)
	if differs {
		s.printf("\n")
	}
	if before, after := (&engine.Result{Changes: changes}).Outputs(); !before.Equals(after) {
		differs = true
		s.printf("Outputs:\n")
		out.Difference("  ", before, after)
		s.printf("\n")
	}
	if !differs {
		s.printf("The two states do not differ.\n\n")
	}
	if len(restoration.Pending) > 0 {
		s.printf("That state has %s, which `blueprint refresh` resolves.\n\n", report.Plural(len(restoration.Pending), "pending operation"))
	}
}

func describeRestored(change resource.Change) (lines []string) {
	if change.IsCloudResource() && change.Removes() {
		lines = append(lines, report.Escape(change.Old.ID)+" is removed from the state, and left unmanaged if it exists")
	}
	if change.IsCloudResource() && (change.Op == resource.Create || change.Op == resource.Replace) {
		lines = append(lines, report.Escape(change.New.ID)+" is added to the state, whether or not it exists")
	}
	if change.Op == resource.Update {
		differences := display.Differences(change.Old.Inputs, change.New.Inputs)
		if differences == nil {
			differences = display.Differences(change.Old.Outputs, change.New.Outputs)
		}
		for _, d := range differences {
			lines = append(lines, d.Path+": "+orAbsent(d.Old)+" → "+orAbsent(d.New))
		}
	}
	return append(lines, change.Options()...)
}

func orAbsent(value string) string {
	if value == "" {
		return "(none)"
	}
	return value
}
