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
// Each such string becomes a variable that joins strings of one reference each,
// and those are all looked up by the main loop.
func Untangle(template *ast.TemplateDecl) {
	var tangled []*ast.InterpolateExpr
	collect := func(expr ast.Expr) {
		if text, ok := expr.(*ast.InterpolateExpr); ok && references(text) > 1 {
			tangled = append(tangled, text)
		}
	}
	Walk(template, collect)

	for i, text := range tangled {
		pieces := make([]ast.Expr, len(text.Parts))
		for j := range text.Parts {
			piece := *text // keeps the position, for messages
			piece.Parts = text.Parts[j : j+1]
			pieces[j] = &piece
		}
		name := fmt.Sprintf(`"interpolation %d"}`, i)
		template.Variables.Entries = append(template.Variables.Entries, ast.VariablesMapEntry{
			Key:   ast.String(name),
			Value: ast.Join(ast.String(""), ast.List(pieces...)),
		})
		text.Parts = []ast.Interpolation{{Value: &ast.PropertyAccess{
			Accessors: []ast.PropertyAccessor{&ast.PropertyName{Name: name}},
		}}}
	}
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
		walk(reflect.ValueOf(section), visit)
	}
}

// walk uses reflection so that it misses no function or resource option.
func walk(node reflect.Value, visit func(ast.Expr)) {
	switch node.Kind() {
	case reflect.Interface:
		if expr, ok := node.Interface().(ast.Expr); ok {
			visit(expr)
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
