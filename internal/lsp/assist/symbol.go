package assist

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
)

// symbol is something of a blueprint that has a name.
type symbol struct {
	*blueprint
	// section is the top-level key of Pulumi.yaml that it belongs under, and key its own key there, without the project's namespace.
	section, key string
	// inState says that it is the name that a resource has in Pulumi's state, where that is not its key.
	inState bool
}

// symbolsAt returns what is named at a place, and where the name is. Only a waiver can name several things.
func (a *Assistant) symbolsAt(p *place, at finding.Position) ([]symbol, Range) {
	b, whole := p.blueprint, p.whole(p.node)
	if m, where, found := p.mentionAt(at); found {
		return a.mentioned(b, m), where
	}
	switch name := p.node.Value; {
	case p.isKeyOf(projectFile, "resources"), p.isKeyOf(projectFile, "variables"), p.isKeyOf(projectFile, "outputs"):
		return []symbol{{blueprint: b, section: p.path[0].(string), key: name}}, whole
	case p.isKeyOf(projectFile, "config"), p.isKeyOf(projectFile, "template", "config"), p.isKeyOf(stackFile, "config"):
		return []symbol{{blueprint: b, section: "config", key: b.configName(name)}}, b.configRange(p.text, p.node)
	case p.is(projectFile, "resources", anyStep, "name"):
		key, _ := p.path[1].(string)
		return []symbol{{b, "resources", key, true}}, whole
	case p.is(settingsFile, "waivers", anyStep, "resource"):
		var symbols []symbol
		for _, w := range a.waived(name) {
			symbols, whole = append(symbols, w.symbol), p.ranges(p.node)(w.start, w.end)
		}
		return symbols, whole
	}
	return nil, whole
}

// mentioned returns what a step of a reference names: the first is a symbol, and a later one may be another stack's output.
func (a *Assistant) mentioned(b *blueprint, m mention) (symbols []symbol) {
	name, isName := m.path[len(m.path)-1].(string)
	if len(m.path) == 1 {
		for _, section := range []string{"resources", "variables"} {
			if key, _ := load.Entry(load.Get(b.Project.Root, section), name); key != nil {
				return []symbol{{blueprint: b, section: section, key: name}}
			}
		}
		if config := (symbol{blueprint: b, section: "config", key: name}); config.definitions() != nil || b.catalog.ProviderKeyShape(name) != nil {
			return []symbol{config}
		}
		return nil
	}
	for _, stack := range b.stacks() {
		v := a.follow(b, stack, m.path[:len(m.path)-1])
		if !isName || v.stackReference() == nil {
			continue
		}
		other, _ := a.referenced(v.evaluation, v.stackReference())
		if output := (symbol{blueprint: other, section: "outputs", key: name}); other != nil && !slices.Contains(symbols, output) {
			symbols = append(symbols, output)
		}
	}
	return symbols
}

func (b *blueprint) configRange(t *text, key *yaml.Node) Range {
	start := 0
	if name := b.configName(key.Value); strings.HasSuffix(key.Value, name) {
		start = len(key.Value) - len(name)
	}
	return t.ranges(key)(start, len(key.Value))
}

// configKeys finds a config key in a mapping of a file.
func (s symbol) configKeys(file *load.File, path ...string) (found []Range) {
	for key := range load.Pairs(load.Get(file.Root, path...)) {
		if s.configName(key.Value) == s.key {
			found = append(found, s.configRange(textOf(file), key))
		}
	}
	return found
}

func (s symbol) inStackFiles() (found []Range) {
	for _, stack := range s.Stacks {
		found = append(found, s.configKeys(stack.File, "config")...)
	}
	return found
}

// entry is where the symbol is written in Pulumi.yaml, unless it is a config key.
func (s symbol) entry() (key, value *yaml.Node) {
	return load.Entry(load.Get(s.Project.Root, s.section), s.key)
}

// definitions are the stack files' keys for config that Pulumi.yaml does not declare.
func (s symbol) definitions() []Range {
	if s.section == "config" {
		if declared := s.configKeys(s.Project, "config"); declared != nil {
			return declared
		}
		return s.inStackFiles()
	}
	key, value := s.entry()
	if s.inState {
		key = load.Get(value, "name")
	}
	if key == nil {
		return nil
	}
	return []Range{textOf(s.Project).whole(key)}
}

// usesWithin finds the references to the symbol in its own blueprint, and a config key's values.
func (s symbol) usesWithin() []Range {
	if s.section == "outputs" || s.inState {
		return nil
	}
	uses := s.mentions(func(m mention) bool { return len(m.path) == 1 && s.withoutNamespace(m).path[0] == s.key })
	if s.section == "config" {
		uses = append(uses, s.configKeys(s.Project, "template", "config")...)
		if s.program().Declares(s.key) {
			uses = append(uses, s.inStackFiles()...)
		}
	}
	return uses
}

// readers lists the blueprints that may read the symbol, which is an output, by its name or with all the others.
func (a *Assistant) readers(output symbol) (readers []*blueprint) {
	for _, b := range a.matching(func(p Project) bool { return slices.Contains(p.Reads, output.Name()) || slices.Contains(p.Reads, "") }) {
		reads := func(r eval.StackReference) bool {
			return r.MayRead(output.Name(), r.Stack) && (r.AllOutputs || slices.Contains(r.Outputs, output.key))
		}
		if slices.ContainsFunc(b.stacks(), func(stack string) bool {
			return slices.ContainsFunc(eval.Evaluate(a.catalog.Components, b.Blueprint, stack).StackReferences(), reads)
		}) {
			readers = append(readers, b)
		}
	}
	return readers
}
