package host

import (
	"context"
	"maps"
	"slices"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
)

// withSimulation keeps the custom resources that call out from doing so. Their checks, diffs
// and previews make no calls, and stay their own.
func withSimulation(inner p.Provider, catalog *kit.Catalog) p.Provider {
	typeOf := func(urn resource.URN) *kit.ResourceType { return catalog.ResourceType(urn.Type().String()) }
	callsOut := func(urn resource.URN) bool { return typeOf(urn) != nil && typeOf(urn).Simulate != nil }
	outer := inner
	outer.Create = func(ctx context.Context, req p.CreateRequest) (p.CreateResponse, error) {
		if req.DryRun || !callsOut(req.Urn) {
			return inner.Create(ctx, req)
		}
		id, state := simulate(typeOf(req.Urn), req.Urn, req.Properties)
		return p.CreateResponse{ID: id, Properties: state}, nil
	}
	outer.Read = func(ctx context.Context, req p.ReadRequest) (p.ReadResponse, error) {
		if !callsOut(req.Urn) {
			return inner.Read(ctx, req)
		}
		if req.Inputs.Len() == 0 {
			_, req.Properties = simulate(typeOf(req.Urn), req.Urn, req.Inputs)
		}
		return p.ReadResponse{ID: req.ID, Properties: req.Properties, Inputs: req.Inputs}, nil
	}
	outer.Diff = func(ctx context.Context, req p.DiffRequest) (p.DiffResponse, error) {
		// Nothing is known of what is imported, so it takes the blueprint's inputs in place.
		if callsOut(req.Urn) && req.OldInputs.Len() == 0 {
			return p.DiffResponse{HasChanges: true}, nil
		}
		return inner.Diff(ctx, req)
	}
	outer.Update = func(ctx context.Context, req p.UpdateRequest) (p.UpdateResponse, error) {
		if imported := req.OldInputs.Len() == 0; req.DryRun && !imported || !callsOut(req.Urn) {
			return inner.Update(ctx, req)
		}
		state := req.State.Delete(slices.Collect(req.OldInputs.Keys())...).AsMap()
		maps.Insert(state, req.Inputs.All)
		_, simulated := simulate(typeOf(req.Urn), req.Urn, req.Inputs)
		for name, value := range simulated.All {
			if old := state[name]; old.IsString() && old.AsString() == "" { // Its create was left unfinished.
				state[name] = value
			}
		}
		return p.UpdateResponse{Properties: property.NewMap(state)}, nil
	}
	outer.Delete = func(ctx context.Context, req p.DeleteRequest) error {
		if !callsOut(req.Urn) {
			return inner.Delete(ctx, req)
		}
		return nil
	}
	return outer
}

// simulate is repeatable, yet gives a replacement another id and other outputs.
func simulate(facts *kit.ResourceType, urn resource.URN, inputs property.Map) (id string, state property.Map) {
	seed := string(urn)
	for _, name := range facts.ReplacedBy {
		seed += "\x00" + kit.Text(inputs, name)
	}
	id, outputs := facts.Simulated(kit.Simulation{Seed: seed, Inputs: inputs})
	for name, value := range outputs.All {
		inputs = inputs.Set(name, value)
	}
	return id, inputs
}
