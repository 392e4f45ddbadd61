package validate

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/quickfix"
	"github.com/secopslog/blueprint/internal/sandbox"
	"github.com/secopslog/blueprint/internal/schema"
	"github.com/secopslog/blueprint/internal/yamledit"
)

// resource is what the rules work out about an evaluated resource.
type resource struct {
	*eval.Resource
	target kit.Target
	// known is the inputs as the entry's checks got them. It is unknown if a mistake hides some.
	known property.Value
	// sound says that the inputs are free of errors.
	sound    bool
	children func() []sandbox.Child
	// lineage is the types of the resource's parents, as in its URN.
	lineage string
	// aws is the provider that the resource's children use, or nil for the default.
	// For an AWS provider, it is the provider itself.
	aws *awsScope
	// explicit lists the packages for which the resource has an explicit provider.
	explicit    []string
	formerNames []*eval.Value
}

// anyPackage stands for all packages in a list of them.
const anyPackage = "*"

func includes(packages []string, name string) bool {
	return slices.Contains(packages, name) || slices.Contains(packages, anyPackage)
}

// urnKey is the part of a URN that tells a stack's resources apart.
type urnKey struct{ lineage, token, name string }

func (e *stackCheck) register(evaluated *eval.Resource) {
	r := &resource{Resource: evaluated, known: computed}
	e.registered[evaluated] = r
	e.applyOptions(r)
	if r.Type == nil {
		return
	}
	e.claimURN(r)
	at := inputSite{name: e.At(cmp.Or(load.Get(r.Node, "name"), r.Key)), properties: load.Get(r.Node, "properties"), partial: r.StrayKeys}
	switch r.Type.Class {
	case schema.Provider:
		r.Inputs = e.checkProvider(r.Type, r.Inputs, at)
		if r.Type.Token == schema.AWSProvider {
			r.aws = new(e.newScope(r.Inputs))
		}
	case schema.Reference:
		if _, sound := e.checkInputs(r.Type, kit.Target{}, r.Inputs, at); sound {
			e.checkStackName(r)
		}
	case schema.Component, schema.Custom:
		e.checkCatalogResource(r, at)
	}
}

func (e *stackCheck) claimURN(r *resource) {
	key := urnKey{r.lineage, r.Type.Token, r.Name}
	if first := e.urns[key]; first != nil {
		e.Fail(e.At(r.Key), eval.RuleDuplicateName, "give one of them another name", "two resources of type %s are named %s", r.Type.Name(), kit.Quote(r.Name))
		e.Relate(e.At(first.Key), "the other one")
		return
	}
	e.urns[key] = r
}

func (e *stackCheck) checkCatalogResource(r *resource, at inputSite) {
	if pkg := r.Type.Package; includes(e.noDefault, pkg) && !includes(r.explicit, pkg) && e.Program.DefaultProviders[pkg] == nil {
		e.Fail(at.name, eval.RuleOption, "give it a provider of type "+schema.ProviderOf(pkg), "this stack disables the default %s provider", pkg)
	}
	target := kit.Target{Name: r.Name, Catalog: e.Program.Catalog.Components, Provenances: &e.provenances}
	scope := cmp.Or(r.aws, &e.defaultAWS)
	if r.Type.Class == schema.Component {
		target.Region, target.DefaultTags = scope.region, scope.tags
		if !scope.hasRegion {
			e.needsRegion = append(e.needsRegion, r.Name)
		}
		if !scope.hasRegion && r.aws != nil {
			e.Fail(at.name, kit.RuleMissingInput.Name, "set region under the provider's properties",
				"its provider has no region, and an explicit provider does not read aws:region, so it can be deployed only to the sandbox")
			e.DemoteToWarning()
		}
		if r.aws == nil && includes(e.noDefault, "aws") {
			e.Fail(at.name, eval.RuleOption, "list an AWS provider under options.providers", "this stack disables the default aws provider")
		}
	}
	first := len(e.Findings)
	r.target = target
	known, sound := e.checkInputs(r.Type, target, r.Inputs, at)
	if !r.StrayKeys && !r.Inputs.Unresolved() {
		r.known = property.New(known)
	}
	if r.sound = sound; sound && e.Program.Referenced[r.Key.Value] {
		r.Foreseen = r.Type.Foresee(target, known)
	}
	if r.Type.Class == schema.Component {
		e.checkRepositoryRules(r, scope, at)
	}
	e.collectClaims(r, e.Findings[first:])
}

func (e *stackCheck) checkRepositoryRules(r *resource, scope *awsScope, at inputSite) {
	if f, failed := e.settings.CheckRegion(scope.region); failed && scope.region != "" {
		f.Place = scope.regionAt.Place()
		e.Add(f)
		e.Relate(at.name, "deployed there")
		quickfix.Change(e.Last(), scope.region, e.settings.AllowedRegions...)
	}
	tags := r.Inputs.Field("tags")
	if r.Type.Inputs().Field("tags") == nil || scope.moreTags || r.StrayKeys || tags != nil && tags.Unresolved() {
		return
	}
	var missing []yamledit.Path
	f, failed := e.settings.CheckTags(func(key string) bool {
		_, isDefault := scope.tags[key]
		has := isDefault || tags.Field(key) != nil
		if !has {
			missing = append(missing, yamledit.Path{"tags", key})
		}
		return has
	})
	if !failed {
		return
	}
	f.Place = at.name.Place()
	keys := slices.Sorted(maps.Keys(scope.tags))
	if tags != nil {
		if fields, isMapping := tags.Data.(*eval.Object); isMapping {
			keys = append(keys, fields.Names()...)
		}
	}
	for _, key := range keys {
		if plain := strings.TrimSpace(strings.ReplaceAll(key, "\u00a0", " ")); strings.Contains(key, "\u00a0") && slices.Contains(e.settings.RequiredTags, plain) {
			f.Hint = "the key " + kit.Quote(key) + " has a no-break space in it; type it again as " + kit.Quote(plain)
			missing = nil
		}
	}
	e.Add(f)
	if missing != nil {
		e.addInputs(r.Inputs, true, "Add the required tags", missing...)
	}
}
