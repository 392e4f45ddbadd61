package policy

import (
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/repoconfig"
)

// Resource is one resource of a stack. Its values are fetched on demand, and each may be nil.
type Resource struct {
	URN, Type, Parent string
	// ID is the provider's id, where the caller has it.
	ID              string
	Inputs, Outputs func() property.Map
	// Provider gives the inputs of the resource's provider.
	Provider func() property.Map
	// ContextOnly marks a resource that is not checked. In an audit the program only reads it. In a
	// deployment the program did not register it, so it may be about to be deleted or renamed.
	ContextOnly bool
	// NoProvider marks a resource that no provider makes. A program can give a component any type.
	NoProvider bool
	// Unfinished is the step, such as "creating", that a saved state records as begun. Such a resource is not in the tree.
	Unfinished string
}

// Known wraps values that are already at hand.
func Known(values property.Map) func() property.Map { return func() property.Map { return values } }

// Options say how a stack is checked.
type Options struct {
	Catalog *kit.Catalog
	Rules   []*Rule
	// Settings is the repository's .blueprint.yaml. The zero value requires and waives nothing.
	Settings repoconfig.Settings
	// Recorded marks a saved state, in which what is unknown will not become known.
	Recorded bool
}

// Stack is a tree of resources, for the programs that run rules. It is not safe for concurrent use.
type Stack struct {
	// Nodes lists each parent before its children.
	Nodes []*Node

	options    Options
	types      typeIndex
	byURN      map[string]*Node
	unfinished []*Node
	// settings holds the components' settings by the id of what they configure, and configured those resources by id.
	settings, configured map[kindAndID]*Node
	// network is made once the stack is whole.
	network *network
	// readSecret says that the running check has called Node.Get on a secret.
	readSecret bool
}

type kindAndID struct {
	kind *kit.ResourceType
	id   string
}

// NewStack arranges resources, which may come in any order.
func NewStack(resources []Resource, options Options) *Stack {
	s := &Stack{
		options: options, types: indexTypes(options.Catalog), byURN: make(map[string]*Node, len(resources)),
		settings: map[kindAndID]*Node{}, configured: map[kindAndID]*Node{},
	}
	positions := make(map[string]int, len(resources))
	for i := range resources {
		if resources[i].Unfinished == "" {
			positions[resources[i].URN] = i
		}
	}
	added := make([]bool, len(resources))
	var add func(i int)
	add = func(i int) {
		if added[i] {
			return
		}
		added[i] = true
		if parent, listed := positions[resources[i].Parent]; listed {
			add(parent)
		}
		s.add(resources[i])
	}
	for i := range resources {
		add(i)
	}
	return s
}

// add puts a resource below its parent, which must be added first.
func (s *Stack) add(r Resource) *Node {
	n := &Node{Resource: r, ParentNode: s.byURN[r.Parent], Entry: s.types.entries[r.Type], stack: s}
	if !n.isSpoofedAWSType() {
		n.kind = s.types.kinds[r.Type]
	}
	if n.ParentNode != nil {
		if n.Owner = n.ParentNode.Owner; n.ParentNode.isComponent() {
			n.Owner = n.ParentNode
		}
	}
	if r.Unfinished != "" {
		s.unfinished = append(s.unfinished, n)
		return n
	}
	if n.isComponent() {
		n.parts = map[*kit.ResourceType][]*Node{}
	}
	// What a saved state only reads is not checked, so it must not count as a protection.
	if isRead := n.ContextOnly && s.options.Recorded; !isRead && (n.Declared() || n.isNested()) {
		n.Owner.parts[n.kind] = append(n.Owner.parts[n.kind], n)
	}
	if n.Declared() && !n.ContextOnly {
		s.indexSetting(n)
	}
	s.byURN[r.URN], s.Nodes = n, append(s.Nodes, n)
	return n
}
