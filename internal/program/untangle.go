package program

import (
	"fmt"
	"reflect"

	"github.com/pulumi/pulumi-yaml/pkg/pulumiyaml/ast"
)

// untangle removes a fatal data race from a template's evaluation, keeping its
// meaning. Call it once, before pulumiyaml.RunTemplate.
//
// In "${a.arn}/${b.name}" the interpreter looks up b only when a resolves, on
// another goroutine, while its main loop still writes the map that holds b.
// Each such string becomes a join of strings with one reference each, and those
// are all looked up by the main loop.
func untangle(template *ast.TemplateDecl) {
	// Most options cannot wait for a variable, so theirs are replaced where they stand.
	for _, resource := range template.Resources.Entries {
		walk(&resource.Value.Options, func(slot *ast.Expr) {
			if text, ok := (*slot).(*ast.InterpolateExpr); ok && references(text) > 1 {
				*slot = joinOf(text)
			}
		})
	}
	// Elsewhere the type checker must find the same node again, so it stays and names a variable.
	var variables []ast.VariablesMapEntry
	walk(template, func(slot *ast.Expr) {
		if text, ok := (*slot).(*ast.InterpolateExpr); ok && references(text) > 1 {
			name := fmt.Sprintf("${string %d}", len(variables))
			variables = append(variables, ast.VariablesMapEntry{Key: ast.String(name), Value: joinOf(text)})
			text.Parts = []ast.Interpolation{{Value: accessOf(name)}}
		}
	})
	// The interpreter's sort starts over for each variable that nothing before it uses, so one uses them all.
	if len(variables) > ManyOutputs {
		uses := make([]ast.Expr, len(variables))
		for i, variable := range variables {
			first := variable.Value.(*ast.JoinExpr).Values.(*ast.ListExpr).Elements[0]
			uses[i] = reference(first, accessOf(variable.Key.Value))
		}
		template.Variables.Entries = append(template.Variables.Entries, ast.VariablesMapEntry{Key: ast.String("${strings}"), Value: ast.List(uses...)})
	}
	template.Variables.Entries = append(template.Variables.Entries, variables...)
}

func joinOf(text *ast.InterpolateExpr) ast.Expr {
	pieces := make([]ast.Expr, len(text.Parts))
	for i := range text.Parts {
		piece := *text // keeps the position, for messages
		piece.Parts = text.Parts[i : i+1]
		pieces[i] = &piece
	}
	return ast.Join(ast.String(""), ast.List(pieces...))
}

func references(text *ast.InterpolateExpr) int {
	count := 0
	for _, part := range text.Parts {
		if part.Value != nil {
			count++
		}
	}
	return count
}

// walk visits every expression in a node.
func walk(node any, visit func(slot *ast.Expr)) {
	for _, slot := range slots(node) {
		visit(slot)
		walk(*slot, visit)
	}
}

// slots lists the outermost expressions inside nodes. It uses reflection so that it misses no function or resource option.
func slots(nodes ...any) (found []*ast.Expr) {
	var search func(reflect.Value)
	search = func(node reflect.Value) {
		switch node.Kind() {
		case reflect.Interface:
			if node.Type() == reflect.TypeFor[ast.Expr]() && !node.IsNil() && node.CanAddr() {
				found = append(found, node.Addr().Interface().(*ast.Expr))
			}
		case reflect.Pointer:
			search(node.Elem())
		case reflect.Slice:
			for i := range node.Len() {
				search(node.Index(i))
			}
		case reflect.Struct:
			for i := range node.NumField() {
				if field := node.Field(i); field.CanInterface() {
					search(field)
				}
			}
		default:
		}
	}
	for _, node := range nodes {
		search(reflect.ValueOf(node))
	}
	return found
}
