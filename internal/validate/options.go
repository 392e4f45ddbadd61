package validate

import (
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/grammar"
	"github.com/secopslog/blueprint/internal/load"
)

// awaitedOptions are the only options whose references Pulumi evaluates first, in this order.
var awaitedOptions = []string{"dependsOn", "parent", "provider", "providers", "aliases"}

// readOptions checks what does not depend on the stack.
func (s *source) readOptions(r *symbol) {
	options := load.Get(r.node, "options")
	for _, name := range awaitedOptions {
		r.uses = s.scan(load.Get(options, name), r.uses)
	}
	for key, node := range load.Pairs(options) {
		if !slices.Contains(awaitedOptions, key.Value) && !s.refused[key] {
			s.readOption(r, key, node)
		}
		if option := grammar.FindOption(key.Value); option != nil && r.typ != nil && !option.WorksOn(r.typ) {
			s.refused[key] = true
			s.fail(key, ruleOption, removeIt, "the option %s would do nothing on %s%s", key.Value, r.typ.Name(), whyNothing(r.typ))
		}
	}
	if r.typ == nil {
		return
	}
	if r.typ.Token == grammar.AWSProvider && load.Get(options, "version") == nil {
		s.warn(r.key, ruleProviderVersion, "add options: {version: "+kit.AWSVersion+"}",
			"this provider has no version, so stock Pulumi may pick one that the components were not built for")
	}
	if key, _ := load.Entry(r.node, "defaultProvider"); key != nil && r.typ.Token != grammar.CatalogProvider {
		s.fail(key, ruleOption, "remove it, and list a provider under options.providers of each resource that uses it",
			"defaultProvider would do nothing here: it does not reach a component's children")
	}
}

func whyNothing(t *grammar.Type) string {
	if t.Class == grammar.Component {
		return ": Pulumi does not pass it on to a component's children"
	}
	return ""
}

func (s *source) readOption(r *symbol, key, node *yaml.Node) {
	switch key.Value {
	case "version":
		if version := s.literal(node); version != "" && r.typ != nil && strings.TrimPrefix(version, "v") != r.typ.Version() {
			s.fail(node, ruleFenceOption, "write version: "+r.typ.Version(), "the catalog works with %s %s, not %s", r.typ.Package(), r.typ.Version(), kit.Quote(version))
		}
	case "import":
		s.literal(node)
	case "ignoreChanges", "replaceOnChanges":
		s.checkFieldNames(r, node, "input")
	case "additionalSecretOutputs":
		s.checkFieldNames(r, node, "output")
	default:
		s.scan(node, nil)
	}
}

func (s *source) checkFieldNames(r *symbol, list *yaml.Node, role string) {
	if r.typ == nil || r.typ.Class != grammar.Custom {
		return
	}
	for _, item := range load.Items(list) {
		name, shape := s.literal(item), r.typ.Outputs()
		if role == "input" {
			name, shape = name[:strings.IndexAny(name+".", ".[")], r.typ.Inputs()
		}
		if name != "" && shape.Field(name) == nil && (name != "*" || role == "output") {
			s.fail(item, ruleOption, grammar.Suggest(name, shape.FieldNames()), "%s has no %s %s", r.typ.Name(), role, kit.Quote(name))
		}
	}
}

// applyOptions evaluates a resource's options, and works out its place and its providers.
func (e *evaluation) applyOptions(r *resource) {
	var providers []*resource
	var parent *resource
	r.ownProvider = e.source.hasDefaultProvider
	for key, node := range load.Pairs(load.Get(r.node, "options")) {
		if e.source.refused[key] {
			continue
		}
		switch key.Value {
		case "dependsOn":
			e.resourceList(key.Value, node)
		case "parent":
			parent = e.resourceAt(key.Value, e.eval(node), node)
		case "provider":
			providers = e.addProvider(r, providers, e.resourceAt(key.Value, e.eval(node), node), node)
		case "providers":
			for _, provider := range e.resourceList(key.Value, node) {
				providers = e.addProvider(r, providers, provider, node)
			}
		case "protect":
			e.settled(node, booleanShape, key.Value)
		case "aliases":
			for _, alias := range load.Items(node) {
				e.readAlias(r, alias)
			}
		case "customTimeouts":
			e.checkTimeouts(node)
		case "replacementTrigger":
			e.eval(node)
		case "additionalSecretOutputs":
			for _, item := range load.Items(node) {
				r.secretOutputs = append(r.secretOutputs, item.Value)
			}
		}
	}
	if parent != nil {
		e.inherit(r, parent)
	}
	for _, provider := range providers {
		if provider.aws != nil && (provider.typ == nil || provider.typ.Token == grammar.AWSProvider) {
			r.aws = provider.aws
		}
		r.ownProvider = r.ownProvider || provider.typ == nil || provider.typ.Token == grammar.CatalogProvider
	}
	if r.aws == nil && parent != nil && parent.aws != nil {
		e.inheritAWS(r, parent)
	}
}

// lostResource stands for one that a reported mistake hides. Nothing is known of its provider.
func lostResource() *resource {
	return &resource{symbol: &symbol{}, aws: &awsScope{hasRegion: true, moreTags: true, lost: true}, ownProvider: true}
}

func (e *evaluation) inherit(r, parent *resource) {
	if parent.typ == nil {
		r.lineage, r.aws, r.ownProvider = r.key.Value, lostResource().aws, true
		return
	}
	if e.afford(0, strings.Count(parent.lineage, "$"), e.at(r.key)) {
		r.lineage = parent.lineage + "$" + parent.typ.Token
	}
	r.ownProvider = r.ownProvider || parent.ownProvider
}

// inheritAWS refuses a provider that a component would only half inherit: Pulumi gives
// it to the component's children, but sends its look-ups to the default provider.
func (e *evaluation) inheritAWS(r, parent *resource) {
	if r.typ == nil || r.typ.Class != grammar.Component || parent.typ.Class != grammar.Component {
		return
	}
	if r.aws = parent.aws; !r.aws.lost {
		e.fail(e.at(load.Get(r.node, "options", "parent")), ruleOption, "give it the same provider as its parent, under options.providers",
			"%s would be deployed with its parent's AWS provider, but would look up its region and zones with the default one", grammar.Clip(r.name))
	}
}

func (e *evaluation) resourceAt(option string, v *value, use *yaml.Node) *resource {
	r, isResource := v.data.(*resource)
	if isResource && r.typ != nil && !v.has(holdsOutput) {
		return r
	}
	if !v.has(holdsInvalid) && (!isResource || r.typ != nil) {
		hint := "write ${name} of a resource"
		if name, _ := v.text(); e.source.symbols[name] != nil {
			hint = "write ${" + name + "}"
		}
		if v.file == e.source.file && v.literal {
			use = v.node
		}
		e.fail(e.at(use), ruleOption, hint, "%s takes a resource, not %s", option, v)
	}
	return lostResource()
}

func (e *evaluation) resourceList(option string, node *yaml.Node) []*resource {
	list := e.eval(node)
	items, isList := list.items()
	if !isList || list.secret || list.late {
		switch {
		case list.has(holdsInvalid):
		case isList && list.heldBack:
			e.fail(e.at(node), ruleOption, heldBackHint, "%s cannot be an output or a secret", option)
		default:
			e.fail(e.at(node), ruleOption, `write `+option+`: ["${name}"]`, "%s takes a list of resources, not %s", option, list)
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

func (e *evaluation) addProvider(r *resource, providers []*resource, provider *resource, node *yaml.Node) []*resource {
	other := slices.IndexFunc(providers, func(p *resource) bool { return p.typ == provider.typ })
	switch at := e.at(node); {
	case provider.typ == nil || r.typ == nil:
	case provider.typ.Class != grammar.Provider:
		e.fail(at, ruleOption, "name a resource of type "+grammar.AWSProvider, "%s is not a provider", grammar.Clip(provider.key.Value))
		provider = lostResource()
	case r.typ.Class == grammar.Custom && provider.typ.Token == grammar.AWSProvider:
		e.fail(at, ruleOption, removeIt, "an AWS provider would do nothing for %s, which makes nothing in AWS", r.typ.Name())
	case other >= 0 && providers[other] != provider:
		e.fail(at, ruleOption, "keep one of them", "a resource uses one %s provider, but is given both %s and %s",
			provider.typ.Package(), grammar.Clip(providers[other].key.Value), grammar.Clip(provider.key.Value))
	}
	if other >= 0 {
		return providers
	}
	return append(providers, provider)
}

// settled evaluates a value that Pulumi needs before it can register the resource.
func (e *evaluation) settled(node *yaml.Node, shape *kit.Shape, what string) *value {
	v := e.want(e.eval(node), shape, what, e.at(node))
	if v.has(holdsOutput) {
		return e.fail(e.at(node), ruleOption, "write the value out, or take it from config", "%s cannot be an output or a secret", what)
	}
	return v
}

func (e *evaluation) checkTimeouts(timeouts *yaml.Node) {
	for key, node := range load.Pairs(timeouts) {
		v := e.settled(node, textShape, "the timeout "+grammar.Clip(key.Value))
		if text, known := v.text(); known {
			if duration, err := time.ParseDuration(text); err != nil || duration <= 0 {
				e.fail(v.origin, grammar.RuleBadValue, "write it like 90s, 5m or 1h", "%s is not a duration", kit.Quote(text))
			}
		}
	}
}
