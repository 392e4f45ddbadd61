package assist

import (
	"path"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/repoconfig"
)

type fileKind int

const (
	otherFile fileKind = iota
	projectFile
	stackFile
	settingsFile
)

func kindOf(name string) fileKind {
	switch stack, _ := load.StackOf(path.Base(name)); path.Base(name) {
	case load.ProjectFile:
		return projectFile
	case load.StackFileName(stack):
		return stackFile
	case repoconfig.FileName:
		return settingsFile
	}
	return otherFile
}

// place is a scalar of a file, with the way to it.
type place struct {
	*text
	kind fileKind
	// blueprint is nil in the settings file.
	blueprint *blueprint
	node      *yaml.Node
	// path leads to the node. For a key, it ends with the key itself.
	path kit.Path
	// parents holds the collection that each step of the path is taken from.
	parents []*yaml.Node
	isKey   bool
}

// find returns the last scalar that matches, or nil.
func find(file *load.File, match func(*yaml.Node) bool) *place {
	p := &place{kind: kindOf(file.Name)}
	if p.kind == otherFile || file.Root == nil || !p.search(file.Root, match) {
		return nil
	}
	slices.Reverse(p.path)
	slices.Reverse(p.parents)
	p.text = textOf(file)
	return p
}

func (p *place) search(node *yaml.Node, match func(*yaml.Node) bool) bool {
	if node.Kind == yaml.ScalarNode {
		p.node = node
		return node.Value != "" && match(node)
	}
	for i, child := range slices.Backward(node.Content) {
		if !p.search(child, match) {
			continue
		}
		var step any = i
		if node.Kind == yaml.MappingNode {
			step, p.isKey = node.Content[i-i%2].Value, p.isKey || i%2 == 0
		}
		p.path, p.parents = append(p.path, step), append(p.parents, node)
		return true
	}
	return false
}

// placeAt returns the scalar under a cursor, or nil.
func (a *Assistant) placeAt(name string, at finding.Position) *place {
	var file *load.File
	var b *blueprint
	if kindOf(name) == settingsFile {
		file = salvage(a.parse(name))
	} else if b = a.open(path.Dir(name), nil); b != nil {
		file = b.file(name)
	}
	if file == nil {
		return nil
	}
	p := find(file, func(node *yaml.Node) bool { return compare(startOf(node), at) <= 0 })
	if p == nil || compare(at, p.whole(p.node).End) > 0 {
		return nil
	}
	p.blueprint = b
	return p
}

func (b *blueprint) file(name string) *load.File {
	if stack, isStack := load.StackOf(path.Base(name)); isStack {
		return b.Stack(stack)
	}
	return b.Project
}

// anyStep matches any key or position in a path.
const anyStep = "*"

func matches(path kit.Path, pattern ...string) bool {
	return slices.EqualFunc(path, pattern, func(step any, want string) bool { return want == anyStep || step == want })
}

// is reports whether the place is the value at a path in a kind of file.
func (p *place) is(kind fileKind, pattern ...string) bool {
	return p.kind == kind && !p.isKey && matches(p.path, pattern...)
}

// isKeyOf reports whether the place is a key of the mapping at a path in a kind of file.
func (p *place) isKeyOf(kind fileKind, pattern ...string) bool {
	return p.kind == kind && p.isKey && matches(p.path[:len(p.path)-1], pattern...)
}

func (p *place) parent() *yaml.Node {
	if len(p.parents) == 0 {
		return nil
	}
	return p.parents[len(p.parents)-1]
}

func isFlow(node *yaml.Node) bool { return node != nil && node.Style&yaml.FlowStyle != 0 }
