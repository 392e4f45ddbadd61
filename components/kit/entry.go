// Package kit is what every catalog entry is built with. An entry's Go types and its one check
// function become its schemas, its reference page, and the checks of both validate and its constructor.
package kit

import (
	"cmp"
	"strings"

	"github.com/pulumi/pulumi-go-provider/infer"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

const (
	// PackageName is the name in Pulumi of the default catalog's package.
	PackageName = "secopslog"
	// Version is that package's version. Components record their package's in state, so that an older
	// binary can refuse a stack whose children it may not know.
	Version = "0.2.0"
	// AWSVersion is the pulumi-aws version that the components are compiled against.
	AWSVersion = "6.83.4"
)

// Definition is what an entry's package says about it.
type Definition struct {
	Token   string
	Summary string
	// Version is that of the entry's package. The package secopslog leaves it out.
	Version string
	// Components are the entries that a component creates with Nested. Their types need not be repeated in Types.
	Components []*Entry
	// Example is the body of a blueprint's resources section. It must validate as it stands.
	Example string
	// FormerTokens are types that the entry's resources may have in older state.
	FormerTokens []string
	// Instead lists raw types that may only be created through this entry.
	Instead []string
	// Types are all that a component creates with Child. A custom resource describes its own type.
	Types []ResourceType
	// Grants is the type of the grants in the component's output of that name.
	Grants *GrantType
	// Rules documents the rules that CheckInputs reports, beyond CommonRules.
	Rules []Rule
	// CheckInputs holds the checks that field tags cannot express. It runs on whatever is
	// known so far, and again as more becomes known.
	CheckInputs func(in Value, target Target)
	// ForeseeOutputs gives what the inputs alone say of the outputs: the length of a list, the keys
	// of a map, secrecy. Their values, and any output left out, are Unknown. A string may be an example of
	// the right form, which the inputs that it reaches are checked with.
	ForeseeOutputs func(in Value, target Target) map[string]property.Value
	// Quotas counts what the resource takes of the quotas of its region. Validate adds up a stack's.
	Quotas func(in Value, target Target) map[Quota]int
	// Import describes a real resource as this component's inputs and children, for `blueprint import`.
	Import func(*Import) error
	// CycleFix is the hint for resources of this type that refer to one another, where its inputs offer a way out.
	CycleFix string
	// Settings is the provider configuration that the entry reads: ShapeOf[T]().
	Settings func() *Shape
	// CheckSettings is CheckInputs for the Settings.
	CheckSettings func(settings Value)
}

// Entry is one type of the catalog.
type Entry struct {
	Definition
	Inputs  func() *Shape
	Outputs func() *Shape

	// Exactly one of these is set.
	Component infer.InferredComponent
	Resource  infer.InferredResource

	newFromOutline func(ctx *pulumi.Context, name string, outline any) error
}

// IsComponent tells a component, which has children, from a custom resource.
func (e *Entry) IsComponent() bool { return e.Component != nil }

func (e *Entry) version() string { return cmp.Or(e.Version, Version) }

// Name is the last part of the token, such as SecureBucket.
func (e *Entry) Name() string { return LastPart(e.Token) }

// LastPart is what follows the last colon of a token, URN or config key, or all of it if there is none.
func LastPart(token string) string { return token[strings.LastIndex(token, ":")+1:] }

// Type returns what the entry declares about a type, or nil.
func (e *Entry) Type(token string) *ResourceType {
	for i := range e.Types {
		if e.Types[i].Token == token {
			return &e.Types[i]
		}
	}
	return nil
}
