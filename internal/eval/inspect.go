package eval

import (
	"github.com/pulumi/pulumi-yaml/pkg/pulumiyaml/ast"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
)

// Lookup returns what ${name} comes to once the blueprint has run. It is Invalid if nothing has the name.
func (e *Evaluation) Lookup(name string) *Value {
	return e.reference(&ast.PropertyAccess{Accessors: []ast.PropertyAccessor{&ast.PropertyName{Name: name}}}, e.At(e.Program.File.Root))
}

// Part returns what is under a key (a string) or at a position (an int) of a value. It is Invalid if nothing is.
func (e *Evaluation) Part(v *Value, key any) *Value {
	return e.part(v, key, label("the value"), e.At(e.Program.File.Root))
}

// Declaration returns the key under config in Pulumi.yaml that declares a name, and its mapping. Either may be nil.
func (p *Program) Declaration(name string) (key, value *yaml.Node) {
	if d := p.declared[name]; d != nil {
		return d.key, d.node
	}
	return nil, nil
}

// DeclaredShape returns the type that a config key is declared with, or nil.
func (p *Program) DeclaredShape(name string) *kit.Shape {
	_, node := p.Declaration(name)
	return declaredShape(node)
}

// Written is like that of a Resource, for any value.
func (v *Value) Written() property.Value { return new(writer).write(v, nil) }

// Dependents returns a symbol, which may be nil, and all that refer to it at any remove.
func (p *Program) Dependents(of *Symbol) map[*Symbol]bool {
	dependents := map[*Symbol]bool{of: of != nil}
	for _, sym := range p.Order {
		for _, use := range sym.uses {
			dependents[sym] = dependents[sym] || dependents[p.Symbols[use.name]]
		}
	}
	return dependents
}
