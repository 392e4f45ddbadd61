package validate

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/quickfix"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/schema"
	"github.com/secopslog/blueprint/internal/yamledit"
)

// checkOptions checks what does not depend on the stack.
func (p *programCheck) checkOptions(r *eval.Symbol) {
	options := load.Get(r.Node, "options")
	for key, node := range load.Pairs(options) {
		if !p.Refused[key] {
			p.checkOption(r, key, node)
		}
		if option := schema.FindOption(key.Value); option != nil && r.Type != nil && !option.WorksOn(r.Type) {
			p.Refused[key] = true
			hint := removeIt
			if key.Value == "import" && r.Type.Class == schema.Component && r.Type.Import != nil {
				id := load.Text(node)
				if id == "" || strings.Contains(id, "${") {
					id = "ID"
				}
				hint = "remove it, and run: " + shellquote.Join("blueprint", "import", r.Type.Token, report.Clip(r.Key.Value), report.Clip(id))
			}
			p.Fail(key, eval.RuleOption, hint, "the option %s has no effect on %s%s", key.Value, r.Type.Name(), whyNothing(r.Type))
			p.Editor.Remove(p.Last(), removeTitle, p.File, key)
		}
	}
	if r.Type == nil {
		return
	}
	if r.Type.Token == schema.AWSProvider && load.Get(options, "version") == nil {
		p.Warn(r.Key, ruleProviderVersion, "add options: {version: "+kit.AWSVersion+"}",
			"this provider has no version, so the Pulumi CLI may pick one that the components were not built for")
		p.Editor.Add(p.Last(), "Add version: "+kit.AWSVersion, p.File, r.Node, yamledit.Text(kit.AWSVersion), yamledit.Path{"options", "version"})
	}
	if key, _ := load.Entry(r.Node, "defaultProvider"); key != nil && (r.Type.Class != schema.Provider || r.Type.Token == schema.AWSProvider) {
		p.Fail(key, eval.RuleOption, "remove it, and list a provider under options.providers of each resource that uses it",
			"defaultProvider has no effect here: it does not apply to a component's child resources")
		p.Editor.Remove(p.Last(), removeTitle, p.File, key)
	}
}

func whyNothing(t *schema.Type) string {
	if t.Class == schema.Component {
		return ": Pulumi does not apply it to a component's child resources"
	}
	return ""
}

func (p *programCheck) checkOption(r *eval.Symbol, key, node *yaml.Node) {
	switch key.Value {
	case "version":
		if version := p.Literal(node); version != "" && r.Type != nil && r.Type.Class != schema.Reference && strings.TrimPrefix(version, "v") != r.Type.Version {
			p.Fail(node, ruleFenceOption, "write version: "+r.Type.Version, "the catalog works with %s %s, not %s", r.Type.Package, r.Type.Version, kit.Quote(version))
			p.fixVersion(version, r.Type)
		}
	case "import":
		p.Literal(node)
	case "ignoreChanges", "replaceOnChanges":
		p.checkFieldNames(r, node, "input")
	case "additionalSecretOutputs":
		p.checkFieldNames(r, node, "output")
	}
}

func (p *programCheck) checkFieldNames(r *eval.Symbol, list *yaml.Node, role string) {
	if r.Type == nil || r.Type.Class != schema.Custom {
		return
	}
	for _, item := range load.Items(list) {
		name, shape := p.Literal(item), r.Type.Outputs()
		if role == "input" {
			name, shape = name[:strings.IndexAny(name+".", ".[")], r.Type.Inputs()
		}
		if name != "" && shape.Field(name) == nil && (name != "*" || role == "output") {
			p.Fail(item, eval.RuleOption, kit.Suggest(name, shape.FieldNames()), "%s has no %s %s", r.Type.Name(), role, kit.Quote(name))
			quickfix.Change(p.Last(), name, kit.Nearest(report.Clip(name), shape.FieldNames()))
		}
	}
}

// applyOptions evaluates a resource's options, and works out its place and its providers.
func (e *stackCheck) applyOptions(r *resource) {
	var providers []*resource
	var parent *resource
	for key, node := range load.Pairs(load.Get(r.Node, "options")) {
		if e.Program.Refused[key] {
			continue
		}
		switch key.Value {
		case "dependsOn":
			e.resourceList(key.Value, node)
		case "parent":
			parent = e.resourceAt(key.Value, e.Eval(node), node)
		case "provider":
			providers = e.addProvider(r, providers, e.resourceAt(key.Value, e.Eval(node), node), node)
		case "providers":
			for _, provider := range e.resourceList(key.Value, node) {
				providers = e.addProvider(r, providers, provider, node)
			}
		case "protect":
			e.evalPlain(node, schema.Boolean, key.Value)
		case "aliases":
			for _, alias := range load.Items(node) {
				e.readAlias(r, alias)
			}
		case "customTimeouts":
			e.checkTimeouts(node)
		case "replacementTrigger":
			e.Eval(node)
		}
	}
	if parent != nil {
		e.inherit(r, parent)
	}
	for _, provider := range providers {
		if provider.Type == nil || provider.Type.Token == schema.AWSProvider {
			r.aws = cmp.Or(provider.aws, r.aws)
		}
		if provider.Type == nil {
			r.explicit = append(r.explicit, anyPackage)
		} else if !slices.Contains(r.explicit, provider.Type.Package) {
			r.explicit = append(r.explicit, provider.Type.Package)
		}
	}
}

// lostResource stands for one that a reported mistake hides. Nothing is known of its provider.
func lostResource() *resource {
	return &resource{Resource: &eval.Resource{Symbol: &eval.Symbol{}}, aws: &awsScope{hasRegion: true, moreTags: true, lost: true}}
}

func (e *stackCheck) inherit(r, parent *resource) {
	if parent.Type == nil {
		r.lineage, r.aws, r.explicit = r.Key.Value, lostResource().aws, []string{anyPackage}
		return
	}
	if e.ChargeBudget(0, strings.Count(parent.lineage, "$"), e.At(r.Key)) {
		r.lineage = parent.lineage + "$" + parent.Type.Token
	}
	r.explicit = slices.Clone(parent.explicit)
	// Only components hand an AWS provider down: below a custom resource, the default one serves again.
	if r.Type != nil && r.Type.Class == schema.Component && parent.Type.Class == schema.Component {
		r.aws = parent.aws
	}
}

func (e *stackCheck) resourceAt(option string, v *eval.Value, use *yaml.Node) *resource {
	r, isResource := v.Data.(*eval.Resource)
	if isResource && r.Type != nil && !v.Has(eval.HoldsOutput) {
		return e.registered[r]
	}
	if !v.Has(eval.HoldsInvalid) && (!isResource || r.Type != nil) {
		hint := "write a reference to a resource, such as ${name}"
		name, _ := v.KnownString()
		if e.Program.Symbols[name] != nil {
			hint = "write ${" + name + "}"
		}
		if v.File == e.Program.File && v.Literal {
			use = v.Node
		}
		e.Fail(e.At(use), eval.RuleOption, hint, "%s takes a resource, not %s", option, v)
		if e.Program.Symbols[name] != nil {
			quickfix.Refer(e.Last(), name)
		}
	}
	return lostResource()
}

func (e *stackCheck) resourceList(option string, node *yaml.Node) []*resource {
	list := e.Eval(node)
	items, isList := list.Items()
	if !isList || list.Secret || list.Late {
		switch {
		case list.Has(eval.HoldsInvalid):
		case isList && list.HeldBack:
			e.Fail(e.At(node), eval.RuleOption, heldBackHint, "%s cannot be an output or a secret", option)
		default:
			e.Fail(e.At(node), eval.RuleOption, `write `+option+`: ["${name}"]`, "%s takes a list of resources, not %s", option, list)
			if name, _ := list.KnownString(); list.Has(eval.HoldsResource) || e.Program.Symbols[name] != nil {
				quickfix.Retype(e.Last(), node, "array")
			}
		}
		return []*resource{lostResource()}
	}
	resources := make([]*resource, len(items))
	for i, item := range items {
		use := node
		if written := load.Items(node); written != nil {
			use = written[i]
		}
		resources[i] = e.resourceAt(option, item, use)
	}
	return resources
}

func (e *stackCheck) addProvider(r *resource, providers []*resource, provider *resource, node *yaml.Node) []*resource {
	other := slices.IndexFunc(providers, func(p *resource) bool { return p.Type == provider.Type })
	switch at := e.At(node); {
	case provider.Type == nil || r.Type == nil:
	case provider.Type.Class != schema.Provider:
		e.Fail(at, eval.RuleOption, "use a resource of type "+schema.AWSProvider, "%s is not a provider", report.Clip(provider.Key.Value))
		provider = lostResource()
	case r.Type.Class == schema.Custom && provider.Type.Token == schema.AWSProvider:
		e.Fail(at, eval.RuleOption, removeIt, "an AWS provider has no effect on %s, which creates nothing in AWS", r.Type.Name())
	case other >= 0 && providers[other] != provider:
		e.Fail(at, eval.RuleOption, "keep one of them", "a resource uses one %s provider, but is given both %s and %s",
			provider.Type.Package, report.Clip(providers[other].Key.Value), report.Clip(provider.Key.Value))
	}
	if other >= 0 {
		return providers
	}
	return append(providers, provider)
}

// evalPlain evaluates a value that Pulumi needs before it can register the resource.
func (e *stackCheck) evalPlain(node *yaml.Node, shape *kit.Shape, what string) *eval.Value {
	v := e.Want(e.Eval(node), shape, what, e.At(node))
	if v.Has(eval.HoldsOutput) {
		return e.Fail(e.At(node), eval.RuleOption, "use a literal value or a config value", "%s cannot be an output or a secret", what)
	}
	return v
}

func (e *stackCheck) checkTimeouts(timeouts *yaml.Node) {
	for key, node := range load.Pairs(timeouts) {
		v := e.evalPlain(node, schema.String, "the timeout "+report.Clip(key.Value))
		if text, known := v.KnownString(); known {
			if duration, err := time.ParseDuration(text); err != nil || duration <= 0 {
				e.Fail(v.Origin, schema.RuleBadValue, "write it like 90s, 5m or 1h", "%s is not a duration", kit.Quote(text))
			}
		}
	}
}
