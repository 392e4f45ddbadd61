package deploy

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/access"
	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/resource"
)

// access gives who gains and loses which access by an update. What cannot be told is listed as not known.
func (r *Run) access(preview *engine.Preview) access.Change {
	if r.operation != engine.Up || !changesAnything(preview.Result) {
		return access.Change{Gained: []access.Entry{}, Lost: []access.Entry{}}
	}
	changes := slices.Clone(preview.Changes)
	for i, change := range changes {
		if simulated := r.foreseen[change.URN]; simulated != nil && change.New != nil && change.Op != resource.Drift {
			changes[i].New = filledIn(change, simulated, preview.Empty)
		}
	}
	own := append(access.AccountsOf(changes, r.checked.Evaluation.WrittenSettings()), preview.Callers...)
	return access.Compare(changes, access.Options{Catalog: r.Program.Catalog, Accounts: own})
}

// foresee runs the update in memory, from the stack's state, when its preview has unknown values: a policy
// that names a new resource is unknown as a whole. If that fails, they stay unknown.
// The outputs in others stand for those that the preview read.
func (r *Run) foresee(ctx context.Context, preview *engine.Preview, others map[engine.StackID]property.Map) map[string]*resource.Resource {
	lacksValues := func(c resource.Change) bool {
		return c.IsCloudResource() && c.New != nil && (c.Op == resource.Create || c.Op == resource.Replace || c.New.Inputs.HasComputed())
	}
	if r.operation != engine.Up || !slices.ContainsFunc(preview.Changes, lacksValues) || slices.ContainsFunc(r.checked.Evaluation.Resources, callsOut) {
		return nil
	}
	memory, err := r.stack.Memory(ctx)
	if err != nil {
		return nil
	}
	memory.Region, memory.OtherStacks = r.checked.Region, map[engine.StackID]property.Map{}
	for _, change := range preview.Changes {
		if change.Type == engine.StackReferenceType && change.New != nil && change.New.Outputs.Get("outputs").IsMap() {
			name := kit.Text(change.New.Inputs, "name")
			memory.OtherStacks[engine.ParseReference(name, r.Blueprint.Name())] = withPlaceholders(name+" output", change.New.Outputs.Get("outputs")).AsMap()
		}
	}
	maps.Copy(memory.OtherStacks, others)
	return r.runIn(ctx, memory)
}

// previewAndForesee makes both runs at once for a first deployment that reads no other stack, since
// the run in memory then needs nothing from the preview.
func (r *Run) previewAndForesee(ctx context.Context) (preview *engine.Preview, err error) {
	var early sync.WaitGroup
	options, started := r.Options, false
	options.OnEmpty = func() {
		if !started && r.operation == engine.Up && !slices.ContainsFunc(r.checked.Evaluation.Resources, func(each *eval.Resource) bool {
			return callsOut(each) || each.Type != nil && each.Type.Token == engine.StackReferenceType
		}) {
			started = true
			early.Go(func() { r.foreseen = r.runIn(ctx, &engine.Memory{Region: r.checked.Region}) })
		}
	}
	preview, err = r.stack.Preview(ctx, r.operation, options)
	if early.Wait(); err == nil && !started {
		r.foreseen = r.foresee(ctx, preview, nil)
	}
	return preview, err
}

// runIn gives the resources after an update, by URN, or nil if it fails.
func (r *Run) runIn(ctx context.Context, memory *engine.Memory) map[string]*resource.Resource {
	if _, err := memory.Up(ctx, r.Program); err != nil {
		return nil
	}
	foreseen := map[string]*resource.Resource{}
	for _, simulated := range memory.Resources() {
		foreseen[simulated.URN] = simulated
	}
	return foreseen
}

// withPlaceholders names what is unknown in the outputs of a stack that was only previewed.
func withPlaceholders(name string, v property.Value) property.Value {
	if v.IsComputed() {
		return property.WithGoValue(v, kit.StandIn(name))
	}
	return kit.MapElements(v, func(key any, element property.Value) property.Value {
		return withPlaceholders(name+" "+kit.Path{key}.String(), element)
	})
}

// filledIn takes from the simulated resource what the preview does not know. A first deployment has no ARN that
// tells its own account, so it takes all the values that it can, and names the sandbox's account throughout.
func filledIn(change resource.Change, simulated *resource.Resource, first bool) *resource.Resource {
	filled := *change.New
	for name, value := range change.New.Inputs.All {
		other := simulated.Inputs.Get(name)
		// What was looked up in AWS, such as an existing VPC's range, is only a placeholder in the simulation.
		asGood := !value.HasSecrets() && !other.HasSecrets() && !kit.Inspect(other).IsComputed()
		if !other.IsNull() && (value.HasComputed() || first && asGood) {
			filled.Inputs = filled.Inputs.Set(name, other)
		}
	}
	if change.Op == resource.Create || change.Op == resource.Replace {
		filled.ID, filled.Outputs = simulated.ID, simulated.Outputs
	}
	return &filled
}
