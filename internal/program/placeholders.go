package program

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi-yaml/pkg/pulumiyaml/ast"
	"github.com/pulumi/pulumi-yaml/pkg/pulumiyaml/syntax"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/secopslog/blueprint/components/kit"
)

// propagatePlaceholders rewrites a template for an offline run, so that a key, an item or a function of a
// placeholder is another placeholder. The interpreter sees only a string, and would fail or compute
// something that passes for known. It is given an unknown value instead, which it skips.
func propagatePlaceholders(s *scope, b *bridge) {
	// A placeholder is a string, whatever type was declared.
	s.template.Config.Entries = slices.DeleteFunc(s.template.Config.Entries, func(entry ast.ConfigMapEntry) bool {
		return s.configValue(entry.Key.Value).IsSecret()
	})
	rewriter{s, b}.rewriteAll(&s.template.Variables, &s.template.Resources, &s.template.Outputs)
}

type rewriter struct {
	*scope
	bridge *bridge
}

func (w rewriter) rewriteAll(nodes ...any) {
	for _, slot := range slots(nodes...) {
		*slot = w.rewrite(*slot)
	}
}

func (w rewriter) rewrite(expr ast.Expr) ast.Expr {
	switch expr := expr.(type) {
	case *ast.SymbolExpr:
		expr.Property = w.rewriteReference(expr, expr.Property)
	case *ast.InterpolateExpr:
		for i, part := range expr.Parts {
			if part.Value != nil {
				expr.Parts[i].Value = w.rewriteReference(expr, part.Value)
			}
		}
	case *ast.ListExpr:
		w.rewriteAll(expr.Elements)
	case *ast.ObjectExpr:
		w.rewriteAll(expr.Entries)
	case *ast.SecretExpr:
		return ast.SecretSyntax(expr.Syntax().(*syntax.ObjectNode), expr.Name(), w.rewrite(expr.Value))
	case *ast.ToJSONExpr: // its result shows the placeholders in its argument
		return ast.ToJSONSyntax(expr.Syntax().(*syntax.ObjectNode), expr.Name(), w.rewrite(expr.Value))
	case ast.BuiltinExpr:
		if args := w.rewrite(expr.Args()); w.isPromise(args) {
			return w.rewriteCall(expr, args)
		}
	}
	return expr
}

// isPromise reports an expression that the interpreter has only as a promise anyway. No other may become one,
// since most options cannot wait.
func (w rewriter) isPromise(expr ast.Expr) bool {
	return slices.ContainsFunc(w.reads(&expr), func(r read) bool {
		return w.resources[r.root] != nil && len(r.path) > 0 || w.configValue(r.root).IsSecret() || r.root == promisesKey
	})
}

func (w rewriter) rewriteReference(at ast.Expr, access *ast.PropertyAccess) *ast.PropertyAccess {
	path := pathOf(access)
	if len(path) == 0 || len(path) == 1 && w.resources[access.RootName()] != nil || !w.isPromise(reference(at, access)) {
		return access
	}
	root := reference(at, &ast.PropertyAccess{Accessors: access.Accessors[:1]})
	return w.intercept(at, root, func(v property.Value) property.Value { return placeholderAt(v, path) }, func(name string) ast.Expr {
		rewritten := parse(stringAt(at, "${"+name+"}")).(*ast.SymbolExpr)
		rewritten.Property.Accessors = append(rewritten.Property.Accessors, access.Accessors[1:]...)
		return rewritten
	}).Property
}

func (w rewriter) rewriteCall(call ast.BuiltinExpr, args ast.Expr) ast.Expr {
	takesPair := false
	switch call.(type) {
	case *ast.JoinExpr, *ast.SplitExpr, *ast.SelectExpr:
		takesPair = true
	default:
		args = ast.List(args)
	}
	function := call.Name().Value
	return w.intercept(call, args, func(args property.Value) property.Value { return placeholderOf(function, args) }, func(name string) ast.Expr {
		var argument syntax.Node = stringAt(call, "${"+name+"[0]}")
		if takesPair {
			argument = syntax.List(argument, stringAt(call, "${"+name+"[1]}"))
		}
		return parse(syntax.ObjectSyntax(call.Syntax().Syntax(), syntax.ObjectProperty(stringAt(call, function), argument)))
	})
}

// intercept returns a reference to the placeholder that derive makes of an operand. If that is null,
// the reference leads to the operation, which is built over the name that it is given for the operand.
func (w rewriter) intercept(at, operand ast.Expr, derive func(property.Value) property.Value, operation func(name string) ast.Expr) *ast.SymbolExpr {
	watched := w.bridge.watch(operand)
	placeholder := sync.OnceValue(func() pulumi.Output {
		value, dependencies, _ := w.bridge.await(watched()) // the operation meets the same error
		derived := derive(value)
		if derived.IsNull() {
			return nil
		}
		output := pulumi.OutputWithDependencies(w.bridge.session.Context(), pulumi.Any(derived.AsString()), dependencies...)
		if derived.Secret() {
			return pulumi.ToSecret(output)
		}
		return output
	})
	result := w.bridge.watch(operation(w.bridge.inject(func() (any, error) {
		if placeholder() != nil {
			return pulumi.UnsafeUnknownOutput(nil), nil
		}
		return watched(), nil
	})))
	name := w.bridge.inject(func() (any, error) {
		if placeholder() != nil {
			return placeholder(), nil
		}
		return result(), nil
	})
	return parse(stringAt(at, "${"+name+"}")).(*ast.SymbolExpr)
}

// WithUnknownKeys returns a map that may have further keys, each with a placeholder for its value.
func WithUnknownKeys(known property.Map, what string) property.Map {
	return known.Set(kit.StandIn(what), property.New(kit.StandIn(what)))
}

// unknownKey returns a key of a map that may turn out to be any, or "".
func unknownKey(v property.Value) string {
	if v.IsMap() {
		for key := range v.AsMap().AllStable {
			if kit.HasStandIn(key) {
				return key
			}
		}
	}
	return ""
}

// placeholderAt names the end of a path that runs into a placeholder, or is null.
func placeholderAt(v property.Value, path []any) property.Value {
	secret := false
	for i, step := range path {
		next, rest := part(v, step), spell(path[i:])
		secret = secret || v.Secret()
		switch key := unknownKey(v); {
		case isPlaceholder(v):
			return property.New(kit.StandIn(sourceOf(v.AsString()) + rest)).WithSecret(secret)
		case key == "" || !next.IsNull():
			v = next
		case kit.Text(v.AsMap(), key) == key: // see WithUnknownKeys
			return property.New(kit.StandIn(sourceOf(key) + " " + strings.TrimPrefix(rest, "."))).WithSecret(secret)
		default:
			return computed(rest, v).WithSecret(secret)
		}
	}
	return property.Value{}
}

// placeholderOf names the result of a function that is given a placeholder, or is null.
func placeholderOf(function string, args property.Value) property.Value {
	unknown := func(arg property.Value) bool { return isPlaceholder(arg) || unknownKey(arg) != "" }
	if !args.IsArray() || !slices.ContainsFunc(args.AsArray().AsSlice(), unknown) {
		return property.Value{}
	}
	if index := part(args, 0); strings.EqualFold(function, "fn::select") && index.IsNumber() {
		return placeholderAt(args, []any{1, int(index.AsNumber())})
	}
	return computed(function, args).WithSecret(args.Secret())
}

// computed is a placeholder that changes when the operation or any of its operands does.
func computed(operation string, operands property.Value) property.Value {
	text := fmt.Sprintf("%#v", resource.ToResourcePropertyValue(operands.WithSecret(false)).Mappable())
	digest := sha256.Sum256([]byte(operation + text))
	source, _, _ := strings.Cut(sourceOf(text), " #")
	return property.New(kit.StandIn(fmt.Sprintf("%s #%x", source, digest[:4])))
}

func sourceOf(text string) string { return append(kit.StandInsOf(text), "")[0] }

func isPlaceholder(v property.Value) bool { return v.IsString() && kit.HasStandIn(v.AsString()) }

// reference makes an expression of an access. Like stringAt, it keeps the position of another, for messages.
func reference(at ast.Expr, access *ast.PropertyAccess) *ast.SymbolExpr {
	symbol := parse(stringAt(at, "${_}")).(*ast.SymbolExpr)
	symbol.Property = access
	return symbol
}

func accessOf(name string) *ast.PropertyAccess {
	return &ast.PropertyAccess{Accessors: []ast.PropertyAccessor{&ast.PropertyName{Name: name}}}
}

func stringAt(at ast.Expr, text string) *syntax.StringNode {
	return syntax.StringSyntax(at.Syntax().Syntax(), text)
}

func parse(node syntax.Node) ast.Expr {
	expr, _ := ast.ParseExpr(node) // it is made here, and well formed
	return expr
}
