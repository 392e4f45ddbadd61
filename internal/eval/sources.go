package eval

import (
	"cmp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/internal/load"
)

// Source is a variable or a config value as it is written.
type Source struct {
	// Name is the one that references use, without the project's namespace.
	Name string
	// Origin is the value. For config that the stack does not set, it is the declaration.
	Origin
}

// Source finds a variable, or a config key in the stack file or else in Pulumi.yaml.
func (e *Evaluation) Source(name string) (source Source, found bool) {
	p := e.Program
	if sym := p.Symbols[name]; sym != nil {
		return Source{name, e.At(sym.Node)}, !sym.isResource
	}
	name = strings.TrimPrefix(name, p.Project+":")
	for _, file := range []*load.File{e.StackFile, p.File} {
		if file == nil {
			continue
		}
		if node := cmp.Or(load.Get(file.Root, "config", p.Project+":"+name), load.Get(file.Root, "config", name)); node != nil {
			return Source{name, Origin{file, node}}, true
		}
	}
	return source, false
}

// Sources lists the variables and config values that an input is made of, nearest first. The resource
// is named as in its URN. It follows the references as they are written, so it works despite mistakes.
func (e *Evaluation) Sources(resource, input string) (sources []Source) {
	r := e.Program.FindResource(resource)
	if r == nil {
		return nil
	}
	node := load.Get(r.Node, "properties")
	if load.Text(node) == "" { // otherwise one reference gives all the inputs
		node = load.Get(node, input)
	}
	names, seen := e.Program.references(node, nil), map[string]bool{}
	for i := 0; i < len(names); i++ {
		source, found := e.Source(names[i])
		if !found || seen[source.Name] {
			continue
		}
		seen[source.Name], sources = true, append(sources, source)
		if e.Program.Symbols[source.Name] != nil {
			names = e.Program.references(source.Node, names)
		}
	}
	return sources
}

// ChangedSources is Sources without those that an earlier version of the stack has too. That may be nil.
func (e *Evaluation) ChangedSources(resource, input string, earlier *Evaluation) []Source {
	return slices.DeleteFunc(e.Sources(resource, input), func(source Source) bool {
		if earlier == nil {
			return false
		}
		was, found := earlier.Source(source.Name)
		return found && load.Equal(was.Node, source.Node)
	})
}

func holdsCiphertext(node *yaml.Node) bool {
	return load.Get(node, "secure") != nil || slices.ContainsFunc(node.Content, holdsCiphertext)
}

// EncryptedKeys lists the config keys that hold a ciphertext in the stack file.
func (e *Evaluation) EncryptedKeys() (keys []string) {
	if e.StackFile == nil {
		return nil
	}
	for key, node := range load.Pairs(load.Get(e.StackFile.Root, "config")) {
		if name, _ := e.Program.ConfigName(key.Value); holdsCiphertext(node) {
			keys = append(keys, name)
		}
	}
	return keys
}

// FindResource returns the resource with that name in its URN, or nil.
func (p *Program) FindResource(name string) *Symbol {
	if sym := p.Symbols[name]; sym != nil && sym.isResource && sym.Name == name {
		return sym
	}
	if i := slices.IndexFunc(p.Resources, func(r *Symbol) bool { return r.Name == name }); i >= 0 {
		return p.Resources[i]
	}
	return nil
}

// references appends the first name of each reference in an expression.
func (p *Program) references(node *yaml.Node, names []string) []string {
	if node == nil {
		return names
	}
	for _, part := range p.interpolations[node] {
		if part.Value != nil {
			names = append(names, part.Value.RootName())
		}
	}
	for _, child := range node.Content {
		names = p.references(child, names)
	}
	return names
}
