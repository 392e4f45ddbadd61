package assist

import (
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/schema"
)

// slot is what a file may hold at a path. The file's schema describes it down to the inputs, and their shapes from there.
type slot struct {
	kind   fileKind
	path   kit.Path
	schema *schema.Schema
	shape  *kit.Shape
	// field is set for an input or a provider's setting.
	field *kit.Field
	// typ is that of the resource or provider that the slot is in.
	typ *schema.Type
	// expression says that references and functions work here.
	expression bool
	// resource says that it takes a resource, and not a value.
	resource bool
	secret   bool
}

// slotOf follows the first steps of a place's path.
func (a *Assistant) slotOf(p *place, steps int) slot {
	document := map[fileKind]func() schema.Document{projectFile: a.catalog.Blueprint, stackFile: a.catalog.Stack, settingsFile: schema.Settings}[p.kind]
	s := slot{kind: p.kind, schema: document().Root()}
	for i, step := range p.path[:steps] {
		s = a.slotIn(p, s, p.parents[i], step)
	}
	return s
}

// slotIn returns the slot under a key or at a position of the collection that is in another slot.
func (a *Assistant) slotIn(p *place, outer slot, collection *yaml.Node, step any) slot {
	name, _ := step.(string)
	s := slot{
		kind: outer.kind, path: append(slices.Clip(outer.path), step), schema: outer.schema.Part(step),
		typ: outer.typ, expression: outer.expression, secret: outer.secret,
	}
	if outer.shape != nil {
		s.shape, s.field = outer.shape.Part(step), outer.shape.Field(name)
	}
	switch inOptions := len(s.path) > 3 && s.path[0] == "resources" && s.path[2] == "options"; {
	case s.kind == stackFile && matches(s.path, "config", anyStep):
		s.schema, s.shape = nil, p.blueprint.program().DeclaredShape(p.blueprint.configName(name))
		s.typ, s.field = a.providerSetting(name)
	case s.kind != projectFile:
	case s.expression && name == "fn::secret":
		s.shape, s.secret = outer.shape, true
	case s.expression && strings.HasPrefix(name, "fn::"):
		s.shape, s.resource = nil, strings.HasPrefix(name, "fn::pulumiResource")
	case matches(s.path, "variables", anyStep), matches(s.path, "outputs", anyStep):
		s.expression = true
	case matches(s.path, "resources", anyStep):
		s.typ = a.catalog.Resolve(load.Text(load.Get(collection, name, "type")))
	case matches(s.path, "resources", anyStep, "properties"):
		if s.expression = true; s.typ != nil {
			s.shape = s.typ.Inputs()
		}
	case inOptions:
		s.describeOption()
	}
	if s.field != nil {
		s.shape, s.secret = s.field.Shape, s.secret || s.field.Secret
	}
	return s
}

func (s *slot) describeOption() {
	option := s.path[3:]
	s.expression = s.expression || s.schema != nil && s.schema.Type == nil
	switch {
	case matches(option, "parent"), matches(option, "provider"), matches(option, "dependsOn", anyStep),
		matches(option, "providers", anyStep), matches(option, "aliases", anyStep, "parent"):
		s.resource = true
	case matches(option, "dependsOn"), matches(option, "providers"):
		s.shape = schema.List
	case matches(option, "protect"), matches(option, "aliases", anyStep, "noParent"):
		s.shape = schema.Boolean
	}
}

func (s slot) isOption(names ...string) bool {
	return s.kind == projectFile && len(s.path) > 3 && matches(s.path[:3], "resources", anyStep, "options") &&
		slices.ContainsFunc(names, func(name string) bool { return s.path[3] == name })
}

// providerSetting returns the provider and the setting that a config key names, or two nils.
func (a *Assistant) providerSetting(key string) (*schema.Type, *kit.Field) {
	for _, t := range a.catalog.Providers() {
		if name, found := strings.CutPrefix(key, t.Package+":"); found {
			return t, t.Inputs().Field(name)
		}
	}
	return nil, nil
}

// usualKeys are offered before the others, the last first.
var usualKeys = []string{"type", "name", "options", "properties", "outputs", "variables", "config", "resources"}

// keys lists those that a mapping in the slot may have, the required ones apart.
func (a *Assistant) keys(p *place, s slot) (required, optional []string) {
	switch {
	case s.kind == stackFile && matches(s.path, "config"):
		required, optional = p.blueprint.declaredKeys()
		return required, append(optional, a.catalog.ProviderKeys()...)
	case s.shape != nil && s.shape.Shared == nil:
		for _, field := range s.shape.Fields {
			if field.Required {
				required = append(required, field.Name)
			} else {
				optional = append(optional, field.Name)
			}
		}
	case s.schema != nil:
		optional = slices.DeleteFunc(slices.Sorted(maps.Keys(s.schema.Properties)), func(name string) bool {
			if matches(s.path, "resources", anyStep, "options") {
				return s.typ != nil && !schema.FindOption(name).WorksOn(s.typ)
			}
			if name == "defaultProvider" {
				return s.typ == nil || s.typ.Class != schema.Provider || s.typ.Token == schema.AWSProvider
			}
			return slices.Contains(s.schema.Required, name)
		})
		slices.SortStableFunc(optional, func(x, y string) int { return slices.Index(usualKeys, y) - slices.Index(usualKeys, x) })
		return s.schema.Required, optional
	}
	return required, optional
}

// takes reports whether the slot is known to take a JSON type.
func (s slot) takes(jsonType string) bool {
	if s.shape != nil {
		return schema.JSONType(s.shape.Kind) == jsonType
	}
	return s.schema != nil && len(s.schema.Type) > 0 && s.schema.Type[0] == jsonType
}
