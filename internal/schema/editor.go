package schema

import (
	"regexp"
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

func definition(name string) *Schema { return &Schema{Ref: "#/definitions/" + name} }

// blueprintForEditors is the outline with every type's inputs and options filled in.
func (c *Catalog) blueprintForEditors() *Schema {
	schema := blueprintOutline()
	schema.Definitions = keys{
		"reference": matching(`\$\{`, "Write a value of the right type, or a reference: ${name}.", ""),
		// A pattern, because an editor would offer an enum's names in place of the inputs.
		"function": {Type: jsonType{"object"}, MinKeys: new(1), MaxKeys: new(1), Keys: matching(
			"^("+strings.Join(Functions(), "|")+")$", "Use one of "+strings.Join(Functions(), ", ")+".", "")},
	}
	runtime := schema.Properties["runtime"]
	schema.Properties["runtime"] = &Schema{Description: runtime.Description, AnyOf: []*Schema{
		oneOf("", "yaml"), object("", keys{"name": oneOf(runtime.Description, "yaml")}, "name"),
	}}
	resource := schema.Properties["resources"].child("")
	token := &Schema{Description: resource.Properties["type"].Description}
	resource.Properties["type"] = token
	for _, t := range c.offered {
		token.AnyOf = append(token.AnyOf, oneOf(t.Summary, t.Token))
		for _, short := range t.Spellings()[1:] { // accepted, but not offered
			token.AnyOf = append(token.AnyOf, matching("^"+regexp.QuoteMeta(short)+"$", "Use a type from the catalog.", ""))
		}
		resource.AllOf = append(resource.AllOf, &Schema{
			If:   &Schema{Required: []string{"type"}, Properties: keys{"type": oneOf("", t.Spellings()...)}},
			Then: resourceOf(t),
		})
	}
	// Offered by type below, so that an editor lists only those that work.
	resource.Properties["options"].Properties, resource.Properties["options"].Others = nil, nil
	return schema
}

func resourceOf(t *Type) *Schema {
	options := keys{}
	for _, option := range Options() {
		if option.WorksOn(t) {
			options[option.Name] = option.schema
		}
	}
	resource := &Schema{Properties: keys{
		"properties": {Description: t.Summary, AnyOf: []*Schema{literal(t.Inputs(), orExpression), definition("reference")}},
		"options":    object("How Pulumi treats the resource.", options),
	}}
	if slices.ContainsFunc(t.Inputs().Fields, func(field kit.Field) bool { return field.Required }) {
		resource.Required = []string{"properties"}
	}
	return resource
}

func orExpression(shape *kit.Shape) *Schema {
	choices := []*Schema{literal(shape, orExpression), definition("reference"), definition("function")}
	if shape.Kind == kit.KindText && shape.Enum == nil && shape.Min == nil && shape.Max == nil {
		choices = slices.Delete(choices, 1, 2) // any text will do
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
			}
		}
	}
	return schema
}

// stackForEditors is the stack file's outline with the providers' settings filled in.
func (c *Catalog) stackForEditors() *Schema {
	schema := stackOutline()
	schema.Definitions = keys{"encrypted": object("", keys{"secure": text("Written by config set --secret.")}, "secure")}
	config := schema.Properties["config"]
	config.Properties = keys{}
	for _, t := range c.providers {
		for _, field := range t.Inputs().Fields {
			setting := orEncrypted(field.Shape)
			if field.Secret {
				setting.AnyOf = []*Schema{definition("encrypted")}
			} else if field.Kind != kit.KindText {
				setting.AnyOf = append(setting.AnyOf, text("")) // config set writes any value as text
			}
			setting.Description = field.Description
			config.Properties[t.Package+":"+field.Name] = setting
		}
	}
	return schema
}

func orEncrypted(shape *kit.Shape) *Schema {
	return &Schema{AnyOf: []*Schema{literal(shape, orEncrypted), definition("encrypted")}}
}
