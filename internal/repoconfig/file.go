package repoconfig

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/secopslog/blueprint/internal/load"
)

// FileName is the settings file, which counts only at the root of a git repository.
const FileName = ".blueprint.yaml"

// GitRoot returns the root of the repository that holds dir, or "" outside one. Like git, it follows links.
// The path is relative if dir is, unless a link would make that ambiguous.
func GitRoot(dir string) string {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return ""
	}
	canonical := load.Canonical(cmp.Or(dir, "."))
	root, named := findGit(canonical, dir)
	if canonical == absolute {
		return named
	}
	if root == "" { // A link that leads out of a repository does not escape its rules.
		root, named = findGit(absolute, dir)
	}
	// The system and filepath.Abs disagree on where .. leads from a link.
	if joined, _ := filepath.Abs(named); load.Canonical(named) != load.Canonical(root) || load.Canonical(joined) != load.Canonical(root) {
		return root
	}
	return named
}

// findGit goes up from a folder to the one that has .git, and as many steps up from another name of the folder.
func findGit(absolute, name string) (root, rootName string) {
	for ; ; absolute, name = filepath.Dir(absolute), filepath.Join(name, "..") {
		if _, err := os.Lstat(filepath.Join(absolute, ".git")); err == nil {
			return absolute, name
		}
		if absolute == filepath.Dir(absolute) {
			return "", ""
		}
	}
}

// For reads the settings that govern dir: the file named with --settings, or
// else the one at the git root, or else none.
func For(dir, named string) (Settings, error) {
	name := named
	if named == "" {
		root := GitRoot(dir)
		if root == "" {
			return Settings{}, nil
		}
		name = filepath.Join(root, FileName)
	}
	saved, err := os.Open(name)
	if named == "" && errors.Is(err, fs.ErrNotExist) {
		return Settings{}, nil
	}
	if err != nil {
		return Settings{}, fmt.Errorf("reading settings: %w", err)
	}
	defer saved.Close()
	file, err := load.Read(filepath.ToSlash(name), saved)
	if err != nil {
		return Settings{}, err
	}
	return Parse(file), nil
}
