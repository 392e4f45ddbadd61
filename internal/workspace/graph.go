package workspace

import (
	"slices"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/schema"
)

// Stack is one stack of a blueprint. It need not have a file.
type Stack struct {
	Blueprint *load.Blueprint
	Name      string
}

// Graph tells which stack reads which outputs of which. It evaluates a stack when it is first
// asked about, and only if it has a StackReference. It is not safe for concurrent use.
type Graph struct {
	catalog    *kit.Catalog
	references map[Stack][]eval.StackReference
}

// NewGraph returns the graph of any stacks whose blueprints use the catalog.
func NewGraph(catalog *kit.Catalog) *Graph {
	return &Graph{catalog: catalog, references: map[Stack][]eval.StackReference{}}
}

// References lists the stacks that a stack reads, with the outputs that it reads of each.
func (g *Graph) References(s Stack) []eval.StackReference {
	references, evaluated := g.references[s]
	if !evaluated && hasStackReference(s.Blueprint) {
		references = eval.Evaluate(g.catalog, s.Blueprint, s.Name).StackReferences()
	}
	g.references[s] = references
	return references
}

// Reads reports whether reader may read any of these outputs of a project's stack.
// Where part of a reference's name is unknown offline, it may.
func (g *Graph) Reads(reader Stack, project, stack string, outputs []string) bool {
	return slices.ContainsFunc(g.References(reader), func(r eval.StackReference) bool {
		return r.MayRead(project, stack) && slices.ContainsFunc(outputs, func(name string) bool { return r.AllOutputs || slices.Contains(r.Outputs, name) })
	})
}

func hasStackReference(b *load.Blueprint) bool {
	for _, resource := range load.Pairs(load.Get(b.Project.Root, "resources")) {
		if load.Text(load.Get(resource, "type")) == schema.StackReference {
			return true
		}
	}
	return false
}
