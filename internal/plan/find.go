package plan

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/workspace"
)

// source is one stack of a blueprint, in the working tree or in a commit.
type source struct {
	*load.Blueprint
	// folder is its path from where the search began.
	folder string
	stack  string
}

// identity is what a backend finds a stack's state by.
type identity = engine.StackID

func (s *source) identity() identity { return identity{Project: s.Name(), Stack: s.stack} }

func (s *source) backend() string { return load.Text(load.Get(s.Project.Root, "backend", "url")) }

func (s *source) stackFile() []byte {
	if file := s.Stack(s.stack); file != nil {
		return file.Text
	}
	return nil
}

// program gives both sides one folder, since that of a commit may no longer exist.
func (s *source) program(catalog *kit.Catalog) engine.Program {
	return engine.Program{Catalog: catalog, Dir: ".", Project: s.Project.Text, Stack: s.stack, StackFile: s.stackFile()}
}

// pair is a stack and what it is compared with.
type pair struct {
	// head is nil for a deleted stack.
	head *source
	// base is the stack in the commit, if it was there.
	base *source
	// memory and export are set for a comparison with an export.
	memory *engine.Memory
	export engine.Export
	// compared tells a new stack from one that is not compared with anything.
	compared bool
	// move says how the base was found, if it is not the same stack in the same folder.
	move string
}

func (p pair) latest() *source { return cmp.Or(p.head, p.base) }

func (p pair) untouched() bool {
	return p.head != nil && p.base != nil && p.move == "" && len(p.head.Strays) == 0 && p.head.Project.Text != nil &&
		bytes.Equal(p.head.Project.Text, p.base.Project.Text) && bytes.Equal(p.head.stackFile(), p.base.stackFile())
}

// workingTree is the blueprints that a request names.
type workingTree struct {
	blueprints []*workspace.Project
	// searched says that the folders below were looked at too.
	searched bool
	// only, unless it is nil, has the folders that count, from the repository's root.
	only map[string]bool
}

func findHeads(request Request) (workingTree, error) {
	if _, err := os.Stat(request.Dir); errors.Is(err, fs.ErrNotExist) && request.Base != "" {
		return workingTree{searched: true}, nil // the change may have deleted it
	}
	blueprints, searched, err := workspace.Blueprints(request.Dir, request.Recursive)
	return workingTree{blueprints: blueprints, searched: searched}, err
}

// stacksOf lists the stacks of blueprints, or only those with the name that is asked for.
func stacksOf(blueprints []*workspace.Project, asked string) []*source {
	var stacks []*source
	for _, b := range blueprints {
		for _, name := range workspace.StackNames(b.Blueprint, asked) {
			stacks = append(stacks, &source{b.Blueprint, b.Folder, name})
		}
	}
	return stacks
}
