package stackconfig

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/config"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/program"
	"github.com/secopslog/blueprint/internal/schema"
)

// form gives the value that reaches the blueprint or provider as it was typed, or refuses one of the
// wrong type. No error quotes the text, which may be a secret.
func (c StackConfig) form(written Key, key, top config.Key, text string) (config.Value, error) {
	var path resource.PropertyPath
	if written.Path {
		if parsed, err := resource.ParsePropertyPath(key.Name()); err == nil && len(parsed) > 0 { // Set reports a bad one
			path = parsed[1:]
		}
	}
	shape := c.shapeOf(top)
	for _, step := range path {
		if _, isIndex := step.(int); shape != nil && (shape.Kind < kit.KindList || isIndex != (shape.Kind == kit.KindList)) {
			return config.Value{}, wrongType(top.Name(), shape, "so "+written.Name+" cannot be a part of it")
		}
		shape = partOf(shape, step)
	}
	if dotted, declared := c.declaration(key); len(path) > 0 && declared {
		shape = declaredShape(dotted)
	}
	switch {
	case shape != nil && shape.Kind != kit.KindText:
		return typed(written.Name, shape, text)
	case len(path) > 0 && (shape != nil || len(text) >= accountIDLength):
		return config.NewTypedValue(text, config.TypeString), nil // Pulumi would make a number of digits
	case len(path) == 0 && c.isGuessed(key) && !survivesGuess(text, shape == nil):
		return config.NewValue(quote(text)), nil
	}
	return config.NewValue(text), nil
}

// accountIDLength is where digits in a list or map of no declared type stop being taken for a number.
const accountIDLength = 12

func typed(name string, shape *kit.Shape, text string) (config.Value, error) {
	var decoded any
	if shape.Kind == kit.KindInteger {
		if integer, err := strconv.Atoi(text); err == nil {
			return config.NewValue(strconv.Itoa(integer)), nil // 007 would stay a string
		}
	} else if json.Unmarshal([]byte(text), &decoded) == nil && fits(shape, decoded) {
		if shape.Kind >= kit.KindList {
			return config.NewObjectValue(text), nil
		}
		return config.NewValue(strings.TrimSpace(text)), nil
	}
	if shape.Kind >= kit.KindList {
		return config.Value{}, wrongType(name, shape, "and the value is not, or contains a value of the wrong type\nWrite it as JSON, or set one part at a time with --path.")
	}
	return config.Value{}, wrongType(name, shape, "and the value is not")
}

func wrongType(name string, shape *kit.Shape, rest string) error {
	return engine.RefusedError{Reason: fmt.Sprintf("%s must be %s, %s", name, schema.Noun(schema.JSONType(shape.Kind)), rest)}
}

func fits(shape *kit.Shape, decoded any) bool {
	if shape == nil {
		return true
	}
	switch value := decoded.(type) {
	case string:
		return shape.Kind == kit.KindText
	case bool:
		return shape.Kind == kit.KindBoolean
	case float64:
		return shape.Kind == kit.KindNumber || shape.Kind == kit.KindInteger && value == math.Trunc(value)
	case []any:
		return shape.Kind == kit.KindList && !slices.ContainsFunc(value, func(item any) bool { return !fits(shape.Elem, item) })
	case map[string]any:
		for name, part := range value {
			if !fits(partOf(shape, name), part) {
				return false
			}
		}
		return shape.Kind > kit.KindList
	}
	return false
}

func partOf(shape *kit.Shape, step any) *kit.Shape {
	if shape == nil {
		return nil
	}
	if field := shape.Field(fmt.Sprint(step)); field != nil {
		return field.Shape
	}
	return shape.Elem
}

// survivesGuess reports whether the YAML host, which guesses a value's type from its text, leaves the
// text what it is. Someone may have added the quotes that see to that, and JSON may be meant as such.
func survivesGuess(text string, mayBeJSON bool) bool {
	guess := program.ConfigValue(text)
	if guess.IsNumber() && !json.Valid([]byte(text)) { // NaN and +Inf, which no state can hold
		return false
	}
	return program.KeepsItsText(text) || unquote(text) != text || mayBeJSON && (guess.IsObject() || guess.IsArray())
}

func quote(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSpace(quoted.String())
}

// unquote takes off the quotes that are there to stop the guess.
func unquote(text string) string {
	guess := program.ConfigValue(text)
	if guess.IsString() && guess.StringValue() != "" && !program.ConfigValue(guess.StringValue()).DeepEquals(guess) {
		return guess.StringValue()
	}
	return text
}

// isGuessed is false of a provider's settings, and of a key that is both declared and read with its namespace.
func (c StackConfig) isGuessed(key config.Key) bool {
	_, qualified := c.File.Project().Config[key.String()]
	return !schema.For(c.File.Catalog()).IsProviderKey(key.String()) && (!qualified || !bytes.Contains(c.File.Source(), []byte("${"+key.String()+"}")))
}

func (c StackConfig) declaration(key config.Key) (declaration workspace.ProjectConfigType, declared bool) {
	project := c.File.Project()
	if declaration, declared = project.Config[key.String()]; !declared && key.Namespace() == string(project.Name) {
		declaration, declared = project.Config[key.Name()]
	}
	return declaration, declared
}

// shapeOf is nil for a key of no known type.
func (c StackConfig) shapeOf(key config.Key) *kit.Shape {
	declaration, _ := c.declaration(key)
	return cmp.Or(schema.For(c.File.Catalog()).ProviderKeyShape(key.String()), declaredShape(declaration))
}

func declaredShape(declaration workspace.ProjectConfigType) *kit.Shape {
	return shapeOfType(&workspace.ProjectConfigItemsType{Type: declaration.TypeName(), Items: declaration.Items})
}

func shapeOfType(declared *workspace.ProjectConfigItemsType) *kit.Shape {
	switch {
	case declared == nil:
		return nil
	case declared.Type == "array":
		return &kit.Shape{Kind: kit.KindList, Elem: shapeOfType(declared.Items)}
	}
	return map[string]*kit.Shape{"string": schema.String, "integer": schema.Integer, "boolean": schema.Boolean, "object": schema.Map}[declared.Type]
}

// undeclared says what is odd about a key that the blueprint does not declare, or is "".
func (c StackConfig) undeclared(key config.Key) string {
	project, providers := c.File.Project(), schema.For(c.File.Catalog())
	if _, declared := c.declaration(key); declared || providers.ProviderKeyShape(key.String()) != nil {
		return ""
	}
	if providers.IsProviderKey(key.String()) {
		return fmt.Sprintf("%s is not a config key that blueprint accepts; %s", key,
			schema.DidYouMean(kit.Nearest(key.String(), providers.ProviderKeys()), "run `blueprint validate` for details"))
	}
	name, names := strings.TrimPrefix(key.String(), string(project.Name)+":"), slices.Sorted(maps.Keys(project.Config))
	if slices.ContainsFunc(names, func(dotted string) bool { return strings.HasPrefix(dotted, name+".") }) {
		return ""
	}
	nearest := kit.Nearest(name, names)
	if providers.ProviderKeyShape("aws:"+name) != nil {
		nearest = "aws:" + name
	}
	return fmt.Sprintf("the blueprint does not declare %s; %s", name, schema.DidYouMean(nearest, "declare it under config in Pulumi.yaml"))
}
