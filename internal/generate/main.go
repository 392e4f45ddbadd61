// Command generate writes the files that follow from the catalog into the repository given as its argument.
package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/internal/grammar"
	"github.com/secopslog/blueprint/internal/packageschema"
	"github.com/secopslog/blueprint/internal/reference"
)

func main() {
	if err := write(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func write(root string) error {
	generated, err := files()
	if err != nil {
		return err
	}
	for name, content := range generated {
		if err := os.WriteFile(filepath.Join(root, name), content, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// files returns the generated files by their path in the repository.
func files() (map[string][]byte, error) {
	pulumiPackage, err := packageschema.Generate(components.Catalog().Packages()[0])
	generated := map[string][]byte{"schemas/secopslog.json": pulumiPackage}
	for name, content := range grammar.Schemas() {
		generated["schemas/"+name] = content
	}
	maps.Copy(generated, reference.Files())
	return generated, err
}
