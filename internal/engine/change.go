package engine

import (
	"cmp"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
)

// Op is what a run does to a resource, with the engine's steps folded into one.
type Op string

// The values of Op.
const (
	Same    Op = "same"
	Create  Op = "create"
	Update  Op = "update"
	Replace Op = "replace"
	Delete  Op = "delete"
	Import  Op = "import"
	// Drift is a resource that a refresh found changed.
	Drift Op = "drift"
	// Forget is a resource that a refresh found gone, and drops from the state.
	Forget Op = "forget"
	// Read is the action of a refresh's Step, and never the Op of a Change.
	Read Op = "read"
)

// Resource is one resource as the state records it. Its values hold secrets in
// the clear, marked as secret, and in a preview they may be computed.
type Resource struct {
	URN            string
	Type           string
	Name           string
	Parent         string
	ID             string
	Provider       string // the provider's URN
	Custom         bool
	Protect        bool
	RetainOnDelete bool
	DeletedWith    string
	Inputs         property.Map
	Outputs        property.Map
}

// Change is what a run does to one resource. A run lists every resource, the
// unchanged ones as Same. A resource has a second Change only when a refresh
// came first (Drift or Forget), it is updated after an import, or an old copy
// of it still awaits deletion.
type Change struct {
	URN     string // after a rename, the new one; Old.URN is the old one
	Type    string
	Name    string
	Parent  string
	Op      Op
	Reasons []string  // the inputs that cause an update or force a replacement
	Old     *Resource // nil for Create and Import
	New     *Resource // nil for Delete and Forget
}

// Gate vetoes a run by returning an error. During a run it is asked again
// before anything is changed or removed, with the preview's list corrected by
// what is known by then.
type Gate func(changes []Change) error

// IsCloudResource tells a thing that a provider manages from a component, a
// provider or a reference to another stack.
func (c Change) IsCloudResource() bool {
	return cmp.Or(c.New, c.Old).Custom && !strings.HasPrefix(c.Type, "pulumi:")
}
