package program

import (
	"fmt"
	"reflect"

	"github.com/pulumi/pulumi-yaml/pkg/pulumiyaml/ast"
)

// Untangle removes a fatal data race from a template's evaluation, keeping its
// meaning. Call it once, before pulumiyaml.RunTemplate.
//
// In "${a.arn}/${b.name}" the interpreter looks up b only when a resolves, on
// another goroutine, while its main loop still writes the map that holds b.
// Each such string becomes a join of strings with one reference each, and those
// are all looked up by the main loop.
func Untangle(template *ast.TemplateDecl) {
	// Most options cannot wait for a variable, so theirs are replaced where they stand.
	for _, resource := range template.Resources.Entries {
		walk(reflect.ValueOf(&resource.Value.Options), func(slot reflect.Value) {
			if text, ok := slot.Interface().(*ast.InterpolateExpr); ok && references(text) > 1 && slot.CanSet() {
				slot.Set(reflect.ValueOf(joinOf(text)))
			}
		})
	}
	// Elsewhere the type checker must find the same node again, so it stays and names a variable.
	var variables []ast.VariablesMapEntry
	Walk(template, func(expr ast.Expr) {
		if text, ok := expr.(*ast.InterpolateExpr); ok && references(text) > 1 {
			name := fmt.Sprintf("${string %d}", len(variables))
			variables = append(variables, ast.VariablesMapEntry{Key: ast.String(name), Value: joinOf(text)})
			text.Parts = []ast.Interpolation{{Value: &ast.PropertyAccess{
				Accessors: []ast.PropertyAccessor{&ast.PropertyName{Name: name}},
			}}}
		}
	})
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

// Walk visits every expression in a template's variables, resources and outputs.
func Walk(template *ast.TemplateDecl, visit func(ast.Expr)) {
	for _, section := range []any{template.Variables, template.Resources, template.Outputs} {
		walk(reflect.ValueOf(section), func(slot reflect.Value) { visit(slot.Interface().(ast.Expr)) })
	}
}

// walk uses reflection so that it misses no function or resource option.
func walk(node reflect.Value, visit func(slot reflect.Value)) {
	switch node.Kind() {
	case reflect.Interface:
		if _, ok := node.Interface().(ast.Expr); ok {
			visit(node)
		}
		walk(node.Elem(), visit)
	case reflect.Pointer:
		walk(node.Elem(), visit)
	case reflect.Slice:
		for i := range node.Len() {
			walk(node.Index(i), visit)
		}
	case reflect.Map:
		for _, value := range node.Seq2() {
			walk(value, visit)
		}
	case reflect.Struct:
		for i := range node.NumField() {
			if field := node.Field(i); field.CanInterface() {
				walk(field, visit)
			}
		}
	default:
	}
}
