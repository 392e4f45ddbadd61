package validate

import (
	"cmp"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/grammar"
	"github.com/secopslog/blueprint/internal/load"
)

// resource is a resource as it would be registered in one stack.
type resource struct {
	*symbol
	inputs *value
	target kit.Target
	// foreseen is what the inputs say of the outputs.
	foreseen map[string]property.Value
	// lineage is the types of the resource's parents, as in its URN.
	lineage string
	// aws is the provider that the resource's children use, or nil for the default.
	// For an AWS provider, it is the provider itself.
	aws           *awsScope
	ownProvider   bool
	secretOutputs []string
	formerNames   []*value
}

// urnKey is the part of a URN that tells a stack's resources apart.
type urnKey struct{ lineage, token, name string }

func (e *evaluation) register(sym *symbol) *resource {
	e.resource = sym.name
	defer func() { e.resource = "" }()
	r := &resource{symbol: sym, inputs: e.evalInputs(sym)}
	e.applyOptions(r)
	if r.typ == nil {
		return r
	}
	e.claimURN(r)
	at := written{name: e.at(cmp.Or(load.Get(sym.node, "name"), sym.key)), properties: load.Get(sym.node, "properties"), partial: sym.strayKeys}
	switch r.typ.Class {
	case grammar.Provider:
		r.inputs = e.checkProvider(r.typ, r.inputs, at)
		if r.typ.Token == grammar.AWSProvider {
			r.aws = new(e.newScope(r.inputs))
		}
	case grammar.Reference:
		if _, sound := e.checkInputs(r.typ, kit.Target{}, r.inputs, at); sound {
			e.checkStackName(r)
		}
	case grammar.Component, grammar.Custom:
		e.checkCatalogResource(r, at)
	}
	return r
}

func (e *evaluation) evalInputs(sym *symbol) *value {
	node := load.Get(sym.node, "properties")
	switch {
	case load.Refused(sym.node) || node != nil && e.source.refused[node]:
		return newValue(invalid{}, e.at(sym.key))
	case node == nil:
		return newValue(&object{}, e.at(sym.key))
	case node.Kind == yaml.MappingNode:
		fields := &object{entries: make([]entry, 0, len(node.Content)/2)}
		for key, child := range load.Pairs(node) {
			e.input = grammar.Clip(key.Value)
			fields.entries = append(fields.entries, entry{key.Value, e.at(key), e.eval(child)})
		}
		e.input = ""
		return newValue(fields, e.at(node))
	}
	if _, isText := load.Scalar(node).(string); !isText { // the outline reports it
		return newValue(invalid{}, e.at(node))
	}
	inputs := e.want(e.eval(node), mapShape, "properties", e.at(node))
	if inputs.secret || inputs.late || inputs.open() && inputs.has(holdsOutput) {
		return e.fail(e.at(node), kit.RuleKnownInput.Name, "write each input under properties", "properties as a whole cannot be, or hold, an output or a secret")
	}
	return inputs
}

func (e *evaluation) claimURN(r *resource) {
	key := urnKey{r.lineage, r.typ.Token, r.name}
	if first := e.urns[key]; first != nil {
		e.fail(e.at(r.key), ruleDuplicateName, "give one of them another name", "two resources of type %s are named %s", r.typ.Name(), kit.Quote(r.name))
		e.relate(e.at(first.key), "the other one")
		return
	}
	e.urns[key] = r
}

func (e *evaluation) checkCatalogResource(r *resource, at written) {
	if !r.ownProvider && e.disablesDefault(kit.PackageName) {
		e.fail(at.name, ruleOption, "give it a provider of type "+grammar.CatalogProvider, "this stack disables the default %s provider", kit.PackageName)
	}
	target := kit.Target{Name: r.name}
	scope := cmp.Or(r.aws, &e.defaultAWS)
	if r.typ.Class == grammar.Component {
		target.Region, target.DefaultTags = scope.region, scope.tags
		if !scope.hasRegion {
			e.needsRegion = append(e.needsRegion, r.name)
		}
		if !scope.hasRegion && r.aws != nil {
			e.fail(at.name, kit.RuleMissingInput.Name, "set region under the provider's properties",
				"its provider sets no region, and an explicit provider does not read aws:region; only the sandbox deploys without one")
			e.soften()
		}
		if r.aws == nil && e.disablesDefault("aws") {
			e.fail(at.name, ruleOption, "list an AWS provider under options.providers", "this stack disables the default aws provider")
		}
	}
	first := len(e.findings)
	r.target = target
	if known, sound := e.checkInputs(r.typ, target, r.inputs, at); sound && e.source.referenced[r.key.Value] {
		r.foreseen = r.typ.Foresee(target, known)
	}
	if r.typ.Class == grammar.Component {
		e.checkRepositoryRules(r, scope, at)
	}
	e.collectClaims(r, target.Region, e.findings[first:])
}

func (e *evaluation) disablesDefault(pkg string) bool {
	return slices.Contains(e.noDefault, pkg) || slices.Contains(e.noDefault, "*")
}

func (e *evaluation) checkRepositoryRules(r *resource, scope *awsScope, at written) {
	if f, failed := e.settings.CheckRegion(scope.region); failed && scope.region != "" {
		f.Place = scope.regionAt.place()
		e.add(f)
		e.relate(at.name, "deployed there")
	}
	tags := r.inputs.field("tags")
	if r.typ.Inputs().Field("tags") == nil || scope.moreTags || r.strayKeys || tags != nil && tags.open() {
		return
	}
	f, failed := e.settings.CheckTags(func(key string) bool {
		_, isDefault := scope.tags[key]
		return isDefault || tags.field(key) != nil
	})
	if failed {
		f.Place = at.name.place()
		e.add(f)
	}
}

// output returns one output of a resource, as far as it is known before deployment.
func (e *evaluation) output(r *resource, name string, at origin) *value {
	if r.typ == nil {
		return newValue(invalid{}, at)
	}
	result := unknown{shape: textShape, of: r, foreseen: r.foreseen[name]}
	field := r.typ.Outputs().Field(name)
	switch {
	case r.typ.Class == grammar.Reference && name == "outputs":
		result.shape = mapShape
	case field != nil:
		result.shape = field.Shape
	case name == "urn", name == "id" && r.typ.Class != grammar.Component:
	case r.typ.Class == grammar.Reference:
		return e.fail(at, ruleUnknownOutput, "write ${"+grammar.Clip(r.key.Value)+".outputs["+kit.Quote(name)+"]}", "a StackReference holds the other stack's outputs under outputs")
	default:
		return e.fail(at, ruleUnknownOutput, grammar.Suggest(name, r.typ.Outputs().FieldNames()), "%s has no output %s", r.typ.Name(), kit.Quote(name))
	}
	input := r.inputs.field(name)
	switch {
	case result.foreseen.IsString():
		result.sketch = result.foreseen.AsString()
	case r.typ.Class != grammar.Provider || field == nil:
	case input == nil && !r.strayKeys:
		return e.fail(at, ruleUnknownOutput, "set it under the provider's properties", "%s sets no %s, so it has no such output", grammar.Clip(r.key.Value), name)
	case input != nil: // a provider's outputs are its inputs
		result.sketch = input.sketch()
	}
	v := newValue(result, at)
	v.traits |= holdsOutput
	if field != nil && field.Secret || result.foreseen.Secret() || input != nil && input.has(holdsSecret) || slices.Contains(r.secretOutputs, name) {
		return v.asSecret()
	}
	return v
}

func (r *resource) outputHint() string {
	if r.typ == nil || len(r.typ.Outputs().Fields) == 0 {
		return "use one of its outputs"
	}
	return "use one of its outputs, such as ${" + grammar.Clip(r.key.Value) + "." + r.typ.Outputs().Fields[0].Name + "}"
}
