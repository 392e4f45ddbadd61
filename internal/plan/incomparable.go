package plan

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/urn"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/guard"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/resource"
	"github.com/secopslog/blueprint/internal/schema"
)

// unreadableBase is the name that gives consent where not even the base's resources can be listed.
const unreadableBase = "unreadable-base"

// deployableMistakes are errors that stock Pulumi deploys all the same, and that hide nothing from the fence.
var deployableMistakes = []string{"option", "number-as-text", "unknown-config", "config-text", "name-taken", "address-overlap", "output-kind"}

func keepsBaseFromRunning(f finding.Finding) bool {
	return keepsFromRunning(f) && !f.Deployable && !slices.Contains(deployableMistakes, f.Rule)
}

// compareSource makes do for a base that does not run. Whatever may hold data needs consent
// unless the change leaves its source alone.
func (r *stackRun) compareSource() {
	if r.base.Project.Broken() {
		r.assumeRemoval("base:index:File", unreadableBase, "the blueprint in the base commit cannot be read, so any of its resources may be lost")
		return
	}
	current, former := resourcesOf(r.head), resourcesOf(r.base)
	for _, name := range slices.Sorted(maps.Keys(former)) {
		token := load.Text(load.Get(former[name], "type"))
		typ := schema.For(r.catalog).Lookup(token)
		if typ != nil && !declares(typ, holdsData) || strings.HasPrefix(token, "pulumi:") {
			continue
		} else if typ != nil {
			token = typ.Token
		}
		successor := r.successor(current, name, token, typ != nil)
		if successor == nil {
			r.assumeRemoval(token, name, "any data in it would be lost")
		} else if edits := r.edits(successor.Name, former[name], current[successor.Name]); edits != nil {
			r.possibleLosses[successor.URN] = guard.PossibleLoss{
				Rule: ruleIncomparable, Op: resource.Update, Reasons: edits, Why: "this edit may lose data; the plan cannot tell, because the blueprint in the base commit cannot be run",
			}
		}
	}
}

// resourcesOf gives a side's resources as they are written, by the names in their URNs.
func resourcesOf(s *source) map[string]*yaml.Node {
	resources := map[string]*yaml.Node{}
	if s != nil {
		for key, node := range load.Pairs(load.Get(s.Project.Root, "resources")) {
			resources[eval.LogicalName(key, node)] = node
		}
	}
	return resources
}

func (r *stackRun) assumeRemoval(token, name, why string) {
	id := string(urn.New(tokens.QName(r.Location.Stack), tokens.PackageName(r.base.Name()), "", tokens.Type(token), name))
	r.Steps = append(r.Steps, deletionsOf([]*resource.Resource{{URN: id, Type: token, Name: name}})...)
	r.possibleLosses[id] = guard.PossibleLoss{Rule: guard.RuleLosesData, Op: resource.Delete, Why: why}
}

// successor finds the resource that carries on one of the base's, by name or alias.
func (r *stackRun) successor(current map[string]*yaml.Node, name, token string, knownType bool) *resource.Change {
	if r.abandonedBy != "" {
		return nil
	}
	misspelt := !knownType && (token == "" || r.catalog.PackageOf(token) != nil)
	namesIt := func(alias *yaml.Node) bool {
		return load.Text(load.Get(alias, "name")) == name || strings.HasSuffix(load.Text(cmp.Or(load.Get(alias, "urn"), alias)), "::"+name)
	}
	for i, step := range r.Steps {
		if step.New == nil || step.Type != token && !misspelt {
			continue
		}
		if step.Name == name || slices.ContainsFunc(load.Items(load.Get(current[step.Name], "options", "aliases")), namesIt) {
			return &r.Steps[i]
		}
	}
	return nil
}

// edits lists what differs in a resource's source, or in the values behind it. Tags lose nothing.
func (r *stackRun) edits(name string, former, current *yaml.Node) (edits []string) {
	differs := func(keys ...string) bool { return !load.Equal(load.Get(former, keys...), load.Get(current, keys...)) }
	inputs := map[string]bool{}
	for _, resource := range []*yaml.Node{former, current} {
		properties := load.Get(resource, "properties")
		for key := range load.Pairs(properties) {
			inputs[key.Value] = true
		}
		if load.Text(properties) != "" && (differs("properties") || len(r.changedSources(name, "")) > 0) {
			return []string{"properties"}
		}
	}
	for _, input := range slices.Sorted(maps.Keys(inputs)) {
		if !isTags(input) && (differs("properties", input) || len(r.changedSources(name, input)) > 0) {
			edits = append(edits, input)
		}
	}
	for _, option := range []string{"parent", "provider", "providers"} {
		if differs("options", option) {
			edits = append(edits, "options."+option)
		}
	}
	if regionsOf(r.base, r.baseChecked.Evaluation) != regionsOf(r.head, r.headChecked.Evaluation) {
		edits = append(edits, "region")
	}
	return edits
}

// regionsOf spells out the regions that a stack's providers are given.
func regionsOf(s *source, e *eval.Evaluation) string {
	configured, _ := e.Source("aws:region")
	regions, resources := []string{load.Text(configured.Node)}, resourcesOf(s)
	for _, name := range slices.Sorted(maps.Keys(resources)) {
		region := load.Get(resources[name], "properties", "region")
		if region == nil {
			continue
		}
		regions = append(regions, name, load.Text(region))
		for _, source := range e.Sources(name, "region") {
			regions = append(regions, load.Text(cmp.Or(load.Get(source.Node, "default"), load.Get(source.Node, "value"), source.Node)))
		}
	}
	return strings.Join(regions, " ")
}

// stepsToReview keeps the guard from taking a resource that the base has too for the new name of another.
func (r *stackRun) stepsToReview() []resource.Change {
	if r.baseFault == "" {
		return r.Steps
	}
	steps, former := slices.Clone(r.Steps), resourcesOf(r.base)
	for i, step := range steps {
		if step.Op == resource.Create && former[step.Name] != nil {
			steps[i].Op = resource.Same
		}
	}
	return steps
}
