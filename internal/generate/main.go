// Command generate writes the files that follow from the catalog into the repository given as its argument.
package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/internal/packageschema"
	"github.com/secopslog/blueprint/internal/reference"
	"github.com/secopslog/blueprint/internal/schema"
	"github.com/secopslog/blueprint/policy"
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
	catalog := components.Catalog()
	manual := reference.Manual{Catalog: catalog, Policies: policy.Default()}
	generated := map[string][]byte{"docs/components.md": []byte(manual.TypesMarkdown()), "docs/rules.md": []byte(manual.RulesMarkdown())}
	for _, kind := range schema.Kinds() {
		generated["schemas/"+kind+".schema.json"] = schema.For(catalog).JSON(kind)
	}
	for _, pkg := range catalog.Packages() {
		content, err := packageschema.Generate(pkg)
		if err != nil {
			return nil, err
		}
		generated["schemas/"+pkg.Name+".json"] = content
	}
	return generated, nil
}
