package assist

import (
	"slices"
	"strings"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/reference"
)

// Hover returns Markdown about what is at a position, or "", and the text that it is about.
func (a *Assistant) Hover(file string, at finding.Position) (string, Range) {
	p := a.placeAt(file, at)
	if p == nil {
		return "", Range{}
	}
	s := a.slotOf(p, len(p.path))
	if m, where, found := p.mentionAt(at); found {
		return a.hoverReference(p.blueprint, m.path, s.secret), where
	}
	return a.hoverScalar(p, s), p.whole(p.node)
}

func headed(name, detail string, blocks ...string) string {
	if detail == "" && paragraphs(slices.Clone(blocks)...) == "" {
		return ""
	}
	return paragraphs(append([]string{strings.TrimSuffix(codeSpan(name)+": "+reference.Prose(detail), ": ")}, blocks...)...)
}

func (a *Assistant) hoverScalar(p *place, s slot) string {
	b, text := p.blueprint, p.node.Value
	switch {
	case p.is(projectFile, "resources", anyStep, "type") && s.typ != nil:
		return headed(s.typ.Token, "", reference.TypeMarkdown(s.typ))
	case p.is(settingsFile, "waivers", anyStep, "rule"):
		rules := a.manual.Rules()
		if i := slices.IndexFunc(rules, func(rule kit.Rule) bool { return rule.Name == text }); i >= 0 {
			return headed(text, "", reference.RuleMarkdown(rules[i]))
		}
	case p.isKeyOf(projectFile, "resources"), p.isKeyOf(projectFile, "variables"):
		return a.hoverReference(b, kit.Path{text}, false)
	case p.isKeyOf(projectFile, "config"), p.isKeyOf(stackFile, "config"):
		return a.hoverReference(b, kit.Path{b.configName(text)}, false)
	case p.isKey:
		detail, docs := a.describeKey(p, s)
		if !s.expression || matches(s.path, "resources", anyStep, "properties") {
			return headed(text, detail, docs)
		}
		if builtins[text].usage != "" {
			return headed(text, detail, docs, b.expressionValues(p.parent(), s))
		}
		return headed(text, detail, docs, b.expressionValues(load.Get(p.parent(), text), s))
	case s.expression:
		return b.expressionValues(p.node, s)
	}
	return ""
}

// hoverReference documents what a path leads to. Secret says that it is written where a secret belongs.
func (a *Assistant) hoverReference(b *blueprint, path kit.Path, secret bool) string {
	name := path[0].(string)
	v := a.follow(b, "", path)
	detail, docs := describeValue(v)
	sym := b.program().Symbols[name]
	if len(path) == 1 && sym == nil && name != "pulumi" {
		if _, field := a.providerSetting(name); field != nil {
			detail, docs, secret = reference.InputFacts(*field), reference.Prose(field.Description), secret || field.Secret
		} else if b.program().Declares(name) {
			detail, docs = b.describeConfig(name)
		} else if v.invalid() {
			return ""
		}
	}
	title := strings.TrimSuffix(strings.TrimPrefix(eval.Reference(path), "${"), "}")
	if len(path) == 1 {
		title = name
	}
	if v.blueprint != b {
		docs = paragraphs(docs, "It is read from the blueprint "+codeSpan(v.blueprint.Name())+".")
	}
	// A resource's output has no value before deployment.
	if _, isResource := b.evaluate("").Lookup(name).Data.(*eval.Resource); isResource && v.blueprint == b {
		return headed(title, detail, docs)
	}
	return headed(title, detail, docs, b.values(path, secret, func(stack string) (*eval.Value, bool) { return a.valueAt(b, stack, path) }))
}
