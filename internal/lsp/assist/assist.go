// Package assist answers what an editor asks about a place in a file: completion, hover, definitions,
// references and rename. It knows nothing of the protocol, and works on files that do not parse.
package assist

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/reference"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/internal/schema"
	"github.com/secopslog/blueprint/internal/validate"
	"github.com/secopslog/blueprint/internal/workspace"
)

// Workspace is the files as the editor has them. Paths are absolute, with forward slashes.
type Workspace interface {
	// Text is empty for a file that cannot be read.
	Text(file string) string
	Blueprint(folder string) (*load.Blueprint, error)
	// Projects lists those of the repository without reading them.
	Projects() []Project
}

// Project is a Pulumi project in any language.
type Project struct {
	// Name is "" if its Pulumi.yaml does not parse.
	Folder, Name string
	// Reads names the projects that its StackReferences read, or has "" for one that is not known.
	Reads []string
}

// Range is the text of a file from Start up to End.
type Range struct {
	File       string
	Start, End finding.Position
}

// Assistant answers one request, and keeps what it reads for that long.
type Assistant struct {
	manual     reference.Manual
	catalog    *schema.Catalog
	workspace  Workspace
	blueprints map[string]*blueprint
}

// New starts on a request.
func New(manual reference.Manual, files Workspace) *Assistant {
	return &Assistant{manual, schema.For(manual.Catalog), files, map[string]*blueprint{}}
}

// blueprint has, of each file that does not parse, the entries that do.
type blueprint struct {
	*load.Blueprint
	catalog *schema.Catalog
	// salvaged is a file that does not parse, or nil.
	salvaged    *load.File
	evaluations map[string]*eval.Evaluation
}

// open returns the blueprint in a folder, or nil. A file that is given takes the place of the one with its name.
func (a *Assistant) open(folder string, edited *load.File) *blueprint {
	if b, opened := a.blueprints[folder]; opened {
		return b
	}
	a.blueprints[folder] = nil
	loaded, err := a.workspace.Blueprint(folder)
	if err != nil {
		return nil
	}
	b := &blueprint{catalog: a.catalog, evaluations: map[string]*eval.Evaluation{}}
	b.Blueprint = withFiles(loaded, func(file *load.File) *load.File {
		switch {
		case edited != nil && edited.Name == file.Name:
			return edited
		case file.Broken():
			b.salvaged = file
		}
		return salvage(file)
	})
	if b.Foreign() && !strings.Contains(b.Runtime(), marker) {
		return nil
	}
	a.blueprints[folder] = b
	return b
}

func withFiles(b *load.Blueprint, replace func(*load.File) *load.File) *load.Blueprint {
	edited := *b
	edited.Project, edited.Stacks = replace(b.Project), slices.Clone(b.Stacks)
	for i, stack := range b.Stacks {
		edited.Stacks[i].File = replace(stack.File)
	}
	return &edited
}

// matching opens the blueprints of the repository that match, and those of which nothing is known since they do not parse.
func (a *Assistant) matching(match func(Project) bool) (found []*blueprint) {
	for _, p := range a.workspace.Projects() {
		if p.Name != "" && !match(p) {
			continue
		}
		if b := a.open(p.Folder, nil); b != nil && b.Name() != "" {
			found = append(found, b)
		}
	}
	return found
}

func (a *Assistant) named(name string) []*blueprint {
	return slices.DeleteFunc(a.matching(func(p Project) bool { return p.Name == name }), func(b *blueprint) bool { return b.Name() != name })
}

// settings returns the .blueprint.yaml that governs a folder. It is empty if there is none.
func (a *Assistant) settings(folder string) *load.File {
	root := repoconfig.GitRoot(folder)
	if root == "" {
		return &load.File{}
	}
	return a.parse(path.Join(filepath.ToSlash(root), repoconfig.FileName))
}

func (a *Assistant) parse(name string) *load.File {
	return load.Parse(name, []byte(a.workspace.Text(name)))
}

func (b *blueprint) stacks() []string { return workspace.StackNames(b.Blueprint, "") }

// evaluate gives a stack's values. Validation adds what the catalog foresees of outputs, and finds more secrets.
func (b *blueprint) evaluate(stack string) *eval.Evaluation {
	if !slices.Contains(b.stacks(), stack) {
		stack = b.stacks()[0]
	}
	if b.evaluations[stack] == nil {
		b.evaluations[stack] = validate.Stack(b.catalog.Components, b.Blueprint, stack, repoconfig.Settings{}).Evaluation
	}
	return b.evaluations[stack]
}

func (b *blueprint) program() *eval.Program { return b.evaluate("").Program }
