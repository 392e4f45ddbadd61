// Package schema says what the YAML files may hold, given a catalog. It makes the JSON Schemas
// that editors use, and checks files against the same schemas.
package schema

import (
	"encoding/json"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// Schema is the part of JSON Schema draft 7 that these files need.
type Schema struct {
	Draft       string   `json:"$schema,omitempty"`
	Ref         string   `json:"$ref,omitempty"`
	Title       string   `json:"title,omitempty"`
	Description string   `json:"description,omitempty"`
	Type        jsonType `json:"type,omitempty"`
	Enum        []string `json:"enum,omitempty"`
	// EnumDescriptions and DoNotSuggest are for editors that use yaml-language-server.
	EnumDescriptions []string `json:"enumDescriptions,omitempty"`
	DoNotSuggest     bool     `json:"doNotSuggest,omitempty"`
	Default          any      `json:"default,omitempty"`
	Minimum          *float64 `json:"minimum,omitempty"`
	Maximum          *float64 `json:"maximum,omitempty"`
	MinLength        *float64 `json:"minLength,omitempty"`
	MaxLength        *float64 `json:"maxLength,omitempty"`
	MinItems         *float64 `json:"minItems,omitempty"`
	MaxItems         *float64 `json:"maxItems,omitempty"`
	Pattern          string   `json:"pattern,omitempty"`
	// PatternHint says in words what Pattern wants; editors show it too.
	PatternHint string   `json:"patternErrorMessage,omitempty"`
	Required    []string `json:"required,omitempty"`
	Properties  keys     `json:"properties,omitempty"`
	// Others is the *Schema of keys outside Properties, or false if there are none.
	Others      any                `json:"additionalProperties,omitempty"`
	Keys        *Schema            `json:"propertyNames,omitempty"`
	MinKeys     *float64           `json:"minProperties,omitempty"`
	MaxKeys     *float64           `json:"maxProperties,omitempty"`
	Items       *Schema            `json:"items,omitempty"`
	AnyOf       []*Schema          `json:"anyOf,omitempty"`
	AllOf       []*Schema          `json:"allOf,omitempty"`
	Not         *Schema            `json:"not,omitempty"`
	If          *Schema            `json:"if,omitempty"`
	Then        *Schema            `json:"then,omitempty"`
	Definitions map[string]*Schema `json:"definitions,omitempty"`

	// advice is the fix for a wrong type or value, where the usual one would mislead.
	advice string
	// byType gives the Then of AllOf for the value of the key type. Each is made when it is first needed.
	byType map[string]func() *Schema

	compileOnce sync.Once
	compiled    *jsonschema.Schema
}

const draft7 = "http://json-schema.org/draft-07/schema#"

// jsonType is one type name, or a choice of several.
type jsonType []string

func (t jsonType) MarshalJSON() ([]byte, error) {
	if len(t) == 1 {
		return json.Marshal(t[0])
	}
	return json.Marshal([]string(t))
}

type keys = map[string]*Schema

func anything(description string) *Schema { return &Schema{Description: description} }

func str(description string) *Schema {
	return &Schema{Type: jsonType{"string"}, Description: description}
}

func boolean(description string) *Schema {
	return &Schema{Type: jsonType{"boolean"}, Description: description}
}

func matching(pattern, hint, description string) *Schema {
	return &Schema{Type: jsonType{"string"}, Pattern: pattern, PatternHint: hint, Description: description}
}

func oneOf(description string, values ...string) *Schema {
	return &Schema{Enum: values, Description: description}
}

func listOf(items *Schema, description string) *Schema {
	return &Schema{Type: jsonType{"array"}, Items: items, Description: description}
}

func mapOf(values *Schema, description string) *Schema {
	return &Schema{Type: jsonType{"object"}, Others: values, Description: description}
}

func object(description string, properties keys, required ...string) *Schema {
	return &Schema{Type: jsonType{"object"}, Description: description, Properties: properties, Required: required, Others: false}
}

// or lets a value have further types besides its own.
func (s *Schema) or(types ...string) *Schema {
	s.Type = append(s.Type, types...)
	return s
}

func (s *Schema) advise(advice string) *Schema {
	s.advice = advice
	return s
}

// child returns the schema of a key's value, or nil if nothing is known of it.
func (s *Schema) child(key string) *Schema {
	if property, known := s.Properties[key]; known {
		return property
	}
	others, _ := s.Others.(*Schema)
	return others
}
