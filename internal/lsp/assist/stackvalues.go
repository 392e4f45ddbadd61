package assist

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/report"
)

// expressionValues shows each stack's value of an expression, and nothing for one that is written out.
func (b *blueprint) expressionValues(node *yaml.Node, s slot) string {
	computed := false
	for scalar := range scalars(node) {
		computed = computed || strings.HasPrefix(scalar.Value, "fn::") || mentionsIn(scalar.Value) != nil
	}
	if !computed || s.resource || s.isOption("dependsOn", "providers") {
		return ""
	}
	return b.values(s.path, s.secret, func(stack string) (*eval.Value, bool) {
		return b.evaluate(stack).Eval(node), b.secrecy(stack).inExpression(node)
	})
}

// valueAt is like follow, but goes on in another blueprint only if that has the very stack that is read.
func (a *Assistant) valueAt(b *blueprint, stack string, path kit.Path) (found *eval.Value, hidden bool) {
	v, hidden := a.follow(b, stack, path[:1]), b.secrecy(stack).inName(path[0].(string))
	for _, step := range path[1:] {
		next := value{v.evaluation.Part(v.Value, step), v.blueprint, v.evaluation}
		if name, isName := step.(string); isName && v.stackReference() != nil {
			if other, read := a.referenced(v.evaluation, v.stackReference()); other != nil && other.readable() && slices.Contains(other.stacks(), read) {
				node := load.Get(other.Project.Root, "outputs", name)
				next, hidden = a.part(v, step), hidden || node != nil && other.secrecy(read).inExpression(node)
			}
		}
		v = next
	}
	return v.Value, hidden
}

// values shows a value for each stack. The path is where it is written, or what is read.
func (b *blueprint) values(path kit.Path, secret bool, valueIn func(stack string) (v *eval.Value, hidden bool)) string {
	if !b.readable() {
		return ""
	}
	var lines []string
	for _, stack := range b.stacks() {
		v, hidden := valueIn(stack)
		shown := "[secret]"
		if !secret && !hidden && !v.Has(eval.HoldsSecret) {
			shown = show(v)
		}
		if slices.ContainsFunc(path, func(step any) bool { return load.LooksSecret(fmt.Sprint(step), shown) }) {
			shown = "[secret]"
		}
		lines = append(lines, report.Escape(stack+": "+report.ClipTo(shown, longestText)))
	}
	return codeBlock("yaml", strings.Join(lines, "\n"))
}

// readable says that nothing is left out of Pulumi.yaml, which could be what marks a value as a secret.
func (b *blueprint) readable() bool {
	return (b.salvaged == nil || b.salvaged.Name != b.Project.Name) && len(b.Project.Findings) == 0
}

func show(v *eval.Value) string {
	if v.Has(eval.HoldsInvalid) {
		return "[missing or invalid]"
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(resource.ToResourcePropertyValue(v.Written()).Mappable()) != nil {
		return "[missing or invalid]"
	}
	if v.Has(eval.HoldsUnknown) {
		return strings.TrimSpace(text.String()) + "  # known after deployment"
	}
	return strings.TrimSpace(text.String())
}

// secrecy finds the secrets that evaluation does not: plain text that findings would hide, and whatever is made from it.
type secrecy struct {
	*blueprint
	evaluation *eval.Evaluation
	seen       map[string]bool
}

func (b *blueprint) secrecy(stack string) secrecy {
	for _, stack := range b.stacks() {
		b.evaluate(stack) // one stack may show that something in Pulumi.yaml is a secret
	}
	return secrecy{b, b.evaluate(stack), map[string]bool{}}
}

func (s secrecy) inName(name string) bool {
	if s.seen[name] {
		return false
	}
	s.seen[name] = true
	source, found := s.evaluation.Source(name)
	if !found {
		return s.inDottedDefault(name)
	}
	if s.isSecretKey(source.Name) || isHidden(source.File, source.Node, source.Name) || s.inDottedDefault(name) {
		return true
	}
	return s.evaluation.Program.Symbols[name] != nil && s.inExpression(source.Node)
}

// inDottedDefault looks at the declarations such as db.password, which give a part of db.
func (s secrecy) inDottedDefault(name string) bool {
	for key := range load.Pairs(load.Get(s.Project.Root, "config")) {
		if strings.HasPrefix(key.Value, name+".") && s.inName(key.Value) {
			return true
		}
	}
	return false
}

func (s secrecy) inExpression(node *yaml.Node) bool {
	for scalar := range scalars(node) {
		if slices.ContainsFunc(mentionsIn(scalar.Value), func(m mention) bool { return len(m.path) == 1 && s.inName(m.path[0].(string)) }) {
			return true
		}
	}
	return isHidden(s.Project, node, "")
}

// isHidden reports whether findings would hide any of what is written in a node, which is under some keys.
func isHidden(file *load.File, node *yaml.Node, keys ...string) bool {
	if node.Kind == yaml.ScalarNode {
		return file.Hides(node) || slices.ContainsFunc(keys, func(key string) bool { return load.LooksSecret(key, node.Value) })
	}
	for key, value := range load.Pairs(node) {
		if isHidden(file, value, append(slices.Clip(keys), key.Value)...) {
			return true
		}
	}
	return slices.ContainsFunc(load.Items(node), func(item *yaml.Node) bool { return isHidden(file, item, keys...) })
}
