package starter

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"

	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/internal/schema"
)

const schemaFile = "blueprint.schema.json"

// Schema gives the path from the blueprint's folder to the schema that it shares: the nearest one in its
// git repository, or else a new one at the root. Outside of git, the folder is the root.
func (s Starter) Schema() (relative string, exists bool) {
	dir := load.Canonical(s.Dir) // the path must hold in every checkout, whatever link leads here
	top := cmp.Or(repoconfig.GitRoot(dir), dir)
	for up := ""; ; dir, up = filepath.Dir(dir), up+"../" {
		for _, name := range []string{schemaFile, "schemas/" + schemaFile} {
			if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
				return up + name, true
			}
		}
		if dir == top || dir == filepath.Dir(dir) {
			return up + schemaFile, false
		}
	}
}

// SchemaIsCurrent reports whether the shared schema is the one that this program would write.
func (s Starter) SchemaIsCurrent() bool {
	relative, _ := s.Schema()
	saved, _ := os.ReadFile(filepath.Join(load.Canonical(s.Dir), relative)) // what cannot be read is not current
	return bytes.Equal(bytes.ReplaceAll(saved, []byte("\r\n"), []byte("\n")), schema.For(s.Catalog).JSON("blueprint"))
}
