package reference

import (
	"strings"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/schema"
)

// Document is what the pages say, as data for JSON.
type Document struct {
	Version int        `json:"version"`
	Types   []typeData `json:"types"`
	Rules   []ruleData `json:"rules"`
}

type typeData struct {
	Token   string `json:"token"`
	Name    string `json:"name"`
	Summary string `json:"summary"`
	// Offered is false for a type that blueprints may not use. It then has no more than UseInstead.
	Offered    bool        `json:"offered"`
	UseInstead []string    `json:"useInstead,omitempty"`
	Inputs     []fieldData `json:"inputs"`
	Outputs    []fieldData `json:"outputs"`
	Config     []fieldData `json:"config,omitempty"`
	Contains   []string    `json:"contains,omitempty"`
	Rules      []string    `json:"rules,omitempty"`
	Example    string      `json:"example,omitempty"`
}

type fieldData struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	shapeData
	Required      bool   `json:"required,omitempty"`
	Default       any    `json:"default,omitempty"`
	Secret        bool   `json:"secret,omitempty"`
	ConflictsWith string `json:"conflictsWith,omitempty"`
}

type shapeData struct {
	// Type is JSON Schema's name for it.
	Type  string   `json:"type"`
	Kinds []string `json:"kinds,omitempty"`
	Enum  []string `json:"enum,omitempty"`
	// Min and Max bound a number, or else a length.
	Min                   *float64    `json:"min,omitempty"`
	Max                   *float64    `json:"max,omitempty"`
	KnownBeforeDeployment bool        `json:"knownBeforeDeployment,omitempty"`
	Elements              *shapeData  `json:"elements,omitempty"`
	Fields                []fieldData `json:"fields,omitempty"`
}

type ruleData struct {
	Name   string   `json:"name"`
	Why    string   `json:"why"`
	Fix    string   `json:"fix"`
	Stages []string `json:"stages"`
}

// Data gives what Find does, or every type if the subject is "".
func (m Manual) Data(subject string) (d Document, found bool) {
	d = Document{Version: 1, Types: []typeData{}, Rules: []ruleData{}}
	types := m.findTypes(subject)
	if subject == "" {
		types = m.types()
	}
	for _, t := range types {
		d.Types = append(d.Types, m.typeData(t))
	}
	for _, rule := range m.stagedRules() {
		if !strings.EqualFold(subject, rule.Name) && !strings.EqualFold(subject, AllRules) {
			continue
		}
		data := ruleData{Name: rule.Name, Why: rule.Why, Fix: rule.Fix}
		for _, stage := range rule.stages {
			data.Stages = append(data.Stages, strings.ToLower(stage.name))
		}
		d.Rules = append(d.Rules, data)
	}
	return d, len(d.Types)+len(d.Rules) > 0
}

func (m Manual) typeData(t *schema.Type) typeData {
	data := typeData{Token: t.Token, Name: m.shortName(t), Summary: t.Summary, Offered: t.Offered, Inputs: []fieldData{}, Outputs: []fieldData{}}
	if !t.Offered {
		data.UseInstead = schema.For(m.Catalog).Wrappers(t)
		return data
	}
	data.Inputs, data.Outputs, data.Example = fieldsData("", t.Inputs(), true), fieldsData("", t.Outputs(), false), exampleOf(t)
	if t.Settings != nil {
		data.Config = fieldsData(t.Package+":", t.Settings(), true)
	}
	for _, entry := range t.Contents() {
		data.Contains = append(data.Contains, entry.Token)
	}
	for _, rule := range t.Rules {
		data.Rules = append(data.Rules, rule.Name)
	}
	return data
}

func fieldsData(prefix string, object *kit.Shape, isInput bool) []fieldData {
	fields := []fieldData{}
	for _, field := range object.Fields {
		data := fieldData{Name: prefix + field.Name, Description: field.Description, shapeData: shapeOf(field.Shape, isInput), Secret: field.Secret}
		if isInput {
			data.Required, data.Default, data.ConflictsWith = field.Required, field.Default, field.Excludes
		}
		fields = append(fields, data)
	}
	return fields
}

func shapeOf(shape *kit.Shape, isInput bool) shapeData {
	data := shapeData{Type: schema.JSONType(shape.Kind), Kinds: shape.Kinds, Enum: shape.Enum}
	if isInput {
		data.Min, data.Max, data.KnownBeforeDeployment = shape.Min, shape.Max, shape.Plain
	}
	switch {
	case shape.Shared != nil: // It is passed on whole, so its fields are not the author's concern.
		data.Kinds = []string{strings.TrimPrefix(shape.Shared.Noun, "a ")}
	case shape.Elem != nil:
		data.Elements = new(shapeOf(shape.Elem, isInput))
	default:
		data.Fields = fieldsData("", shape, isInput)
	}
	return data
}
