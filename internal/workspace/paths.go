package workspace

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/repoconfig"
)

// StandardInput is the path that stands for standard input.
const StandardInput = "-"

// Selection is the blueprints that a command line names.
type Selection struct {
	// Blueprints are loaded as they are needed, so that a large repository is never in memory as a whole.
	Blueprints []func() (*load.Blueprint, error)
	// Whole says that they are all that the settings govern.
	Whole    bool
	Settings repoconfig.Settings
}

type search struct {
	Selection
	// seen holds absolute paths, so that a blueprint named twice is checked once.
	seen map[string]bool
}

// Select finds the blueprints that a command line names, and the settings that govern them.
func Select(paths []string, stdin io.Reader, settingsFile string) (Selection, error) {
	s := search{seen: map[string]bool{}}
	var firstDir, firstRoot string
	for i, path := range paths {
		dir, searched, err := s.add(path, stdin)
		if err != nil {
			return Selection{}, err
		}
		root := repoconfig.GitRoot(dir)
		s.Whole = s.Whole || searched && (root == "" || load.Canonical(root) == load.Canonical(dir))
		if i == 0 {
			firstDir, firstRoot = dir, root
		} else if settingsFile == "" && load.Canonical(root) != load.Canonical(firstRoot) {
			return Selection{}, fmt.Errorf("%s and %s are not in the same git repository: validate them separately, or name a file with --settings", paths[0], path)
		}
	}
	var err error
	s.Settings, err = repoconfig.For(firstDir, settingsFile)
	return s.Selection, err
}

// add returns the folder that a path is in, and whether it searched that folder.
func (s *search) add(path string, stdin io.Reader) (dir string, searched bool, err error) {
	if path == StandardInput {
		s.queue(path, func() (*load.Blueprint, error) { return alone("<stdin>", stdin) })
		return ".", false, nil
	}
	info, err := os.Stat(path)
	if failure := new(fs.PathError); errors.As(err, &failure) {
		return "", false, fmt.Errorf("cannot read %s: %w", path, failure.Err)
	}
	dir, name := filepath.Dir(path), filepath.Base(path)
	_, isStack := load.StackOf(name)
	switch {
	case info.IsDir():
		return path, true, s.addFolder(path)
	case name == repoconfig.FileName:
		return dir, true, s.addFolder(dir)
	case isStack || load.IsProjectFile(name):
		s.queue(load.Canonical(dir), func() (*load.Blueprint, error) { return load.Dir(dir) })
	default:
		s.queue(load.Canonical(path), func() (*load.Blueprint, error) {
			file, err := os.Open(path)
			if err != nil {
				return nil, err
			}
			defer file.Close()
			return alone(filepath.ToSlash(path), file)
		})
	}
	return dir, false, nil
}

func (s *search) addFolder(folder string) error {
	tree, root := load.Folder(folder), load.Canonical(folder)
	dirs, err := Find(tree)
	for _, dir := range dirs {
		s.queue(filepath.Join(root, dir), func() (*load.Blueprint, error) { return tree.Load(dir) })
	}
	return err
}

func (s *search) queue(identity string, open func() (*load.Blueprint, error)) {
	if !s.seen[identity] {
		s.seen[identity] = true
		s.Blueprints = append(s.Blueprints, open)
	}
}

// alone reads a blueprint that has no folder, and so no stack files.
func alone(name string, r io.Reader) (*load.Blueprint, error) {
	file, err := load.Read(name, r)
	return &load.Blueprint{Dir: ".", Project: file}, err
}
