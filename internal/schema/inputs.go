package schema

import (
	"slices"
	"strings"

	"github.com/secopslog/blueprint/components/kit"
)

// Functions lists the fn:: builtins inside the fence: those that only compute.
func Functions() []string {
	return []string{
		"fn::fromBase64", "fn::join", "fn::length", "fn::pulumiResourceName", "fn::pulumiResourceType", "fn::secret",
		"fn::select", "fn::sha1", "fn::singleOrNone", "fn::split", "fn::toBase64", "fn::toJSON",
	}
}

const definitionsPrefix = "#/definitions/"

func definition(name string) *Schema { return &Schema{Ref: definitionsPrefix + name} }

func expressionDefinitions() keys {
	const reference = `\$[{$]` // or an escape, which also keeps a string from being what it seems
	return keys{
		"reference": matching(reference, "Write a value of the right type, or a reference: ${name}.", ""),
		// A pattern, because an editor would offer an enum's names in place of the inputs.
		"function": {Type: jsonType{"object"}, MinKeys: new(1.0), MaxKeys: new(1.0), Keys: matching(
			"^("+strings.Join(Functions(), "|")+")$", "Use one of "+strings.Join(Functions(), ", ")+".", "")},
		"computedKeys": {Type: jsonType{"object"}, Not: &Schema{Keys: &Schema{Not: &Schema{Pattern: reference}}}},
		"empty":        empty(),
	}
}

// empty is an optional value that is left blank. With the type null, an editor would suggest writing that.
func empty() *Schema {
	return &Schema{Not: &Schema{Type: jsonType{"string", "number", "boolean", "array", "object"}}}
}

// resourceOf is what holds for a resource because of its type.
func resourceOf(t *Type) *Schema {
	options := keys{}
	for _, option := range Options() {
		if option.WorksOn(t) {
			options[option.Name] = anything(option.schema.Description)
		}
	}
	inputs := literal(t.Inputs(), orExpression).or("string")
	inputs.Description, inputs.Pattern, inputs.PatternHint = t.Summary, `\$\{`, "Write the inputs, or a reference: ${name}."
	resource := &Schema{Properties: keys{"properties": inputs, "options": object("", options)}}
	if inputs.Required != nil {
		resource.Required = []string{"properties"}
	}
	return resource
}

func orExpression(shape *kit.Shape) *Schema {
	choices := []*Schema{literal(shape, orExpression), definition("reference"), definition("function")}
	if shape.Kind == kit.KindText && shape.Enum == nil && shape.Min == nil && shape.Max == nil {
		choices = slices.Delete(choices, 1, 2) // any string will do
	}
	if JSONType(shape.Kind) == "object" {
		choices = append(choices, definition("computedKeys"))
	}
	return &Schema{AnyOf: choices}
}

// JSONType is the JSON Schema name of a kind of value.
func JSONType(kind kit.Kind) string {
	switch kind {
	case kit.KindText:
		return "string"
	case kit.KindInteger:
		return "integer"
	case kit.KindNumber:
		return "number"
	case kit.KindBoolean:
		return "boolean"
	case kit.KindList:
		return "array"
	default:
		return "object"
	}
}

// literal describes a value that is written out; part describes what is inside it.
func literal(shape *kit.Shape, part func(*kit.Shape) *Schema) *Schema {
	schema := &Schema{Type: jsonType{JSONType(shape.Kind)}, Enum: shape.Enum}
	switch shape.Kind {
	case kit.KindText:
		schema.MinLength, schema.MaxLength = shape.Min, shape.Max
	case kit.KindInteger, kit.KindNumber:
		schema.Minimum, schema.Maximum = shape.Min, shape.Max
	case kit.KindBoolean:
	case kit.KindList:
		schema.Items, schema.MinItems, schema.MaxItems = part(shape.Elem), shape.Min, shape.Max
	case kit.KindMap:
		schema.Others, schema.MinKeys, schema.MaxKeys = part(shape.Elem), shape.Min, shape.Max
	case kit.KindObject:
		schema.Properties, schema.Others = keys{}, false
		for _, field := range shape.Fields {
			property := part(field.Shape)
			property.Description, property.Default = field.Description, field.Default
			schema.Properties[field.Name] = property
			if field.Required {
				schema.Required = append(schema.Required, field.Name)
			} else {
				property.AnyOf = append(property.AnyOf, definition("empty"))
			}
		}
	}
	return schema
}

// providerSettings describes the config keys of the providers.
func (c *Catalog) providerSettings() keys {
	settings := keys{}
	for _, t := range c.providers {
		for _, field := range t.Inputs().Fields {
			setting := orEncrypted(field.Shape)
			if field.Secret {
				setting.AnyOf = []*Schema{definition("encrypted")}
			} else if field.Kind != kit.KindText {
				setting.AnyOf = append(setting.AnyOf, str("")) // config set writes any value as a string
			}
			setting.Description, setting.AnyOf = field.Description, append(setting.AnyOf, definition("empty"))
			settings[t.Package+":"+field.Name] = setting
		}
	}
	return settings
}

func orEncrypted(shape *kit.Shape) *Schema {
	return &Schema{AnyOf: []*Schema{literal(shape, orEncrypted), definition("encrypted")}}
}
