package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

// UnsavedError is a write of the state that failed. The last state that was saved is intact, and
// the text says what it lacks and how to go on.
type UnsavedError struct {
	stack  string
	cause  error
	advice string
}

func (e UnsavedError) Error() string {
	return fmt.Sprintf("cannot save the state of stack %s: %v\n%s", e.stack, e.cause, e.advice)
}

const (
	keptState    = "The last state that was saved is intact"
	onceWritable = "Once the state can be written, "
)

func (d *definition) unsaved(cause error) UnsavedError {
	return UnsavedError{d.Stack, cause, keptState + ".\n" + onceWritable + "repeat the command."}
}

// unsavedRun says what a run did after its last write. Pulumi records a step as pending before it
// calls the provider, so the stored state names each such step, and a refresh can settle it.
func (b *backendStore) unsavedRun(ctx context.Context, cause error, finished []Step) error {
	d := b.definition
	failure := d.unsaved(cause)
	pending, err := (&Stack{definition: d, store: b}).Pending(context.WithoutCancel(ctx))
	if err != nil {
		failure.advice = "The run was stopped, and the state cannot be read either."
		if len(finished) > 0 {
			failure.advice += " The last of these may not be recorded:"
		}
		for _, step := range finished {
			failure.advice += "\n" + describeFinished(step)
		}
		failure.advice += "\n" + onceWritable + "repeat the command. If it finds pending creates, adopt them by these IDs."
		return failure
	}
	if len(pending) == 0 {
		failure.advice = "The run was stopped. " + keptState + ", and records all that was changed.\n" + onceWritable + "repeat the command."
		return failure
	}

	var lines, adoptions []string
	var needsRefresh, stateOnly, unknown bool
	for _, operation := range pending {
		i := slices.IndexFunc(finished, func(step Step) bool {
			return step.URN == operation.URN && operation.Create == (step.Action == Create)
		})
		switch {
		case operation.Create && d.livesOnlyInState(operation.Type):
			stateOnly = true
			lines = append(lines, fmt.Sprintf("  %s (%s), which is not in use yet and will be created again by the next run", operation.Name, operation.Type))
		case i < 0:
			unknown, needsRefresh = unknown || operation.Create, needsRefresh || !operation.Create
			lines = append(lines, fmt.Sprintf("  %s (%s), whose outcome is unknown", operation.Name, operation.Type))
		case operation.Create:
			id := cmp.Or(operation.ImportID(d.Catalog), finished[i].New.ID)
			adoptions = append(adoptions, "--adopt", adoptionName(operation, pending)+"="+id)
			lines = append(lines, describeFinished(finished[i]))
		default:
			needsRefresh = needsRefresh || finished[i].Action != Delete
			lines = append(lines, describeFinished(finished[i]))
		}
	}
	if stateOnly && !unknown { // otherwise the next run says how to settle what is left
		adoptions = append(adoptions, "--clear-pending")
	}
	next := "repeat the command."
	if needsRefresh || len(adoptions) > 0 {
		next = strings.TrimSpace("run this, and then repeat the command:\n  blueprint refresh " + d.Arguments() + " " + shellquote.Join(adoptions...))
	}
	failure.advice = fmt.Sprintf("The run was stopped. %s, but does not record:\n%s\n%s%s", keptState, strings.Join(lines, "\n"), onceWritable, next)
	return failure
}

func describeFinished(step Step) string {
	verb, state := "updated", step.New
	switch step.Action {
	case Create:
		verb = "created"
	case Delete:
		verb, state = "deleted", step.Old
	default:
	}
	return fmt.Sprintf("  %s %s (%s) with the ID %s", verb, step.Name, step.Type, state.ID)
}

// adoptionName is the URN where children of different types share a name.
func adoptionName(create Pending, pending []Pending) string {
	if slices.ContainsFunc(pending, func(other Pending) bool { return other.Name == create.Name && other.URN != create.URN }) {
		return create.URN
	}
	return create.Name
}

// livesOnlyInState is true of the catalog's custom resources that call out to nothing.
func (d *definition) livesOnlyInState(token string) bool {
	declared := d.Catalog.ResourceType(token)
	return d.Catalog.Lookup(token) != nil && declared != nil && declared.Simulate == nil
}
