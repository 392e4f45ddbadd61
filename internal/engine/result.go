package engine

import (
	"errors"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// Options adjust one run.
type Options struct {
	// Refresh reads the real resources before an update is planned.
	Refresh bool
	// Targets narrow the run to these resources, by name or URN, and their children.
	Targets []string
	// Analyzers make the policies that an update must pass, anew for each run.
	Analyzers []func() pulumirpc.AnalyzerServer
	// Reads lists, by the name of each StackReference, the outputs that are read through it, for the
	// stack's history. One whose outputs are used as a whole is left out.
	Reads map[string][]string
	// Written holds the inputs of the blueprint's resources as they are written, for the state to record.
	Written map[Named]property.Map
	// Adopt gives, by resource name or URN, the ids of creates that were cut off.
	Adopt map[string]string
	// ClearPending drops the other creates that were cut off.
	ClearPending bool
	// Gate is asked during Apply. Judging the preview is left to the caller.
	Gate Gate
	// Approve is asked about each step of Apply before the Gate is, and may be nil. A step without New has no values yet.
	Approve func(Change) error
	// Seed makes generated names the same in each run that has it.
	Seed string
	// Notify is told of a long wait that is not a step.
	Notify func(message string)
	// OnEmpty is called when a preview is about to run on a stack that has no resources. It may be nil.
	OnEmpty func()
	// LookOnly makes a preview quicker, and one that cannot be applied.
	LookOnly bool
	// Abandon ends a cancelled run at once, without waiting for the provider.
	Abandon <-chan struct{}
	// Previewed is what a preview reads in place of those stacks' stored outputs.
	Previewed []Previewed
	// Group is nil unless the command runs several stacks.
	Group *Group
}

// Result is what a run did, or would do. A failed run has one too.
type Result struct {
	Changes     []Change
	Diagnostics []Diagnostic
	Violations  []Violation
	// Failed are the steps that a provider refused or did not finish.
	Failed []Step
	// Callers are the accounts of the AWS credentials, if a component looked them up.
	Callers []string
}

// Violation is a policy that a resource breaks.
type Violation struct {
	URN       string
	Policy    string
	Message   string
	Mandatory bool
}

// Outputs returns the stack's outputs before and after the run.
func (r *Result) Outputs() (before, after property.Map) {
	for _, change := range r.Changes {
		if change.Type != StackType {
			continue
		}
		if change.Old != nil {
			before = change.Old.Outputs
		}
		if change.New != nil {
			after = change.New.Outputs
		}
	}
	return before, after
}

func (r *Result) breaksPolicy() bool {
	return slices.ContainsFunc(r.Violations, func(v Violation) bool { return v.Mandatory })
}

var (
	// ErrFailed ends a run whose Result has diagnostics that say why.
	ErrFailed = errors.New("the run failed")
	// ErrInterrupted ends a run whose context was cancelled.
	ErrInterrupted = errors.New("interrupted")
)

// RefusedError is a run that could have been made but must not be.
type RefusedError struct{ Reason string }

func (e RefusedError) Error() string { return e.Reason }
