package load

import (
	"bytes"
	"io"
	"io/fs"
	"path"

	"github.com/pulumi/pulumi-yaml/pkg/pulumiyaml/packages"
	"gopkg.in/yaml.v3"
)

// packageLocks searches as stock Pulumi's YAML host does: every .yaml file
// below the blueprint's folder, whatever its name.
func (t Tree) packageLocks(dir string, entries []fs.DirEntry) []string {
	var locks []string
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		switch {
		case entry.IsDir() && entry.Name() != ".git":
			// What cannot be read here, Pulumi cannot read either.
			children, _ := fs.ReadDir(t.FS, name)
			locks = append(locks, t.packageLocks(name, children)...)
		case path.Ext(name) == ".yaml" && t.isPackageLock(name, entry):
			locks = append(locks, path.Join(t.Shown, name))
		}
	}
	return locks
}

func (t Tree) isPackageLock(name string, entry fs.DirEntry) bool {
	file, err := t.open(name, entry)
	if err != nil {
		return false
	}
	defer file.Close()
	saved, _ := io.ReadAll(io.LimitReader(file, MaxFileBytes))
	named := bytes.Contains(saved, []byte("packageDeclarationVersion"))
	// Only an escape, a tag or UTF-16 can spell the key another way.
	if !named && !bytes.ContainsAny(saved, "\\!\x00") {
		return false
	}
	if len(saved) == MaxFileBytes || countEntries(saved) > MaxEntries {
		return named
	}
	var lock packages.PackageDecl
	return yaml.Unmarshal(saved, &lock) == nil && lock.PackageDeclarationVersion != 0
}
