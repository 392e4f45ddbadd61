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
)

// source is one stack of a blueprint, in the working tree or in a commit.
type source struct {
	*located
	stack string
}

// located is a blueprint with its folder's path from where the search began.
type located struct {
	*load.Blueprint
	folder string
}

// identity is what a backend finds a stack's state by.
type identity struct{ project, stack string }

func (s *source) identity() identity { return identity{s.Name(), s.stack} }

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
	blueprints []*located
	// searched says that the folders below were looked at too.
	searched bool
}

func findHeads(request Request) (workingTree, error) {
	if _, err := os.Stat(request.Dir); errors.Is(err, fs.ErrNotExist) && request.Base != "" {
		return workingTree{searched: true}, nil // the change may have deleted it
	}
	if !request.Recursive {
		if b, err := load.Dir(request.Dir); err == nil && !b.Foreign() {
			return workingTree{blueprints: []*located{{b, "."}}}, nil
		} else if err != nil && !errors.Is(err, load.ErrNoBlueprint) {
			return workingTree{}, err
		}
	}
	projects, err := search(request.Dir)
	found := workingTree{searched: true}
	for _, project := range projects {
		if !project.Foreign() {
			found.blueprints = append(found.blueprints, project)
		}
	}
	return found, err
}

// search loads the Pulumi projects at and below a folder, in any language.
func search(dir string) ([]*located, error) {
	tree := load.Folder(dir)
	folders, err := tree.Find(".")
	if err != nil {
		return nil, err
	}
	projects := make([]*located, len(folders))
	for i, folder := range folders {
		b, err := tree.Load(folder)
		if err != nil {
			return nil, err
		}
		projects[i] = &located{b, folder}
	}
	return projects, nil
}

// stacksOf lists the stacks that have a file, or only the one asked for.
// A blueprint with no stack file has whichever stack is asked for.
func stacksOf(blueprints []*located, asked string) []*source {
	var stacks []*source
	for _, b := range blueprints {
		names := b.StackNames()
		if len(names) == 0 {
			only, _ := b.ChooseStack(asked) // it fails only among several
			names = []string{only}
		}
		for _, name := range names {
			if asked == "" || name == asked {
				stacks = append(stacks, &source{b, name})
			}
		}
	}
	return stacks
}
