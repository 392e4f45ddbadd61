package plan

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/cost"
	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/guard"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/internal/resource"
	"github.com/secopslog/blueprint/internal/validate"
	"github.com/secopslog/blueprint/policy"
)

// stackRun is one stack on its way from files to a plan.
type stackRun struct {
	*Stack
	pair
	catalog  *kit.Catalog
	policies []*policy.Rule
	settings repoconfig.Settings
	verbose  bool
	findings []finding.Finding

	headChecked, baseChecked validate.Outcome
	// baseFault says why the base could not be run.
	baseFault string
	// before and after are the stack's resources on either side of the change.
	before, after []*resource.Resource
	// inputsBefore is nil unless the base was run.
	inputsBefore map[string]property.Map
	update       *engine.SimulatedUpdate
	failure      error
	// tree holds the steps, once they are in order.
	tree *resource.Tree
	// described gives the position in Changes of each step that changes something.
	described map[*resource.Change]int
	// abandonedBy is the key of Pulumi.yaml whose change leaves the old state behind.
	abandonedBy    string
	possibleLosses map[string]guard.PossibleLoss
	readers        []guard.Reader
}

// newStackRun validates both sides. Nothing outside the fence may run, even from an old commit.
func newStackRun(p pair, request Request) *stackRun {
	latest := p.latest()
	r := &stackRun{
		Stack: &Stack{Location: Location{latest.Dir, latest.Name(), latest.stack}, Notes: []string{}, Assumptions: []string{}, Routine: map[string]bool{}},
		pair:  p, catalog: request.Catalog, policies: request.Policies, settings: request.Settings, update: &engine.SimulatedUpdate{Result: &engine.Result{}},
		possibleLosses: map[string]guard.PossibleLoss{}, verbose: request.Verbose,
	}
	if p.head != nil {
		r.headChecked = validate.Stack(r.catalog, p.head.Blueprint, p.head.stack, request.Settings)
		r.findings = r.headChecked.Findings
	}
	if p.base != nil {
		r.baseChecked = validate.Stack(request.baseCatalog, p.base.Blueprint, p.base.stack, repoconfig.Settings{})
		if i := slices.IndexFunc(r.baseChecked.Findings, keepsBaseFromRunning); i >= 0 {
			r.baseFault = r.baseChecked.Findings[i].Message
		}
	}
	switch {
	case p.head == nil:
	case p.base != nil && p.base.Name() != "" && p.base.Name() != p.head.Name(),
		p.export.Project != "" && p.export.Project != p.head.Name():
		r.abandonedBy = "name"
	case p.base != nil && p.base.backend() != p.head.backend() && p.base.backend() != "" && p.head.backend() != "":
		r.abandonedBy = "backend"
	}
	return r
}

func keepsFromRunning(f finding.Finding) bool { return f.Unwaivable && f.Severity == finding.Error }

// simulate deploys the base in memory, and then the change over it.
func (r *stackRun) simulate(ctx context.Context, others plannedOutputs) {
	if slices.ContainsFunc(r.findings, keepsFromRunning) {
		r.Status = Failed
		return
	}
	// A region that one side leaves to the shell is taken to be the other side's.
	memory := cmp.Or(r.memory, &engine.Memory{})
	r.Region = cmp.Or(r.headChecked.Region, r.baseChecked.Region, memory.Region)
	memory.Region, memory.OtherStacks = r.Region, others.before
	if r.base != nil && r.baseFault == "" {
		switch deployed, err := memory.Up(ctx, r.base.program(r.catalog)); {
		case deployed.Unset != nil && r.head != nil && r.head.stackFile() != nil:
			memory = &engine.Memory{Region: r.Region} // without these values it was never deployed
		case err != nil:
			r.baseFault, memory = firstError(deployed, err), &engine.Memory{Region: r.Region}
		default:
			r.inputsBefore = deployed.ComponentInputs
		}
	}
	r.before = memory.Resources()
	if r.head == nil || r.abandonedBy != "" {
		r.Steps, memory = deletionsOf(r.before), &engine.Memory{Region: r.Region}
	}
	if r.head == nil {
		return
	}
	memory.OtherStacks = others.after
	if r.update, r.failure = memory.Up(ctx, r.head.program(r.catalog)); r.failure != nil {
		r.Status, r.Steps = Failed, nil
		return
	}
	r.Steps, r.after = append(r.Steps, r.update.Changes...), memory.Resources()
}

func deletionsOf(resources []*resource.Resource) []resource.Change {
	changes := make([]resource.Change, len(resources))
	for i, old := range resources {
		changes[i] = resource.Change{URN: old.URN, Type: old.Type, Name: old.Name, Parent: old.Parent, Op: resource.Delete, Old: old}
	}
	return changes
}

func firstError(update *engine.SimulatedUpdate, err error) string {
	for _, diagnostic := range update.Diagnostics {
		if diagnostic.Error && errors.Is(err, engine.ErrFailed) {
			return strings.TrimPrefix(diagnostic.Subject()+": ", ": ") + strings.Join(strings.Fields(diagnostic.Message), " ")
		}
	}
	return err.Error()
}

// explain turns the engine's steps into the stack's plan.
func (r *stackRun) explain(others plannedOutputs) {
	if r.failure != nil {
		r.reportFailure()
	}
	r.Networks, r.Cost = networksOf(r.catalog, r.after), cost.Of(r.catalog, nil, nil, nil)
	if r.Status == Failed {
		return
	}
	r.Cost = cost.Of(r.catalog, r.before, r.after, r.Steps)
	if r.baseFault != "" {
		r.Cost.DifferenceUSD = 0
		r.report(ruleIncomparable, finding.Warning, "",
			"only the YAML text could be compared, because the blueprint in the base commit cannot be run: "+r.baseFault)
		r.compareSource()
	}
	r.findPossibleLosses()
	r.describe(others)
	r.note()
	r.assume(others)
	r.checkProtection()
	r.checkPolicies()
	r.Status = r.status()
}

func (r *stackRun) status() Status {
	switch {
	case !r.compared:
		return Planned
	case r.baseFault != "":
		return Incomparable
	case r.head == nil:
		return Deleted
	case r.abandonedBy != "":
		return Abandoned
	case len(r.before) == 0:
		return New
	case len(r.Changes) > 0 || len(r.Notes) > 0:
		return Changed
	}
	return Unchanged
}

// locate gives the line of a resource's input in the working tree, or else that of the project's name.
func (r *stackRun) locate(name, input string) finding.Place {
	if r.head != nil {
		if place, found := validate.Locate(r.head.Blueprint, name, input); found {
			return place
		}
	}
	return r.locateKey("name")
}

// locateRemoved gives the line that a resource had in the base. An export has no lines.
func (r *stackRun) locateRemoved(name string) finding.Place {
	if r.base != nil {
		if place, found := validate.Locate(r.base.Blueprint, name, ""); found {
			return place
		}
	}
	return finding.Place{File: r.latest().Project.Name}
}

func (r *stackRun) locateKey(name string) finding.Place {
	key, _ := load.Entry(r.latest().Project.Root, name)
	return r.latest().Project.At(key)
}
