package validate

import (
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"
	"github.com/stretchr/testify/assert"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/schema"
)

func TestEditorsAcceptTheValidCases(t *testing.T) {
	catalog := schema.For(components.Catalog())
	project := jsonschema.MustCompileString("blueprint:", string(catalog.JSON("blueprint")))
	stack := jsonschema.MustCompileString("stack:", string(catalog.JSON("stack")))
	for _, c := range readCases(t) {
		// An editor does mark an input without a value, which is most often still being typed.
		if len(c.wants) > 0 || strings.Contains(c.name, "empty values") {
			continue
		}
		for name, file := range c.files {
			schema := stack
			if name == load.ProjectFile {
				schema = project
			}
			assert.NoError(t, schema.Validate(asJSON(load.Parse(name, file.Data).Root)), "%s: %s", c.name, name)
		}
	}
}

func asJSON(node *yaml.Node) any {
	switch node.Kind {
	case yaml.MappingNode:
		fields := map[string]any{}
		for key, value := range load.Pairs(node) {
			fields[key.Value] = asJSON(value)
		}
		return fields
	case yaml.SequenceNode:
		items := []any{}
		for _, item := range node.Content {
			items = append(items, asJSON(item))
		}
		return items
	default:
		return load.Scalar(node)
	}
}
