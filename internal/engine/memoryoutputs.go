package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-yaml/pkg/pulumiyaml/ast"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/program"
)

const (
	// StackReferenceType is the type of the resource that reads another stack.
	StackReferenceType = "pulumi:pulumi:StackReference"
	// standInItems is the length of a list whose items are picked at run time: one for each zone.
	standInItems = 6
	// longestStandIn bounds the list that one large index would ask for.
	longestStandIn = 1000
)

// otherStacks answers a StackReference with what an export recorded, or else with stand-ins.
type otherStacks struct {
	*Memory
	project string
	read    *outline
}

func (o otherStacks) GetStackOutputs(_ context.Context, stack string, _ func(error) error) (property.Map, error) {
	outputs := o.recorded[stack].AsMap()
	project, stackName := splitReference(stack, o.project)
	for name, output := range o.read.fields {
		if slices.Contains(o.ChangedOutputs[project+"/"+stackName], name) {
			outputs[name] = output.standIn(stack + " new output " + name)
		} else if _, known := outputs[name]; !known {
			outputs[name] = output.standIn(stack + " output " + name)
		}
	}
	return property.NewMap(outputs), nil
}

// splitReference reads STACK, ORGANIZATION/STACK or ORGANIZATION/PROJECT/STACK.
func splitReference(reference, ownProject string) (project, stack string) {
	parts := strings.Split(reference, "/")
	if len(parts) == 3 {
		return parts[1], parts[2]
	}
	return ownProject, parts[len(parts)-1]
}

func (otherStacks) GetStackResourceOutputs(context.Context, string) (property.Map, error) {
	return property.Map{}, errors.ErrUnsupported
}

// outline is as much of a value's form as a blueprint relies on.
type outline struct {
	fields map[string]*outline
	item   *outline
	length int
	// delimiter is what the blueprint splits the text at.
	delimiter string
}

func (o *outline) standIn(what string) property.Value {
	switch {
	case o.item != nil:
		items := make([]property.Value, o.length)
		for i := range items {
			items[i] = o.item.standIn(fmt.Sprintf("%s[%d]", what, i))
		}
		return property.New(items)
	case o.fields != nil:
		fields := map[string]property.Value{}
		for name, field := range o.fields {
			fields[name] = field.standIn(what + "." + name)
		}
		return property.New(fields)
	case o.delimiter != "":
		pieces := make([]string, standInItems)
		for i := range pieces {
			pieces[i] = kit.StandIn(strings.ReplaceAll(fmt.Sprintf("%s[%d]", what, i), o.delimiter, ""))
		}
		return property.New(strings.Join(pieces, o.delimiter))
	}
	return property.New(kit.StandIn(what))
}

func (o *outline) field(name string) *outline {
	if o.fields == nil {
		o.fields = map[string]*outline{}
	}
	if o.fields[name] == nil {
		o.fields[name] = &outline{}
	}
	return o.fields[name]
}

func (o *outline) listOf(length int) *outline {
	if o.item == nil {
		o.item = &outline{}
	}
	o.length = min(max(o.length, length), longestStandIn)
	return o.item
}

// outputReader works out what a blueprint reads from other stacks. Their names are known only
// at run time, so all of them share one outline.
type outputReader struct {
	reference  outline
	references []string
	variables  map[string]ast.Expr
	resolved   map[string]*outline
}

func outputsRead(template *ast.TemplateDecl) *outline {
	r := outputReader{variables: map[string]ast.Expr{}, resolved: map[string]*outline{}}
	for _, entry := range template.Resources.Entries {
		if entry.Value != nil && entry.Value.Type.GetValue() == StackReferenceType {
			r.references = append(r.references, entry.Key.Value)
		}
	}
	if r.references == nil {
		return &outline{}
	}
	for _, entry := range template.Variables.Entries {
		r.variables[entry.Key.Value] = entry.Value
	}
	program.Walk(template, func(expr ast.Expr) { r.visit(expr) })
	return r.reference.field("outputs")
}

// visit notes what an expression needs, and returns its value's outline if that is part of a reference.
func (r *outputReader) visit(expr ast.Expr) *outline {
	switch expr := expr.(type) {
	case *ast.SymbolExpr:
		return r.follow(expr.Property)
	case *ast.InterpolateExpr:
		for _, part := range expr.Parts {
			if part.Value != nil {
				r.follow(part.Value)
			}
		}
	case *ast.SelectExpr:
		length := standInItems
		if index, literal := expr.Index.(*ast.NumberExpr); literal {
			length = int(index.Value) + 1
		}
		if list := r.visit(expr.Values); list != nil {
			return list.listOf(length)
		}
	case *ast.JoinExpr:
		if list := r.visit(expr.Values); list != nil {
			list.listOf(1)
		}
	case *ast.SplitExpr:
		if text, delimiter := r.visit(expr.Source), expr.Delimiter; text != nil {
			if literal, ok := delimiter.(*ast.StringExpr); ok {
				text.delimiter = literal.Value
			}
		}
	}
	return nil
}

func (r *outputReader) follow(access *ast.PropertyAccess) *outline {
	part := r.root(access.RootName())
	if part == nil {
		return nil
	}
	for _, accessor := range access.Accessors[1:] {
		switch accessor := accessor.(type) {
		case *ast.PropertyName:
			part = part.field(accessor.Name)
		case *ast.PropertySubscript:
			if index, isIndex := accessor.Index.(int); isIndex {
				part = part.listOf(index + 1)
			} else {
				part = part.field(fmt.Sprint(accessor.Index))
			}
		}
	}
	return part
}

func (r *outputReader) root(name string) *outline {
	if slices.Contains(r.references, name) {
		return &r.reference
	}
	if _, visited := r.resolved[name]; !visited {
		r.resolved[name] = nil // ends a cycle
		r.resolved[name] = r.visit(r.variables[name])
	}
	return r.resolved[name]
}
