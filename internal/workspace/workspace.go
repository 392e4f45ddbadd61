// Package workspace finds the blueprints and stacks in a folder, and which stack reads which.
package workspace

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/secopslog/blueprint/internal/load"
)

// Project is a Pulumi project in a folder.
type Project struct {
	*load.Blueprint
	// Folder is its path from where the search began, with forward slashes.
	Folder string
}

// Search loads the Pulumi projects at and below a folder, in any language.
func Search(dir string) ([]*Project, error) {
	tree := load.Folder(dir)
	folders, err := Find(tree)
	if err != nil {
		return nil, err
	}
	projects := make([]*Project, len(folders))
	for i, folder := range folders {
		b, err := tree.Load(folder)
		if err != nil {
			return nil, err
		}
		projects[i] = &Project{b, folder}
	}
	return projects, nil
}

// Blueprints loads the blueprint in a folder. If there is none, or if recursive is set,
// it searches the folders below too, and says so.
func Blueprints(dir string, recursive bool) (blueprints []*Project, searched bool, err error) {
	if !recursive {
		if b, err := load.Dir(dir); err == nil && !b.Foreign() {
			return []*Project{{b, "."}}, false, nil
		} else if err != nil && !errors.Is(err, load.ErrNoBlueprint) {
			return nil, false, err
		}
	}
	projects, err := Search(dir)
	return slices.DeleteFunc(projects, (*Project).Foreign), true, err
}

// StackNames lists the stacks that have a file, or only the one asked for if that is not "".
// A blueprint without a stack file has whichever stack is asked for, or else the default one.
func StackNames(b *load.Blueprint, asked string) []string {
	if len(b.Stacks) == 0 {
		return []string{cmp.Or(asked, load.DefaultStack)}
	}
	return slices.DeleteFunc(b.StackNames(), func(name string) bool { return asked != "" && name != asked })
}

// Find lists the folders of a tree that hold a Pulumi project, in any
// language. It passes over .git, node_modules and other tools' folders.
func Find(t load.Tree) ([]string, error) {
	var dirs []string
	err := fs.WalkDir(t.FS, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return t.Explain(err)
		case entry.IsDir() && load.InToolFolder(entry.Name()):
			return fs.SkipDir
		case !entry.IsDir() && load.IsProjectFile(entry.Name()):
			dirs = append(dirs, path.Dir(name))
		}
		return nil
	})
	slices.Sort(dirs)
	return slices.Compact(dirs), err
}
