package assist

import (
	"iter"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-yaml/pkg/pulumiyaml/ast"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
)

// mention is one step of a reference.
type mention struct {
	// path is the reference up to this step.
	path kit.Path
	// start and end are where the step's name is in the scalar's value.
	start, end int
}

func pathOf(access *ast.PropertyAccess) (path kit.Path) {
	if access == nil {
		return nil
	}
	for _, accessor := range access.Accessors {
		switch accessor := accessor.(type) {
		case *ast.PropertyName:
			path = append(path, accessor.Name)
		case *ast.PropertySubscript:
			path = append(path, accessor.Index)
		}
	}
	return path
}

// mentionsIn lists the steps of the references in a string. Pulumi's parser reads them, but does not say where they are.
func mentionsIn(text string) (mentions []mention) {
	if !strings.Contains(text, "${") {
		return nil
	}
	parsed, problems := ast.Interpolate(text)
	if problems.HasErrors() {
		return nil
	}
	at := 0
	for _, part := range parsed.Parts {
		if part.Value == nil {
			break
		}
		for !strings.HasPrefix(text[at:], "${") {
			if strings.HasPrefix(text[at:], "$$") {
				at++
			}
			at++
		}
		at += len("${")
		path := pathOf(part.Value)
		for i, step := range path {
			at = len(text) - len(strings.TrimLeft(text[at:], "."))
			name, isName := step.(string)
			start, end, closing := at, at+len(name), 0
			switch {
			case !isName:
				start, end, closing = at+1, at+strings.Index(text[at:], "]"), len("]")
			case text[at] == '[':
				start, end, closing = at+2, at+2+len(name)+strings.Count(name, `"`), len(`"]`)
			}
			mentions, at = append(mentions, mention{slices.Clip(path[:i+1]), start, end}), end+closing
		}
	}
	return mentions
}

// scalars yields the keys and values in a node, at any depth.
func scalars(node *yaml.Node) iter.Seq[*yaml.Node] {
	var walk func(*yaml.Node, func(*yaml.Node) bool) bool
	walk = func(node *yaml.Node, yield func(*yaml.Node) bool) bool {
		return node == nil || (node.Kind != yaml.ScalarNode || yield(node)) &&
			!slices.ContainsFunc(node.Content, func(child *yaml.Node) bool { return !walk(child, yield) })
	}
	return func(yield func(*yaml.Node) bool) { walk(node, yield) }
}

// expressionSections are the top-level keys under which references work.
var expressionSections = []string{"variables", "resources", "outputs"}

// mentions finds the steps of a blueprint's references that match.
func (b *blueprint) mentions(match func(mention) bool) (found []Range) {
	t := textOf(b.Project)
	for _, section := range expressionSections {
		for _, entry := range load.Pairs(load.Get(b.Project.Root, section)) {
			for node := range scalars(entry) {
				matching := slices.DeleteFunc(mentionsIn(node.Value), func(m mention) bool { return !match(m) })
				if len(matching) == 0 {
					continue
				}
				ranges := t.ranges(node)
				for _, m := range matching {
					found = append(found, ranges(b.withoutNamespace(m).start, m.end))
				}
			}
		}
	}
	return found
}

// withoutNamespace leaves the project's name out of a mention of a config key.
func (b *blueprint) withoutNamespace(m mention) mention {
	if name, _ := m.path[0].(string); len(m.path) == 1 && b.program().Symbols[name] == nil && strings.HasPrefix(name, b.Name()+":") {
		m.path, m.start = kit.Path{name[len(b.Name()+":"):]}, m.start+len(b.Name()+":")
	}
	return m
}

// mentionAt returns the step of a reference that is under the cursor. The ${ counts as part of the first.
func (p *place) mentionAt(at finding.Position) (m mention, where Range, found bool) {
	if p.kind != projectFile || len(p.path) < 2 || !slices.ContainsFunc(expressionSections, func(name string) bool { return p.path[0] == name }) {
		return m, where, false
	}
	ranges := p.ranges(p.node)
	for _, m := range mentionsIn(p.node.Value) {
		start := m.start
		if len(m.path) == 1 {
			start = strings.LastIndex(p.node.Value[:start], "${")
		}
		if ranges(start, m.end).holds(at) {
			m = p.blueprint.withoutNamespace(m)
			return m, ranges(m.start, m.end), true
		}
	}
	return m, where, false
}
