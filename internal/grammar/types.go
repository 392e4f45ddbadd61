package grammar

import (
	"slices"
	"strings"
	"sync"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/components/kit"
)

// Class is what Pulumi makes of a type, which decides the options that work on it.
type Class int

// The classes of type.
const (
	Component Class = iota
	Custom
	Provider
	Reference
)

// The types inside the fence that are not in the catalog.
const (
	AWSProvider     = "pulumi:providers:aws"
	CatalogProvider = "pulumi:providers:" + kit.PackageName
	StackReference  = "pulumi:pulumi:StackReference"
)

// Type is a resource type that a blueprint may use.
type Type struct {
	*kit.Entry
	Class Class
}

// Package is the name of the plugin that serves the type.
func (t *Type) Package() string {
	name, _, _ := strings.Cut(strings.TrimPrefix(t.Token, "pulumi:providers:"), ":")
	return name
}

// Version is the only version of the type's plugin that a blueprint may ask for.
func (t *Type) Version() string {
	if t.Token == AWSProvider {
		return kit.AWSVersion
	}
	return kit.Version
}

// Spellings lists the tokens that Pulumi resolves to the type.
func (t *Type) Spellings() []string {
	return slices.Compact([]string{t.Token, strings.Replace(t.Token, ":index:", ":", 1)})
}

// Types lists everything that a blueprint may use.
var Types = sync.OnceValue(func() []*Type {
	var types []*Type
	for _, entry := range components.Catalog().Entries() {
		class := Custom
		if entry.IsComponent() {
			class = Component
		}
		types = append(types, &Type{entry, class})
	}
	return append(types, awsProvider(), catalogProvider(), stackReference())
})

// Lookup returns the type that a token spells exactly, or nil.
func Lookup(token string) *Type { return bySpelling()[token] }

var bySpelling = sync.OnceValue(func() map[string]*Type {
	types := map[string]*Type{}
	for _, t := range Types() {
		for _, spelling := range t.Spellings() {
			types[spelling] = t
		}
	}
	return types
})

// Tokens lists the tokens of all types.
func Tokens() []string {
	var tokens []string
	for _, t := range Types() {
		tokens = append(tokens, t.Token)
	}
	return tokens
}

func catalogProvider() *Type {
	check := func(in kit.Value, _ kit.Target) {
		for _, entry := range components.Catalog().Entries() {
			if entry.CheckSettings != nil {
				entry.CheckSettings(in)
			}
		}
	}
	return &Type{Class: Provider, Entry: &kit.Entry{
		Definition: kit.Definition{Token: CatalogProvider, Summary: "Settings for the catalog's custom resources.", CheckInputs: check},
		Inputs:     components.Catalog().Packages()[0].Settings, Outputs: components.Catalog().Packages()[0].Settings,
	}}
}

func stackReference() *Type {
	type inputs struct {
		Name string `pulumi:"name,optional" input:"plain,identifier,min=1" doc:"The stack to read: ORGANIZATION/PROJECT/STACK."`
	}
	type outputs struct {
		Name              string   `pulumi:"name"`
		SecretOutputNames []string `pulumi:"secretOutputNames"`
		Outputs           struct{} `pulumi:"outputs"`
	}
	return &Type{Class: Reference, Entry: &kit.Entry{
		Definition: kit.Definition{Token: StackReference, Summary: `Reads another stack's outputs: ${name.outputs["key"]}.`},
		Inputs:     kit.ShapeOf[inputs](), Outputs: kit.ShapeOf[outputs](),
	}}
}
