package importer

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/yamledit"
)

// files are the two that an import may edit.
type files struct {
	project, stack *file
	original       *load.Blueprint
}

type file struct {
	path        string
	saved, next []byte
	// added shows the edits.
	added   string
	written bool
}

func openFiles(blueprint *load.Blueprint, stack string) (_ *files, err error) {
	f := &files{original: blueprint}
	if f.project, err = openFile(blueprint.Project); err == nil {
		f.stack, err = openFile(blueprint.Stack(stack))
	}
	return f, err
}

func openFile(loaded *load.File) (*file, error) {
	path := filepath.FromSlash(loaded.Name)
	saved, err := os.ReadFile(path)
	return &file{path: path, saved: saved, next: saved}, err
}

func (f *file) add(path []string, value *yaml.Node, before ...string) (err error) {
	if f.next, err = yamledit.Add(f.next, path, value, before...); err != nil {
		return fmt.Errorf("cannot add to %s: %w\nWrite the resource into the blueprint yourself, and import it again", f.path, err)
	}
	for _, key := range slices.Backward(path) {
		value = yamledit.Mapping(yamledit.Text(key), value)
	}
	f.added += yamledit.Render(value)
	return nil
}

// both has Pulumi.yaml first: it is valid without the stack's values, which are not without it.
func (f *files) both() []*file { return []*file{f.project, f.stack} }

func (f *files) edited() bool { return f.project.added+f.stack.added != "" }

// blueprint is the one that saving would leave.
func (f *files) blueprint() *load.Blueprint {
	edited := *f.original
	edited.Project, edited.Stacks = load.Parse(edited.Project.Name, f.project.next), slices.Clone(edited.Stacks)
	for i, stack := range edited.Stacks {
		if filepath.FromSlash(stack.File.Name) == f.stack.path {
			edited.Stacks[i].File = load.Parse(stack.File.Name, f.stack.next)
		}
	}
	return &edited
}

func (f *files) checkUnchanged() error {
	for _, file := range f.both() {
		if now, err := os.ReadFile(file.path); err != nil {
			return err
		} else if !bytes.Equal(now, file.saved) {
			return refuse("%s was edited during the import, so nothing was imported\nRun the command again.", file.path)
		}
	}
	return nil
}

func (f *files) save() error {
	if err := f.stack.keepNewKey(); err != nil {
		return err
	}
	for _, file := range f.both() {
		if !bytes.Equal(file.next, file.saved) {
			if err := yamledit.Save(file.path, file.next); err != nil {
				return err
			}
			file.written = true
		}
	}
	return nil
}

// keepNewKey takes over the secrets provider that a stack has just been given, in the file's own layout.
func (f *file) keepNewKey() error {
	now, err := os.ReadFile(f.path)
	if err != nil {
		return err
	}
	had := load.Parse(f.path, f.saved).Root
	for key, value := range load.Pairs(load.Parse(f.path, now).Root) {
		if value.Kind == yaml.ScalarNode && load.Get(had, key.Value) == nil {
			if err := f.add([]string{key.Value}, yamledit.Text(value.Value)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *files) undo() (err error) {
	for _, file := range slices.Backward(f.both()) {
		if file.written {
			err = errors.Join(err, yamledit.Save(file.path, file.saved))
		}
	}
	return err
}
