package deploy

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/resource"
)

var ruleSimulatedOutput = kit.Rule{
	Name: "simulated-output",
	Why:  "An expression uses an output of a resource that is not created yet. It fails with a simulated value for that output, so the deployment would stop halfway.",
	Fix:  "Change the expression. The value shown is simulated; if the real one would work, first deploy its resource with --target.",
}

// Rules documents the rules that only a preview has.
func Rules() []kit.Rule { return []kit.Rule{ruleSimulatedOutput} }

// simulate finds what would stop a deployment halfway, when an output that the preview lacks turns out
// not to suit its use. Like plan, it runs the blueprint in memory, where every output has a value. It is needed
// only after foresee has failed, and starts from no state, since a state's hidden secrets can cause a failure too.
func (r *Run) simulate(ctx context.Context, preview *engine.Preview) error {
	e := r.checked.Evaluation
	if r.operation != engine.Up || !e.Unjudged || slices.ContainsFunc(e.Resources, callsOut) {
		return nil
	}
	tree := resource.NewTree(r.Program.Catalog, preview.Changes)
	var created []*eval.Symbol
	changing := map[string]bool{}
	for i, change := range preview.Changes {
		owner := tree.Owner(&preview.Changes[i]).Name
		changing[owner] = changing[owner] || change.Op != resource.Same
		if sym := e.Program.FindResource(owner); sym != nil && change.IsCloudResource() && (change.Op == resource.Create || change.Op == resource.Replace) {
			if !slices.Contains(created, sym) {
				created = append(created, sym)
			}
		}
	}
	if created == nil {
		return nil
	}
	update, err := (&engine.Memory{Region: r.checked.Region}).Up(ctx, r.Program)
	if !errors.Is(err, engine.ErrFailed) {
		return ctx.Err()
	}
	for _, d := range update.Diagnostics {
		f := r.checked.Trace(d)
		if !d.Error || f.Line == 0 || kit.HasStandIn(f.Message) {
			continue
		}
		// Anything else the preview has judged on real values, and the sandbox may be wrong about.
		if f.Resource == "" && r.Options.Targets == nil || changing[f.Resource] && awaits(e, f, created) {
			f.Rule, f.Hint, f.Unwaivable = ruleSimulatedOutput.Name, ruleSimulatedOutput.Fix, true
			r.simulated = append(r.simulated, f)
		}
	}
	if r.simulated == nil {
		return nil
	}
	return refuse("the deployment would stop halfway, so nothing was changed")
}

// awaits reports whether a finding's input holds an output, and its resource needs one that is yet to be created.
func awaits(e *eval.Evaluation, f finding.Finding, created []*eval.Symbol) bool {
	i := slices.IndexFunc(e.Resources, func(r *eval.Resource) bool { return r.Name == f.Resource })
	input := e.Resources[i].Inputs.Field(f.Input[:strings.IndexAny(f.Input+".", ".[")])
	return input != nil && input.Has(eval.HoldsOutput) &&
		slices.ContainsFunc(created, func(sym *eval.Symbol) bool {
			return sym != e.Resources[i].Symbol && e.Program.Needs(e.Resources[i].Symbol, sym)
		})
}

// callsOut reports whether the sandbox would run a team's own controller for a resource. A preview must create nothing.
func callsOut(r *eval.Resource) bool {
	if r.Type == nil || !r.Type.InCatalog() {
		return false
	}
	return slices.ContainsFunc(append(r.Type.Contents(), r.Type.Entry), func(entry *kit.Entry) bool {
		own := entry.Type(entry.Token)
		return !entry.IsComponent() && !strings.HasPrefix(entry.Token, kit.PackageName+":") && (own == nil || own.Simulate == nil)
	})
}
