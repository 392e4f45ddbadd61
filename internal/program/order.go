package program

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-yaml/pkg/pulumiyaml"
	"github.com/pulumi/pulumi-yaml/pkg/pulumiyaml/ast"
)

// referenceGraph lists, by key, the keys that each resource and variable refers to.
type referenceGraph map[string][]*ast.StringExpr

// keepOrder makes resources wait for their former dependencies, unless that would make a cycle.
func keepOrder(template *ast.TemplateDecl, former map[string][]string) {
	if len(former) == 0 {
		return
	}
	uses, keys := referenceGraph{}, map[string][]*ast.StringExpr{}
	for _, entry := range template.Variables.Entries {
		uses[entry.Key.Value] = pulumiyaml.GetVariableDependencies(entry)
	}
	for _, entry := range template.Resources.Entries {
		uses[entry.Key.Value] = pulumiyaml.GetResourceDependencies(entry.Value)
		keys[nameOf(entry)] = append(keys[nameOf(entry)], entry.Key)
	}
	uses.addDefaultProviders(template.Resources.Entries)
	for _, entry := range template.Resources.Entries {
		if strings.HasPrefix(entry.Value.Type.GetValue(), "pulumi:") {
			continue // Pulumi leaves out no provider or stack reference, and would store the dependency.
		}
		user, options := entry.Key.Value, &entry.Value.Options
		list, isList := listOf(template, cmp.Or[ast.Expr](options.DependsOn, ast.List()))
		for _, key := range keysOf(former[nameOf(entry)], keys, former) {
			if isList && !uses.has(user, key.Value) && !uses.reaches(key.Value, user, map[string]bool{}) {
				list.Elements = append(list.Elements, reference(key, accessOf(key.Value)))
				options.DependsOn, uses[user] = list, append(uses[user], key)
			}
		}
	}
}

// listOf gives the list that an expression is, or a copy of the one in the variable that it names.
func listOf(template *ast.TemplateDecl, value ast.Expr) (*ast.ListExpr, bool) {
	if symbol, ok := value.(*ast.SymbolExpr); ok && len(symbol.Property.Accessors) == 1 {
		for _, variable := range template.Variables.Entries {
			if list, ok := variable.Value.(*ast.ListExpr); ok && variable.Key.Value == symbol.Property.RootName() {
				return ast.List(slices.Clone(list.Elements)...), true
			}
		}
	}
	list, ok := value.(*ast.ListExpr)
	return list, ok
}

func nameOf(entry ast.ResourcesMapEntry) string {
	return cmp.Or(entry.Value.Name.GetValue(), entry.Key.Value)
}

// keysOf gives the keys of the named resources. For one that has left the blueprint, it gives those of its dependencies.
func keysOf(names []string, keys map[string][]*ast.StringExpr, former map[string][]string) (found []*ast.StringExpr) {
	seen := map[string]bool{}
	for ; len(names) > 0; names = names[1:] {
		if name := names[0]; !seen[name] {
			if seen[name], found = true, append(found, keys[name]...); keys[name] == nil {
				names = slices.Concat(names, former[name])
			}
		}
	}
	return found
}

// addDefaultProviders adds the references that the interpreter implies.
func (g referenceGraph) addDefaultProviders(entries []ast.ResourcesMapEntry) {
	for _, provider := range entries {
		if flag := provider.Value.DefaultProvider; flag == nil || !flag.Value {
			continue
		}
		prefix := strings.TrimPrefix(provider.Value.Type.GetValue(), "pulumi:providers:") + ":"
		for _, entry := range entries {
			if entry.Value.Options.Provider == nil && strings.HasPrefix(entry.Value.Type.GetValue(), prefix) {
				g[entry.Key.Value] = append(g[entry.Key.Value], provider.Key)
			}
		}
	}
}

func (g referenceGraph) has(from, to string) bool {
	return slices.ContainsFunc(g[from], func(next *ast.StringExpr) bool { return next.Value == to })
}

func (g referenceGraph) reaches(from, to string, seen map[string]bool) bool {
	seen[from] = true
	return from == to || slices.ContainsFunc(g[from], func(next *ast.StringExpr) bool {
		return !seen[next.Value] && g.reaches(next.Value, to, seen)
	})
}
