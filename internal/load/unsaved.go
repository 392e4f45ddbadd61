package load

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

// list is fs.ReadDir with the unsaved files that are not on disk yet, even if their folder is not.
func (t Tree) list(dir string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(t.FS, dir)
	for name := range t.Unsaved {
		base := path.Base(name)
		if path.Dir(name) != path.Join(t.Shown, dir) || !strings.HasPrefix(base, "Pulumi.") {
			continue
		}
		at, listed := slices.BinarySearchFunc(entries, base, func(entry fs.DirEntry, name string) int { return strings.Compare(entry.Name(), name) })
		if !listed {
			entries, err = slices.Insert(entries, at, fs.DirEntry(unsavedEntry(base))), nil
		}
	}
	return entries, err
}

type unsavedEntry string

func (e unsavedEntry) Name() string             { return string(e) }
func (unsavedEntry) IsDir() bool                { return false }
func (unsavedEntry) Type() fs.FileMode          { return 0 }
func (unsavedEntry) Info() (fs.FileInfo, error) { return nil, fs.ErrNotExist }
