// Package resource describes resources and the changes to them as plain data, with no engine.
package resource

import (
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/urn"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
)

// StackType is the type of the resource at the root of every stack.
const StackType = "pulumi:pulumi:Stack"

// UnfinishedOutput is the output in which a component whose deployment was cut short lists the ids
// of the children that it made. Pulumi drops it when the component next registers its outputs.
const UnfinishedOutput = "__unfinished"

// Resource is one resource as the state records it. Its values hold secrets in
// the clear, marked as secret, and in a preview they may be computed.
type Resource struct {
	URN            string
	Type           string
	Name           string
	Parent         string
	ID             string
	Provider       string // the provider's URN
	ProviderID     string
	Custom         bool
	Protect        bool
	RetainOnDelete bool
	// OldCopy marks the resource that an earlier run replaced, and has yet to delete.
	OldCopy      bool
	DeletedWith  string
	Dependencies []string
	Inputs       property.Map
	Outputs      property.Map
}

// Instance tells a resource from its replacement, which has the same URN, and in another region may have the same id.
type Instance struct{ URN, ID, ProviderID string }

// Instance identifies the resource.
func (r *Resource) Instance() Instance { return Instance{r.URN, r.ID, r.ProviderID} }

// RefersTo reports whether the other resource's id is one of this one's inputs.
func (r *Resource) RefersTo(other *Resource) bool { return other != nil && r.InputWith(other.ID) != "" }

// InputWith returns the name of an input that has exactly this value, or "".
func (r *Resource) InputWith(value string) string {
	for name, input := range r.Inputs.AllStable {
		if value != "" && input.IsString() && input.AsString() == value {
			return name
		}
	}
	return ""
}

// LeftUnfinished reports whether this component made the child and never got to publish its outputs.
func (r *Resource) LeftUnfinished(child *Resource) bool {
	ids := r.Outputs.Get(UnfinishedOutput)
	return ids.IsArray() && slices.ContainsFunc(ids.AsArray().AsSlice(), func(id property.Value) bool {
		return id.IsString() && id.AsString() == child.ID
	})
}

// IsBuiltIn reports the type of a stack, a provider or a stack reference.
func IsBuiltIn(token string) bool { return strings.HasPrefix(token, "pulumi:") }

// NameOf returns the name in a URN, or "" for the stack's own or for no URN.
func NameOf(text string) string {
	parsed := urn.URN(text)
	if !parsed.IsValid() || parsed.Type() == StackType {
		return ""
	}
	return parsed.Name()
}
