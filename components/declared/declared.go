// Package declared makes a custom resource follow its declaration: defaults come from its field tags,
// and what replaces it from its kit.ResourceType.
package declared

import (
	"context"
	"slices"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi-go-provider/infer"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
)

// Resource gives the entry of a custom resource its Check and Diff.
func Resource(entry *kit.Entry) *kit.Entry {
	entry.Resource = resource{entry.Resource, entry}
	return entry
}

type resource struct {
	infer.InferredResource
	entry *kit.Entry
}

// Check fills in the defaults, so that spelling one out later changes nothing.
func (r resource) Check(ctx context.Context, req p.CheckRequest) (p.CheckResponse, error) {
	for _, field := range r.entry.Inputs().Fields {
		if field.Default == nil || !req.Inputs.Get(field.Name).IsNull() {
			continue
		}
		value, err := property.Any(field.Default)
		if err != nil {
			return p.CheckResponse{}, err
		}
		req.Inputs = req.Inputs.Set(field.Name, value)
	}
	return r.InferredResource.Check(ctx, req)
}

// Diff compares values alone. Infer's own replaces a resource whose input merely became secret,
// and shows a controller's Diff an unknown value as an empty one.
func (r resource) Diff(_ context.Context, req p.DiffRequest) (p.DiffResponse, error) {
	changes := map[string]p.PropertyDiff{}
	for _, name := range r.entry.Inputs().FieldNames() {
		if same(req.OldInputs.Get(name), req.Inputs.Get(name)) {
			continue
		}
		changes[name] = p.PropertyDiff{Kind: p.Update, InputDiff: true}
		if slices.Contains(r.entry.Type(r.entry.Token).ReplacedBy, name) {
			changes[name] = p.PropertyDiff{Kind: p.UpdateReplace, InputDiff: true}
		}
	}
	return p.DiffResponse{HasChanges: len(changes) > 0, DetailedDiff: changes}, nil
}

func same(old, next property.Value) bool {
	return !next.HasComputed() && bare(old).Equals(bare(next))
}

// bare drops secrecy and dependencies, and takes an empty list or map for an absent one.
func bare(v property.Value) property.Value {
	switch {
	case v.IsArray() && v.AsArray().Len() > 0:
		items := v.AsArray().AsSlice()
		for i, item := range items {
			items[i] = bare(item)
		}
		return property.New(items)
	case v.IsMap() && v.AsMap().Len() > 0:
		entries := v.AsMap().AsMap()
		for key, entry := range entries {
			entries[key] = bare(entry)
		}
		return property.New(entries)
	case v.IsArray() || v.IsMap():
		return property.Value{}
	default:
		return v.WithSecret(false).WithDependencies(nil)
	}
}
