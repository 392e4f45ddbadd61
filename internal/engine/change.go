package engine

import "github.com/secopslog/blueprint/internal/resource"

// This package's files use Pulumi's own resource package, so they name ours through these.
type (
	Op         = resource.Op
	Resource   = resource.Resource
	Change     = resource.Change
	Step       = resource.Step
	Status     = resource.Status
	Diagnostic = resource.Diagnostic
	instance   = resource.Instance
)

// See the package resource.
const (
	Same    = resource.Same
	Create  = resource.Create
	Update  = resource.Update
	Replace = resource.Replace
	Delete  = resource.Delete
	Import  = resource.Import
	Drift   = resource.Drift
	Forget  = resource.Forget
	Read    = resource.Read

	Started  = resource.Started
	Finished = resource.Finished
	Failed   = resource.Failed

	StackType        = resource.StackType
	unfinishedOutput = resource.UnfinishedOutput
)

func nameOf(urn string) string { return resource.NameOf(urn) }

func newChange(op Op, old, next *Resource) Change { return resource.NewChange(op, old, next) }

// Gate vetoes a run by returning an error. During a run it is asked again
// before anything is changed or removed, with the preview's list corrected by
// what is known by then.
type Gate func(changes []Change) error
