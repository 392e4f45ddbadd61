package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-yaml/pkg/pulumiyaml/ast"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
)

// text is one side's files by name, to follow an input through variables to config. Nil is no side.
type text struct {
	*source
	resources, variables map[string]*yaml.Node
}

func textOf(s *source) *text {
	if s == nil {
		return nil
	}
	t := &text{source: s, resources: map[string]*yaml.Node{}, variables: map[string]*yaml.Node{}}
	for key, node := range load.Pairs(load.Get(s.Project.Root, "resources")) {
		t.resources[cmp.Or(load.Text(load.Get(node, "name")), key.Value)] = node
	}
	for key, node := range load.Pairs(load.Get(s.Project.Root, "variables")) {
		t.variables[key.Value] = node
	}
	return t
}

// config finds a config key's value: in the stack file, or else the project's default.
func (t *text) config(name string) (*yaml.Node, *load.File) {
	name = strings.TrimPrefix(name, t.Name()+":")
	for _, file := range []*load.File{t.Stack(t.stack), t.Project} {
		if file == nil {
			continue
		}
		if node := cmp.Or(load.Get(file.Root, "config", t.Name()+":"+name), load.Get(file.Root, "config", name)); node != nil {
			return node, file
		}
	}
	return nil, nil
}

func (t *text) lookUp(name string) (*yaml.Node, *load.File) {
	if t == nil {
		return nil, nil
	}
	if node := t.variables[name]; node != nil {
		return node, t.Project
	}
	return t.config(name)
}

// eachChangedSource visits the variables and config values behind an input that the former side has otherwise.
func (t *text) eachChangedSource(resource, input string, former *text, visit func(*yaml.Node, *load.File)) {
	properties := load.Get(t.resources[resource], "properties")
	names := referencesIn(cmp.Or(load.Get(properties, input), scalarOrNil(properties)), nil)
	seen := map[string]bool{}
	for i := 0; i < len(names); i++ {
		node, file := t.lookUp(names[i])
		if node == nil || seen[names[i]] {
			continue
		}
		seen[names[i]] = true
		if was, _ := former.lookUp(names[i]); !sameNode(was, node) {
			visit(node, file)
		}
		if t.variables[names[i]] != nil {
			names = referencesIn(node, names)
		}
	}
}

func (t *text) changedSources(resource, input string, former *text) (places []finding.Place) {
	t.eachChangedSource(resource, input, former, func(node *yaml.Node, file *load.File) { places = append(places, file.At(node)) })
	return places
}

// secretChanged reports whether an input reads a ciphertext that is new.
func (t *text) secretChanged(resource, input string, former *text) (changed bool) {
	t.eachChangedSource(resource, input, former, func(node *yaml.Node, _ *load.File) { changed = changed || holdsCiphertext(node) })
	return changed
}

// secretKeys lists the stack file's keys that hold a ciphertext.
func (t *text) secretKeys() (keys []string) {
	if file := t.Stack(t.stack); file != nil {
		for key, node := range load.Pairs(load.Get(file.Root, "config")) {
			if holdsCiphertext(node) {
				keys = append(keys, strings.TrimPrefix(key.Value, t.Name()+":"))
			}
		}
	}
	return keys
}

func holdsCiphertext(node *yaml.Node) bool {
	return load.Get(node, "secure") != nil || slices.ContainsFunc(node.Content, holdsCiphertext)
}

func scalarOrNil(node *yaml.Node) *yaml.Node {
	if load.Text(node) == "" {
		return nil
	}
	return node
}

// referencesIn appends the first name of each ${reference}.
func referencesIn(node *yaml.Node, names []string) []string {
	if node == nil {
		return names
	}
	if strings.Contains(node.Value, "${") {
		if parsed, problems := ast.Interpolate(node.Value); !problems.HasErrors() {
			for _, part := range parsed.Parts {
				if part.Value != nil {
					names = append(names, part.Value.RootName())
				}
			}
		}
	}
	for _, child := range node.Content {
		names = referencesIn(child, names)
	}
	return names
}

func sameNode(a, b *yaml.Node) bool {
	return a != nil && a.Kind == b.Kind && a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, sameNode)
}
