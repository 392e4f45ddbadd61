package validate

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/grammar"
	"github.com/secopslog/blueprint/internal/program"
)

// awsScope is what one AWS provider means for the resources that use it.
type awsScope struct {
	// region is "" unless it is known and well-formed; hasRegion says that the files set one.
	region    string
	hasRegion bool
	tags      map[string]string
	// moreTags says that there may be default tags beyond those in tags.
	moreTags bool
	// lost says that a reported mistake hides which provider this is.
	lost bool
	// regionAt is where the region is written.
	regionAt origin
}

const disableDefaultProviders = "pulumi:disable-default-providers"

// pulumiKeys are the keys of Pulumi's own that are inside the fence.
var pulumiKeys = map[string]*kit.Shape{"pulumi:tags": mapShape, disableDefaultProviders: textListShape}

func isProviderKey(name string) bool {
	namespace, _, namespaced := strings.Cut(name, ":")
	return namespaced && (namespace == "aws" || namespace == kit.PackageName || namespace == "pulumi")
}

func providerTypes() []*grammar.Type {
	return []*grammar.Type{grammar.Lookup(grammar.AWSProvider), grammar.Lookup(grammar.CatalogProvider)}
}

var providerKeyShapes = sync.OnceValue(func() map[string]*kit.Shape {
	shapes := maps.Clone(pulumiKeys)
	for _, t := range providerTypes() {
		for _, field := range t.Inputs().Fields {
			shapes[t.Package()+":"+field.Name] = field.Shape
		}
	}
	return shapes
})

var providerKeys = sync.OnceValue(func() []string { return slices.Sorted(maps.Keys(providerKeyShapes())) })

func providerKeyShape(name string) *kit.Shape { return providerKeyShapes()[name] }

// configureProviders checks the default providers, whose settings are config keys.
func (e *evaluation) configureProviders() {
	settings := map[string]*object{"aws": {}, kit.PackageName: {}, "pulumi": {}}
	for _, name := range slices.Sorted(maps.Keys(e.config)) {
		if !isProviderKey(name) {
			continue
		}
		s := e.config[name]
		v, shape := s.written, providerKeyShape(name)
		if text, isText := v.data.(string); isText && shape != nil && shape.Kind != kit.KindText {
			if guess := program.ConfigValue(text); !guess.IsString() {
				v = fromJSON(guess.Mappable(), v.origin)
			}
		}
		namespace, field, _ := strings.Cut(name, ":")
		settings[namespace].entries = append(settings[namespace].entries, entry{field, s.key, v})
	}
	for _, entry := range settings["pulumi"].entries {
		if shape := pulumiKeys["pulumi:"+entry.name]; shape != nil {
			if tags, isMapping := e.want(entry.value, shape, "pulumi:"+entry.name, entry.key).data.(*object); isMapping {
				for _, tag := range tags.entries {
					e.want(tag.value, textShape, "the stack tag "+grammar.Clip(tag.name), tag.key)
				}
			}
		} else {
			e.fail(entry.key, ruleFenceConfig, "remove it; of Pulumi's own keys, a stack may set pulumi:tags and "+disableDefaultProviders,
				"%s is not allowed: it changes how Pulumi names or deploys resources", grammar.Clip("pulumi:"+entry.name))
		}
	}
	disabled, _ := newValue(settings["pulumi"], origin{}).field("disable-default-providers").items()
	for _, item := range disabled {
		if name, known := item.text(); known {
			e.noDefault = append(e.noDefault, name)
		}
	}
	for _, t := range providerTypes() {
		fields := settings[t.Package()]
		if len(fields.entries) == 0 {
			continue
		}
		inputs := e.checkProvider(t, newValue(fields, fields.entries[0].key), written{name: fields.entries[0].key})
		if t.Token == grammar.AWSProvider {
			e.defaultAWS = e.newScope(inputs)
		}
	}
	if e.stackUnreadable() {
		e.defaultAWS = awsScope{hasRegion: true, moreTags: true}
	}
}

func (v *value) items() ([]*value, bool) {
	if v == nil {
		return nil, false
	}
	items, isList := v.data.([]*value)
	return items, isList
}

// checkProvider holds a provider's settings to the fence, and returns those inside it.
func (e *evaluation) checkProvider(t *grammar.Type, inputs *value, at written) *value {
	fields, known := inputs.data.(*object)
	if !known {
		return inputs
	}
	allowed := &object{}
	for _, entry := range fields.entries {
		field := t.Inputs().Field(entry.name)
		switch v := entry.value; {
		case field == nil:
			v.file.Hide(v.node)
			hint := didYouMean(kit.Nearest(grammar.Clip(entry.name), t.Inputs().FieldNames()),
				"set it in the environment if it is needed; a blueprint may set "+cmp.Or(strings.Join(t.Inputs().FieldNames(), ", "), "nothing"))
			e.fail(entry.key, ruleFenceConfig, hint, "%s is not a setting of the %s provider that a blueprint may use", kit.Quote(entry.name), t.Package())
		case field.Secret && v.data != nil && !v.has(holdsInvalid) && (!v.secret || !v.open()):
			e.refusePlaintext(t, entry)
		default:
			if text, _ := v.data.(string); strings.Contains(text, "://") && strings.ContainsAny(text, "@?") {
				v.hide() // an address with a user or a query may hold a password
			}
			allowed.entries = append(allowed.entries, entry)
		}
	}
	inputs = newValue(allowed, inputs.origin)
	e.checkInputs(t, kit.Target{}, inputs, at)
	return inputs
}

func (e *evaluation) refusePlaintext(t *grammar.Type, setting entry) {
	v := setting.value
	v.hide()
	hint := "take it from the environment, or from config that is declared with secret: true"
	if !strings.Contains(setting.key.node.Value, ":") {
		defer e.relate(setting.key, "used here")
	} else {
		hint = "take it from the environment, or " + e.setHint(setting.key.node.Value, true)
	}
	e.fail(v.origin, rulePlaintextSecret, hint+"; then revoke the one that was written down", "the %s provider's %s is in plain text", t.Package(), setting.name)
}

// hide keeps a value, and the text that it was made from, out of quoted lines.
func (v *value) hide() {
	for _, part := range append([]*value{v}, v.parts...) {
		if !part.open() {
			part.file.Hide(part.node)
		}
	}
}

func (e *evaluation) newScope(settings *value) awsScope {
	scope := awsScope{tags: map[string]string{}}
	if v := settings.field("region"); v != nil {
		scope.hasRegion, scope.regionAt = true, v.origin
		if name, _ := v.text(); grammar.CouldBeRegion(name) {
			scope.region = name
		}
	}
	if tags := settings.field("defaultTags", "tags"); tags != nil {
		fields, known := tags.data.(*object)
		if scope.moreTags = !known; known {
			for _, tag := range fields.entries {
				scope.tags[tag.name], _ = tag.value.text()
			}
		}
	}
	return scope
}
