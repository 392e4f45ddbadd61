// Package load reads blueprints once, keeping their bytes and positions.
package load

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// ProjectFile is the file that makes a folder a Pulumi project.
const ProjectFile = "Pulumi.yaml"

// DefaultStack is the stack of a blueprint that has no stack file.
const DefaultStack = "dev"

// ErrNoBlueprint says that a folder holds no Pulumi project file.
var ErrNoBlueprint = errors.New("no " + ProjectFile)

// Blueprint is one project folder.
type Blueprint struct {
	// Dir is the folder as findings show it, with forward slashes.
	Dir     string
	Project *File
	// Stacks are the stack files, sorted by name.
	Stacks []Stack
	// Strays are files that Pulumi would read in place of, or on top of, those above.
	Strays []string
	// PackageLocks are files, at any depth, that would have Pulumi load a plugin.
	PackageLocks []string
}

// Stack is one Pulumi.<stack>.yaml.
type Stack struct {
	Name string
	*File
}

// Name returns the project's name, or "" if it has none.
func (b *Blueprint) Name() string { return Text(Get(b.Project.Root, "name")) }

// Runtime returns the name of the project's language, or "" if it has none.
func (b *Blueprint) Runtime() string {
	runtime := Get(b.Project.Root, "runtime")
	if name := Get(runtime, "name"); name != nil {
		return Text(name)
	}
	return Text(runtime)
}

// Foreign reports whether this is a Pulumi project in another language.
func (b *Blueprint) Foreign() bool {
	return slices.Contains([]string{"nodejs", "bun", "python", "go", "dotnet", "java", "hcl", "pcl"}, b.Runtime()) ||
		b.Runtime() != "" && !strings.EqualFold(b.Runtime(), "yaml") && Get(b.Project.Root, "resources") == nil
}

// Stack returns the file of a stack, or nil if it has none.
func (b *Blueprint) Stack(name string) *File {
	for _, stack := range b.Stacks {
		if stack.Name == name {
			return stack.File
		}
	}
	return nil
}

// StackNames lists the stacks that have a file.
func (b *Blueprint) StackNames() []string {
	names := make([]string, len(b.Stacks))
	for i, stack := range b.Stacks {
		names[i] = stack.Name
	}
	return names
}

// ChooseStack returns the stack asked for, or else the only one with a file, or
// "dev" if none has one.
func (b *Blueprint) ChooseStack(asked string) (string, error) {
	switch {
	case asked != "":
		return asked, nil
	case len(b.Stacks) == 0:
		return DefaultStack, nil
	case len(b.Stacks) == 1:
		return b.Stacks[0].Name, nil
	}
	return "", fmt.Errorf("there are several stacks (%s): choose one with --stack", strings.Join(b.StackNames(), ", "))
}

// StackFileName returns the name of a stack's file.
func StackFileName(stack string) string { return "Pulumi." + stack + ".yaml" }

// StackOf returns the stack that a file of that name configures, if it does.
func StackOf(fileName string) (stack string, ok bool) {
	stack, ok = strings.CutPrefix(strings.TrimSuffix(fileName, path.Ext(fileName)), "Pulumi.")
	return stack, ok && stack != "" && isMarkup(fileName)
}

func isMarkup(fileName string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(fileName))
}

// IsProjectFile reports whether Pulumi takes a file of that name for a project.
func IsProjectFile(fileName string) bool {
	return isMarkup(fileName) && strings.TrimSuffix(fileName, path.Ext(fileName)) == "Pulumi"
}

// Tree is a file system with blueprints in it: a folder, or a git commit.
type Tree struct {
	FS fs.FS
	// Shown is put before the paths that findings show.
	Shown string
	// Unsaved holds an editor's texts, by the paths that findings show. They are read in place of the files.
	Unsaved map[string]string
	// SkipPackageLocks spares the search of all the folders below a blueprint, which may be large.
	SkipPackageLocks bool
	// onDisk says that Shown is also where FS is.
	onDisk bool
}

// Folder returns the tree below a folder on disk.
func Folder(dir string) Tree {
	return Tree{FS: os.DirFS(dir), Shown: filepath.ToSlash(dir), onDisk: true}
}

// Dir reads the blueprint in a folder on disk.
func Dir(dir string) (*Blueprint, error) { return Folder(dir).Load(".") }

// Load reads the blueprint in one folder of the tree. Mistakes in it are
// findings for validation to report; an error means it could not be read.
func (t Tree) Load(dir string) (*Blueprint, error) {
	b := &Blueprint{Dir: path.Join(t.Shown, dir)}
	entries, err := t.list(dir)
	if err != nil {
		return nil, t.Explain(err)
	}
	for _, entry := range entries {
		if err := t.add(b, dir, entry); err != nil {
			return nil, err
		}
	}
	if b.Project == nil {
		// Pulumi.yml and Pulumi.json are read only to say that they need renaming.
		misnamed := slices.IndexFunc(entries, func(entry fs.DirEntry) bool { return IsProjectFile(entry.Name()) })
		if misnamed < 0 {
			return nil, fmt.Errorf("%w in %s", ErrNoBlueprint, b.Dir)
		}
		if b.Project, err = t.read(dir, entries[misnamed]); err != nil {
			return nil, err
		}
	}
	if !b.Foreign() && !t.SkipPackageLocks {
		b.PackageLocks = t.packageLocks(dir, slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
			return strings.HasPrefix(entry.Name(), "Pulumi.") && !entry.IsDir()
		}))
	}
	slices.SortFunc(b.Stacks, func(x, y Stack) int { return strings.Compare(x.Name, y.Name) })
	return b, nil
}

func (t Tree) add(b *Blueprint, dir string, entry fs.DirEntry) (err error) {
	name := entry.Name()
	stack, isStack := StackOf(name)
	switch {
	case name == ProjectFile:
		b.Project, err = t.read(dir, entry)
	case isStack && name == StackFileName(stack):
		var file *File
		file, err = t.read(dir, entry)
		b.Stacks = append(b.Stacks, Stack{stack, file})
	case isStack, IsProjectFile(name), isMainFile(name):
		b.Strays = append(b.Strays, name)
	}
	return err
}

func isMainFile(name string) bool {
	return strings.EqualFold(name, "Main.yaml") || strings.EqualFold(name, "Main.json")
}

// MayRead reports whether a file of that name, in or below a blueprint's folder, can change what Load returns.
func MayRead(name string) bool {
	return path.Ext(name) == ".yaml" || strings.HasPrefix(name, "Pulumi.") || isMainFile(name)
}

func (t Tree) read(dir string, entry fs.DirEntry) (*File, error) {
	name := path.Join(dir, entry.Name())
	text, unsaved := t.Unsaved[path.Join(t.Shown, name)]
	// Findings quote what they are about, so a link in a pull request could put any file in a CI log.
	if t.onDisk && entry.Type()&fs.ModeSymlink != 0 {
		if target, err := filepath.EvalSymlinks(filepath.Join(t.Shown, name)); err == nil && filepath.Ext(target) != ".yaml" {
			return nil, fmt.Errorf("%s is a link to something other than a .yaml file", path.Join(t.Shown, name))
		} else if linked, open := t.Unsaved[filepath.ToSlash(target)]; open {
			text, unsaved = linked, true
		}
	}
	if unsaved {
		return Read(path.Join(t.Shown, name), strings.NewReader(text))
	}
	file, err := t.open(name, entry)
	if err != nil {
		return nil, t.Explain(err)
	}
	defer file.Close()
	return Read(path.Join(t.Shown, name), file)
}

// open refuses pipes and devices, which could block for ever.
func (t Tree) open(name string, entry fs.DirEntry) (fs.File, error) {
	if entry.Type().IsRegular() {
		return t.FS.Open(name)
	}
	if info, err := fs.Stat(t.FS, name); err == nil && !info.Mode().IsRegular() {
		return nil, &fs.PathError{Op: "open", Path: name, Err: errors.New("not a regular file")}
	}
	return t.FS.Open(name)
}

// Explain gives a file system error the path that the user knows.
func (t Tree) Explain(err error) error {
	if failure := new(fs.PathError); errors.As(err, &failure) {
		return fmt.Errorf("cannot read %s: %w", path.Join(t.Shown, failure.Path), failure.Err)
	}
	return err
}

// InToolFolder reports whether a slash path leads through a folder that holds no blueprints, only a tool's files.
func InToolFolder(dir string) bool {
	return slices.ContainsFunc(strings.Split(dir, "/"), func(name string) bool {
		return slices.Contains([]string{".git", ".blueprint", ".pulumi", ".venv", "node_modules"}, name)
	})
}
