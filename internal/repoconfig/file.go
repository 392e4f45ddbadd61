package repoconfig

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/secopslog/blueprint/internal/load"
)

// FileName is the settings file, which counts only at the root of a git repository.
const FileName = ".blueprint.yaml"

// GitRoot returns the root of the repository that holds dir, or "" outside one.
// The path is relative if dir is.
func GitRoot(dir string) string {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return ""
	}
	for ; ; absolute, dir = filepath.Dir(absolute), filepath.Join(dir, "..") {
		if _, err := os.Lstat(filepath.Join(absolute, ".git")); err == nil {
			return dir
		}
		if absolute == filepath.Dir(absolute) {
			return ""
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
