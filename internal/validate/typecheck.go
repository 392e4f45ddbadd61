package validate

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/pulumi/pulumi-yaml/pkg/pulumiyaml"
	"github.com/pulumi/pulumi-yaml/pkg/pulumiyaml/ast"
	"github.com/pulumi/pulumi-yaml/pkg/pulumiyaml/syntax"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/program"
	"github.com/secopslog/blueprint/internal/report"
)

const typeCheckerCrashed = "Pulumi's type checker cannot read this blueprint"

// typeCheck gives pulumi-yaml's own parser and type checker the last word. They
// stop at the first mistake of most kinds, so they run once nothing else is wrong.
func (p *programCheck) typeCheck(catalog *kit.Catalog, configTypes map[string]string) {
	defer func() {
		if recover() != nil {
			p.Fail(nil, rulePulumiType, "simplify the last expression that you changed", typeCheckerCrashed)
		}
	}()
	template, problems := p.parseTemplate()
	if !problems.HasErrors() {
		p.prepare(template, configTypes)
		_, problems, _ = pulumiyaml.PrepareTemplate(template, nil, program.Packages(catalog))
	}
	for _, problem := range problems {
		if problem.Severity == hcl.DiagError {
			p.reportTypeError(problem)
		}
	}
}

// parseTemplate leaves out what has no expressions. pulumi-yaml reads a resource's
// keys by slow reflection, so one with only a type and inputs is put together here.
func (p *programCheck) parseTemplate() (*ast.TemplateDecl, syntax.Diagnostics) {
	var simple []ast.ResourcesMapEntry
	var problems syntax.Diagnostics
	others := &yaml.Node{Kind: yaml.MappingNode}
	for _, r := range p.Resources {
		key, node := r.Key, r.Node
		properties := load.Get(node, "properties")
		if len(node.Content) != 4 || properties == nil || properties.Kind != yaml.MappingNode {
			others.Content = append(others.Content, key, node)
			continue
		}
		inputs := &ast.PropertyMapDecl{Entries: make([]ast.PropertyMapEntry, 0, len(properties.Content)/2)}
		for name, value := range load.Pairs(properties) {
			if field := r.Type.Inputs().Field(name.Value); field != nil && !field.Required && !p.needsTyping(value) {
				continue
			}
			expr, more := ast.ParseExpr(toSyntax(value))
			problems.Extend(more...)
			inputs.Entries = append(inputs.Entries, ast.PropertyMapEntry{Key: ast.StringSyntax(toText(name)), Value: expr})
		}
		simple = append(simple, ast.ResourcesMapEntry{Key: ast.StringSyntax(toText(key)), Value: &ast.ResourceDecl{
			Type: ast.StringSyntax(toText(load.Get(node, "type"))), Properties: ast.PropertyMapOrExprDecl{PropertyMap: inputs},
		}})
	}
	root := &yaml.Node{Kind: yaml.MappingNode}
	for key, section := range load.Pairs(p.File.Root) {
		switch key.Value {
		case "resources":
			root.Content = append(root.Content, key, others)
		case "variables", "outputs":
			root.Content = append(root.Content, key, section)
		}
	}
	template, more := ast.ParseTemplate(p.File.Text, toSyntax(root))
	template.Resources.Entries = append(template.Resources.Entries, simple...)
	return template, append(problems, more...)
}

// needsTyping reports whether the type checker could refuse a value that the schema and the evaluator
// accept. It cannot for one that is written out or taken from config, and it is slow.
func (p *programCheck) needsTyping(node *yaml.Node) bool {
	for _, part := range p.Interpolation(node) {
		if part.Value != nil && (p.Symbols[part.Value.RootName()] != nil || strings.Contains(node.Value, "[")) {
			return true
		}
	}
	for key := range load.Pairs(node) {
		if strings.ContainsAny(key.Value, "$:") { // a computed key or a function
			return true
		}
	}
	return node.Tag == "!!null" || slices.ContainsFunc(node.Content, p.needsTyping)
}

// configTypes gives the types that Pulumi's type checker takes from a stack's values. It knows only these three.
func (e *stackCheck) configTypes() map[string]string {
	types := map[string]string{}
	for name, config := range e.Config {
		if config.Read == nil || config.Read.Secret {
			continue
		}
		switch config.Read.Data.(type) {
		case string:
			types[name] = "string"
		case float64:
			types[name] = "number"
		case *eval.Object:
			types[name] = "object"
		}
	}
	return types
}

func (p *programCheck) prepare(template *ast.TemplateDecl, configTypes map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(p.Referenced)) {
		if p.Symbols[name] == nil && name != pulumiyaml.PulumiVarName {
			declaration := &ast.ConfigParamDecl{}
			if typ := configTypes[strings.TrimPrefix(name, p.Project+":")]; typ != "" {
				declaration.Type = ast.String(typ)
			}
			template.Config.Entries = append(template.Config.Entries, ast.ConfigMapEntry{Key: ast.String(name), Value: declaration})
		}
	}
	// pulumi-yaml's sort starts over for each symbol that nothing needs, which is
	// quadratic. It visits this setting first, so one that needs them all makes it one pass.
	everything := ast.MustInterpolate("")
	for _, sym := range p.Order {
		everything.Parts = append(everything.Parts, ast.Interpolation{
			Value: &ast.PropertyAccess{Accessors: []ast.PropertyAccessor{&ast.PropertyName{Name: sym.Key.Value}}},
		})
	}
	template.Pulumi.RequiredVersion = everything
}

func (p *programCheck) reportTypeError(problem *syntax.Diagnostic) {
	var at *yaml.Node
	if where := problem.Subject; where != nil {
		at = &yaml.Node{Line: where.Start.Line, Column: where.Start.Column}
	}
	hint := cmp.Or(strings.Join(strings.Fields(problem.Detail), " "), "use a literal value")
	if strings.HasPrefix(problem.Summary, "Cannot index") {
		hint = `write .key, not ["key"], for a resource's output or a key of a literal map`
	}
	summary := problem.Summary
	if strings.Contains(problem.Summary+problem.Detail, "Union<") {
		summary, hint = "a value is taken from a list whose items differ in type", "keep one type in each list, or use a map"
	}
	p.Fail(at, rulePulumiType, report.Clip(hint), "Pulumi's type checker rejects this: %s", report.Clip(summary))
}

type position struct{ node *yaml.Node }

func (p position) Range() *hcl.Range {
	start := hcl.Pos{Line: p.node.Line, Column: p.node.Column}
	return &hcl.Range{Start: start, End: start}
}

func toText(node *yaml.Node) *syntax.StringNode {
	return syntax.StringSyntax(position{node}, node.Value)
}

// toSyntax hands pulumi-yaml the tree that is already parsed.
func toSyntax(node *yaml.Node) syntax.Node {
	at := position{node}
	switch node.Kind {
	case yaml.SequenceNode:
		items := make([]syntax.Node, len(node.Content))
		for i, item := range node.Content {
			items[i] = toSyntax(item)
		}
		return syntax.ListSyntax(at, items...)
	case yaml.MappingNode:
		entries := make([]syntax.ObjectPropertyDef, 0, len(node.Content)/2)
		for key, value := range load.Pairs(node) {
			entries = append(entries, syntax.ObjectPropertySyntax(position{key}, toText(key), toSyntax(value)))
		}
		return syntax.ObjectSyntax(at, entries...)
	}
	switch scalar := load.Scalar(node).(type) {
	case bool:
		return syntax.BooleanSyntax(at, scalar)
	case float64:
		return syntax.NumberSyntax(at, scalar)
	case string:
		return syntax.StringSyntax(at, scalar)
	}
	return syntax.NullSyntax(at)
}
