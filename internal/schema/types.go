package schema

import (
	"slices"
	"strings"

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

// The types that a blueprint may use with any catalog.
const (
	AWSProvider    = providerPrefix + "aws"
	StackReference = "pulumi:pulumi:StackReference"
)

const providerPrefix = "pulumi:providers:"

// Shapes of values that no catalog entry describes.
var (
	String     = &kit.Shape{Kind: kit.KindText}
	Integer    = &kit.Shape{Kind: kit.KindInteger}
	Boolean    = &kit.Shape{Kind: kit.KindBoolean}
	List       = &kit.Shape{Kind: kit.KindList}
	StringList = &kit.Shape{Kind: kit.KindList, Elem: String}
	Map        = &kit.Shape{Kind: kit.KindMap}
)

// Type is a resource type: a catalog's entry, a provider or the StackReference.
type Type struct {
	*kit.Entry
	Class Class
	// Package is the plugin that serves the type, and Version the only version of it that a blueprint may ask for.
	Package, Version string
	// Offered is false for an entry that only other components may use.
	Offered bool
}

// InCatalog tells a component or custom resource from the types that Pulumi itself defines.
func (t *Type) InCatalog() bool { return t.Class == Component || t.Class == Custom }

// Spellings lists the tokens that Pulumi resolves to the type.
func (t *Type) Spellings() []string {
	return slices.Compact([]string{t.Token, strings.Replace(t.Token, ":index:", ":", 1)})
}

// Contents lists the entries that a component contains, at any depth.
func (t *Type) Contents() []*kit.Entry {
	contents := slices.Clone(t.Components)
	for i := 0; i < len(contents); i++ {
		for _, inner := range contents[i].Components {
			if !slices.Contains(contents, inner) {
				contents = append(contents, inner)
			}
		}
	}
	return contents
}

// ProviderOf returns the type token of a package's provider.
func ProviderOf(pkg string) string { return providerPrefix + pkg }

func packageProvider(pkg *kit.Package) *Type {
	check := func(in kit.Value, _ kit.Target) {
		for _, entry := range pkg.Entries {
			if entry.CheckSettings != nil {
				entry.CheckSettings(in)
			}
		}
	}
	return &Type{Class: Provider, Package: pkg.Name, Version: pkg.Version, Offered: true, Entry: &kit.Entry{
		Definition: kit.Definition{Token: ProviderOf(pkg.Name), Summary: "An explicit provider for the custom resources of the package " + pkg.Name + ".", CheckInputs: check},
		Inputs:     pkg.Settings, Outputs: pkg.Settings,
	}}
}

func stackReference() *Type {
	type inputs struct {
		Name string `pulumi:"name,optional" input:"plain,identifier,min=1" doc:"The stack to read: ORGANIZATION/PROJECT/STACK."`
	}
	type outputs struct {
		Name              string   `pulumi:"name" doc:"The name of the stack that is read."`
		SecretOutputNames []string `pulumi:"secretOutputNames" doc:"The names of its outputs that are secret."`
		Outputs           struct{} `pulumi:"outputs" doc:"Its outputs, by name."`
	}
	return &Type{Class: Reference, Package: "pulumi", Offered: true, Entry: &kit.Entry{
		Definition: kit.Definition{Token: StackReference, Summary: `Reads another stack's outputs: ${name.outputs["key"]}.`},
		Inputs:     kit.ShapeOf[inputs](), Outputs: kit.ShapeOf[outputs](),
	}}
}
