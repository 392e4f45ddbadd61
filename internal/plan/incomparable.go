package plan

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/urn"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/grammar"
	"github.com/secopslog/blueprint/internal/guard"
	"github.com/secopslog/blueprint/internal/load"
)

// unreadableBase is the name that gives consent where not even the base's resources can be listed.
const unreadableBase = "unreadable-base"

// deployableMistakes are errors that stock Pulumi deploys all the same, and that hide nothing from the fence.
var deployableMistakes = []string{"option", "number-as-text", "unknown-config", "config-text", "name-taken", "address-overlap"}

func keepsBaseFromRunning(f finding.Finding) bool {
	return keepsFromRunning(f) && !slices.Contains(deployableMistakes, f.Rule)
}

// compareText stands in for a base that does not run. Whatever may hold data needs consent
// unless the change leaves its text alone.
func (r *stackRun) compareText() {
	if r.base.Project.Broken() {
		r.doubtRemoval("base:index:File", unreadableBase, "the base cannot be read, so any of its resources may be lost")
		return
	}
	current, former := textOf(r.head), textOf(r.base)
	for _, name := range slices.Sorted(maps.Keys(former.resources)) {
		token := load.Text(load.Get(former.resources[name], "type"))
		typ := grammar.Lookup(token)
		if typ != nil && !holdsData(typ.Entry) || strings.HasPrefix(token, "pulumi:") {
			continue
		} else if typ != nil {
			token = typ.Token
		}
		successor := r.successor(current, name, token, typ != nil)
		if successor == nil {
			r.doubtRemoval(token, name, "whatever it holds would be lost")
		} else if edits := r.edits(current, former, successor.Name, name); edits != nil {
			r.doubts[successor.URN] = guard.Doubt{
				Rule: ruleIncomparable, Op: engine.Update, Reasons: edits, Why: "the base does not run, so this edit may lose what it holds",
			}
		}
	}
}

func (r *stackRun) doubtRemoval(token, name, why string) {
	id := string(urn.New(tokens.QName(r.Location.Stack), tokens.PackageName(r.base.Name()), "", tokens.Type(token), name))
	r.Steps = append(r.Steps, deletionsOf([]*engine.Resource{{URN: id, Type: token, Name: name}})...)
	r.doubts[id] = guard.Doubt{Rule: guard.RuleLosesData, Op: engine.Delete, Why: why}
}

// successor finds the resource that carries on one of the base's, by name or alias.
func (r *stackRun) successor(current *text, name, token string, knownType bool) *engine.Change {
	if r.abandonedBy != "" {
		return nil
	}
	misspelt := !knownType && (token == "" || strings.HasPrefix(token, kit.PackageName+":"))
	namesIt := func(alias *yaml.Node) bool {
		return load.Text(load.Get(alias, "name")) == name || strings.HasSuffix(load.Text(cmp.Or(load.Get(alias, "urn"), alias)), "::"+name)
	}
	for i, step := range r.Steps {
		if step.New == nil || step.Type != token && !misspelt {
			continue
		}
		if step.Name == name || slices.ContainsFunc(load.Items(load.Get(current.resources[step.Name], "options", "aliases")), namesIt) {
			return &r.Steps[i]
		}
	}
	return nil
}

// edits lists what differs in a resource's text, or in the values behind it. Tags lose nothing.
func (r *stackRun) edits(current, former *text, name, formerName string) (edits []string) {
	differs := func(keys ...string) bool {
		was, is := load.Get(former.resources[formerName], keys...), load.Get(current.resources[name], keys...)
		return (was != nil || is != nil) && (is == nil || !sameNode(was, is))
	}
	inputs := map[string]bool{}
	for _, resource := range []*yaml.Node{former.resources[formerName], current.resources[name]} {
		properties := load.Get(resource, "properties")
		for key := range load.Pairs(properties) {
			inputs[key.Value] = true
		}
		if scalarOrNil(properties) != nil && (differs("properties") || current.changedSources(name, "", former) != nil) {
			return []string{"properties"}
		}
	}
	for _, input := range slices.Sorted(maps.Keys(inputs)) {
		if !isTags(input) && (differs("properties", input) || current.changedSources(name, input, former) != nil) {
			edits = append(edits, input)
		}
	}
	for _, option := range []string{"parent", "provider", "providers"} {
		if differs("options", option) {
			edits = append(edits, "options."+option)
		}
	}
	if regionsOf(former) != regionsOf(current) {
		edits = append(edits, "region")
	}
	return edits
}

// regionsOf spells out the regions that a stack's providers are given.
func regionsOf(t *text) string {
	configured, _ := t.config("aws:region")
	regions := []string{load.Text(configured)}
	for _, name := range slices.Sorted(maps.Keys(t.resources)) {
		region := load.Get(t.resources[name], "properties", "region")
		if region == nil {
			continue
		}
		regions = append(regions, name, load.Text(region))
		for _, reference := range referencesIn(region, nil) {
			value, _ := t.lookUp(reference)
			regions = append(regions, load.Text(cmp.Or(load.Get(value, "default"), load.Get(value, "value"), value)))
		}
	}
	return strings.Join(regions, " ")
}

// stepsToReview keeps the guard from taking a resource that the base has too for the new name of another.
func (r *stackRun) stepsToReview() []engine.Change {
	if r.baseFault == "" {
		return r.Steps
	}
	steps, former := slices.Clone(r.Steps), textOf(r.base)
	for i, step := range steps {
		if step.Op == engine.Create && former.resources[step.Name] != nil {
			steps[i].Op = engine.Same
		}
	}
	return steps
}
