package policy

import (
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/urn"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/components/kit"
)

// ProviderPrefix starts the type of every provider.
const ProviderPrefix = "pulumi:providers:"

// Stack is a tree of resources. It is not safe for concurrent use.
type Stack struct {
	// Nodes lists each parent before its children.
	Nodes []*Node

	options Options
	byURN   map[string]*Node
	// buckets holds those of components, by name.
	buckets map[string]*Node
	// network is made once the stack is whole.
	network *network
}

// Node is a resource in its place.
type Node struct {
	Resource
	// Above is nil at the top, and for a resource whose parent is not in the stack.
	Above *Node
	// Owner is the nearest catalog component above, or nil.
	Owner *Node
	// Entry is set for a resource of the catalog.
	Entry *kit.Entry

	kind kind
	// parts holds all that a component owns, by kind.
	parts           map[kind][]*Node
	inputs, outputs lazyMap
}

// NewStack arranges resources, which may come in any order.
func NewStack(resources []Resource, options Options) *Stack {
	s := &Stack{options: options, byURN: make(map[string]*Node, len(resources)), buckets: map[string]*Node{}}
	waiting := make(map[string]int, len(resources))
	for i := range resources {
		waiting[resources[i].URN] = i
	}
	added := make([]bool, len(resources))
	var add func(i int)
	add = func(i int) {
		if added[i] {
			return
		}
		added[i] = true
		if parent, listed := waiting[resources[i].Parent]; listed {
			add(parent)
		}
		s.Add(resources[i])
	}
	for i := range resources {
		add(i)
	}
	return s
}

// Has reports whether a resource with this URN was added.
func (s *Stack) Has(urn string) bool { return s.byURN[urn] != nil }

// place finds where a resource belongs, without adding it.
func (s *Stack) place(r Resource) *Node {
	n := &Node{Resource: r, Above: s.byURN[r.Parent], Entry: catalog().entries[r.Type], kind: kindOf(r.Type)}
	if n.isSham() {
		n.kind = ""
	}
	if n.Above != nil {
		if n.Owner = n.Above.Owner; n.Above.isComponent() {
			n.Owner = n.Above
		}
	}
	return n
}

// Add puts a resource below its parent, which must be added first.
func (s *Stack) Add(r Resource) *Node {
	n := s.place(r)
	if n.isComponent() {
		n.parts = map[kind][]*Node{}
	}
	// In a saved state a bystander is only read. It is not judged, so it must not stand in for a protection.
	if isRead := n.Bystander && s.options.Recorded; n.Owner != nil && !isRead {
		n.Owner.parts[n.kind] = append(n.Owner.parts[n.kind], n)
	}
	if n.isPaved(kindBucket) {
		if name := n.id(); name != "" {
			s.buckets[name] = n
		}
	}
	s.byURN[r.URN], s.Nodes = n, append(s.Nodes, n)
	return n
}

// Name is the last part of the URN.
func (n *Node) Name() string { return urn.URN(n.URN).Name() }

// Declared reports whether the resource is in a component that declares its type.
func (n *Node) Declared() bool {
	return n.Owner != nil && n.Owner.Entry.Type(n.Type) != nil && !n.isSham()
}

// isSham reports whether the resource has an AWS type but makes nothing in AWS.
func (n *Node) isSham() bool { return n.Unprovided && n.isAWS() }

// IsRoot reports whether the resource is the stack itself.
func (n *Node) IsRoot() bool { return n.Type == string(tokens.RootStackType) && n.Parent == "" }

// IsPlumbing reports whether the resource is Pulumi's own, and makes nothing in a cloud.
func (n *Node) IsPlumbing() bool {
	return n.IsRoot() || n.Type == "pulumi:pulumi:StackReference" || strings.HasPrefix(n.Type, ProviderPrefix)
}

// isPaved reports whether the resource is its component's one bucket or VPC.
func (n *Node) isPaved(k kind) bool { return n.kind == k && n.Declared() && n.firstOfKind() == n }

func (n *Node) isComponent() bool { return n.Entry != nil && n.Entry.IsComponent() }

func (n *Node) isAWS() bool {
	return strings.HasPrefix(n.Type, "aws:") || strings.HasPrefix(n.Type, "aws-native:")
}

// label names a component in a message, as in "the Vpc net".
func (n *Node) label() string { return "the " + n.Entry.Name() + " " + n.Name() }

type catalogIndex struct {
	// entries is by present and former token.
	entries map[string]*kit.Entry
	// instead is by raw token in lower case, since aws-native once spelt Vpc as VPC.
	instead map[string]*kit.Entry
	// declared holds every kind that some component makes.
	declared map[kind]bool
}

var catalog = sync.OnceValue(func() catalogIndex {
	index := catalogIndex{entries: map[string]*kit.Entry{}, instead: map[string]*kit.Entry{}, declared: map[kind]bool{}}
	for _, entry := range components.Catalog().Entries() {
		index.entries[entry.Token] = entry
		for _, token := range entry.FormerTokens {
			index.entries[token] = entry
		}
		for _, declared := range entry.Types {
			index.declared[kindOf(declared.Token)] = true
		}
		for _, token := range entry.Instead {
			index.instead[strings.ToLower(token)] = entry
		}
	}
	return index
})

// insteadOf returns the entry that a raw type may only be made through, or nil.
func insteadOf(token string) *kit.Entry { return catalog().instead[strings.ToLower(token)] }
