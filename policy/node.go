package policy

import (
	"cmp"
	"iter"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/urn"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/resource"
)

var unknown = property.New(property.Computed)

// Node is a resource in its stack's tree.
type Node struct {
	Resource
	// ParentNode is nil at the root, and for a resource whose parent is not in the stack.
	ParentNode *Node
	// Owner is the nearest catalog component above, or nil.
	Owner *Node
	// Entry is set for a resource of the catalog.
	Entry *kit.Entry

	stack *Stack
	// kind is the declaration of the type or of an equivalent one, or nil.
	kind *kit.ResourceType
	// parts holds the resources of a component that have a type which it declares.
	parts           map[*kit.ResourceType][]*Node
	inputs, outputs lazyMap
}

// Name is the last part of the URN.
func (n *Node) Name() string { return urn.URN(n.URN).Name() }

// Is reports whether the resource has this type, or one of its declared equivalents.
func (n *Node) Is(token string) bool {
	return !n.isSpoofedAWSType() && (n.Type == token || n.kind != nil && n.kind == n.stack.types.kinds[token])
}

// Get returns the value at a path of keys and list positions: an input in a plan or deployment, an output
// in an audit. It is null where the path leads nowhere. Pass it to Subject.Unknown before using it.
func (n *Node) Get(path ...any) property.Value {
	v := n.get(path...)
	n.stack.readSecret = n.stack.readSecret || v.HasSecrets()
	return v
}

// Declared reports whether the resource is in a component that declares its type.
func (n *Node) Declared() bool {
	return n.Owner != nil && n.Owner.Entry.Type(n.Type) != nil && !n.isSpoofedAWSType()
}

// IsBuiltIn reports whether the resource is the stack itself, a provider or a stack reference.
func (n *Node) IsBuiltIn() bool {
	isRoot := n.Type == string(tokens.RootStackType) && n.Parent == ""
	return isRoot || n.Type == "pulumi:pulumi:StackReference" || providers.IsProviderType(tokens.Type(n.Type))
}

func (n *Node) isSpoofedAWSType() bool { return n.NoProvider && n.isAWS() }

func (n *Node) isComponent() bool { return n.Entry != nil && n.Entry.IsComponent() }

func (n *Node) isAWS() bool {
	return strings.HasPrefix(n.Type, "aws:") || strings.HasPrefix(n.Type, "aws-native:")
}

// isNested reports whether the component above made this catalog entry, and is not merely given as its parent.
func (n *Node) isNested() bool {
	if n.Entry == nil || n.Owner == nil || !strings.HasPrefix(n.Name(), n.Owner.Name()+"-") {
		return false
	}
	for _, nested := range n.Owner.Entry.Components {
		if nested.Token == n.Entry.Token {
			return true
		}
	}
	return n.Declared()
}

// owners yields the resource's component, and then each that it is nested in.
func (n *Node) owners() iter.Seq[*Node] {
	return resource.Lineage(n.Owner, func(owner *Node) *Node {
		if owner.isNested() {
			return owner.Owner
		}
		return nil
	})
}

// makesExactlyOne reports whether a component makes one resource of a kind, no more and no fewer.
func (n *Node) makesExactlyOne(kind *kit.ResourceType) bool {
	return kind != nil && kind.ExactlyOne && n.stack.types.insteadOf(kind.Token) == n.Entry
}

// isSurplus reports whether the resource is a second one where its component makes exactly one.
func (n *Node) isSurplus() bool {
	return n.Declared() && n.Owner.makesExactlyOne(n.kind) && n.Owner.parts[n.kind][0] != n
}

// isPart reports whether the resource is of this kind, and made by its component.
func (n *Node) isPart(kind *kit.ResourceType) bool {
	return n.kind == kind && n.Declared() && !n.isSurplus()
}

// hasCompanion reports whether the resource's component has one of a kind whose input may name it.
func (n *Node) hasCompanion(kind *kit.ResourceType, input string) bool {
	for _, part := range n.Owner.parts[kind] {
		reference, id := part.get(input), n.id()
		if reference.IsComputed() || reference.IsString() && (id == "" || text(reference) == id || text(reference) == n.idFrom(n.values())) {
			return true
		}
	}
	return false
}

// label names a component in a message, as in "the Vpc net".
func (n *Node) label() string { return "the " + n.Entry.Name() + " " + n.Name() }

// id is what other resources refer to this one by, or "" while that is not known. Pulumi does not tell a
// policy pack the ids. Outputs come before inputs, since the inputs that the pack sees of a replacement
// still have the old resource's generated name.
func (n *Node) id() string {
	if id := cmp.Or(n.ID, n.output("id"), n.idFrom(n.recorded()), n.idFrom(n.values())); id != "" {
		return id
	}
	arn := n.output("arn")
	return arn[strings.LastIndex(arn, "/")+1:]
}

func (n *Node) idFrom(values property.Map) string {
	if n.kind == nil || n.kind.ImportID == nil {
		return ""
	}
	return text(kit.Inspect(property.New(n.kind.ImportID(values))))
}

// values are what the resource is checked by. A deployment goes by what it asks for, since recorded
// drift must not stop the run that undoes it. There are none when a targeted run skips the creation.
func (n *Node) values() property.Map {
	first, second := n.asked, n.recorded
	if n.stack.options.Recorded {
		first, second = second, first
	}
	if values := first(); values.Len() > 0 {
		return values
	}
	return second()
}

func (n *Node) asked() property.Map { return n.inputs.from(n.Inputs) }

func (n *Node) recorded() property.Map { return n.outputs.from(n.Outputs) }

func (n *Node) get(path ...any) property.Value {
	if n.values().Len() == 0 {
		return unknown
	}
	return kit.Inspect(property.New(n.values()), path...)
}

func (n *Node) output(key string) string { return text(kit.Inspect(property.New(n.recorded()), key)) }

func (n *Node) providerConfig(key string) property.Value {
	if n.Provider == nil {
		return property.Value{}
	}
	return kit.Inspect(property.New(n.Provider()), key)
}

// text returns a known string, or "".
func text(v property.Value) string {
	if v.IsString() {
		return v.AsString()
	}
	return ""
}

type lazyMap struct {
	fetched bool
	values  property.Map
}

func (m *lazyMap) from(fetch func() property.Map) property.Map {
	if !m.fetched && fetch != nil {
		m.fetched, m.values = true, fetch()
	}
	return m.values
}
