package quickfix

import (
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/yamledit"
)

// Editor makes the fixes that add, remove or move entries. Each parses its file again, so
// after some of them it makes no more. The zero value is ready.
type Editor struct{ parsed int }

// Add offers a value under each of some paths of keys, which start at a node. A nil value is left for the author to fill in.
func (e *Editor) Add(f *finding.Finding, title string, file *load.File, from, value *yaml.Node, paths ...yamledit.Path) {
	values := []*yaml.Node{value}
	if value == nil { // Between braces, a value cannot be empty.
		values = []*yaml.Node{{Kind: yaml.ScalarNode, Tag: "!!null"}, {Kind: yaml.ScalarNode, Tag: "!!null", Value: "null"}}
	}
	e.edit(f, title, file, from, func(text string, start yamledit.Path) (edited string, err error) {
		for _, path := range paths {
			for _, value := range values {
				if edited, err = yamledit.AddTo(text, slices.Concat(start, path), value); err == nil {
					break
				}
			}
			if text = edited; err != nil {
				break
			}
		}
		return text, err
	})
}

// Remove offers to delete an item, or a key with its value.
func (e *Editor) Remove(f *finding.Finding, title string, file *load.File, node *yaml.Node) {
	e.edit(f, title, file, node, func(text string, path yamledit.Path) (string, error) { return remove(file, text, path) })
}

// remove also deletes a section that would be left with no value.
func remove(file *load.File, text string, path yamledit.Path) (string, error) {
	if parent := path[:len(path)-1]; len(parent) > 0 && slices.Contains([]any{"properties", "options", "config", "waivers"}, parent[len(parent)-1]) {
		if section := parent.Follow(file.Root); len(section.Content) == 1 || len(section.Content) == 2 && section.Kind == yaml.MappingNode {
			path = parent
		}
	}
	return yamledit.Remove(text, path)
}

// Move offers to put a key with its value into another mapping, which need not exist yet.
func (e *Editor) Move(f *finding.Finding, file *load.File, key *yaml.Node, to ...string) {
	e.edit(f, "Move it under "+to[len(to)-1], file, key, func(text string, from yamledit.Path) (string, error) {
		text, err := remove(file, text, from)
		if err != nil {
			return "", err
		}
		return yamledit.AddTo(text, yamledit.KeyPath(append(slices.Clip(to), key.Value)), from.Follow(file.Root))
	})
}

func (e *Editor) edit(f *finding.Finding, title string, file *load.File, at *yaml.Node, change func(string, yamledit.Path) (string, error)) {
	const enough, largestFile = 64 << 10, 256 << 10
	if e.parsed > enough || len(file.Text) > largestFile || len(file.Findings) > 0 {
		return
	}
	e.parsed += len(file.Text)
	path, found := yamledit.PathTo(file.Root, at)
	if !found {
		return
	}
	text := string(file.Text)
	if edited, err := change(text, path); err == nil {
		f.Fixes = append(f.Fixes, finding.Fix{Title: title, Edits: []finding.Edit{yamledit.Diff(file.Name, text, edited)}})
	}
}
