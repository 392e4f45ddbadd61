package validate

import (
	"path"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/santhosh-tekuri/jsonschema/v5"
	"github.com/stretchr/testify/assert"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/internal/schema"
)

var published = sync.OnceValue(func() map[string]*jsonschema.Schema {
	compiled := map[string]*jsonschema.Schema{}
	for _, kind := range schema.Kinds() {
		compiled[kind] = jsonschema.MustCompileString(kind+":", string(schema.For(components.Catalog()).JSON(kind)))
	}
	return compiled
})

// assertSchemasAgree holds the schemas that validate runs piece by piece to the published ones, run whole.
func assertSchemasAgree(t assert.TestingT, files fstest.MapFS) {
	catalog := schema.For(components.Catalog())
	for name, saved := range files {
		kind, document := "blueprint", catalog.Blueprint()
		if _, isStack := load.StackOf(path.Base(name)); isStack {
			kind, document = "stack", catalog.Stack()
		} else if name == repoconfig.FileName {
			kind, document = "settings", schema.Settings()
		}
		if file := load.Parse(name, saved.Data); file.Root != nil && file.Findings == nil {
			findings, mismatches := document.Check(file, nil)
			err := published()[kind].Validate(asJSON(file.Root))
			assert.Equal(t, err == nil, len(findings)+len(mismatches) == 0, "%s: %v, %v, %v", name, err, findings, mismatches)
		}
	}
}

func TestValidateRunsThePublishedSchemas(t *testing.T) {
	for _, c := range readCases(t) {
		t.Run(c.name, func(t *testing.T) { assertSchemasAgree(t, c.files) })
	}
}

// The kit's checks find whatever a schema does, so here they are loosened after the schemas are made.
func TestASchemaAloneRefusesAnInput(t *testing.T) {
	catalog := teamCatalog()
	c := parseCase("", `resources:
  a:
    type: acme:index:TeamBucket
    properties:
      share: 2 #! bad-value resources.a.properties.share does not match the JSON Schema
-- Pulumi.dev.yaml --
config:
  acme:tier: bronze #! bad-value config.acme:tier does not match
`)
	assert.Len(t, checkWith(t, catalog, c.files), 2)
	entry := catalog.Lookup("acme:index:TeamBucket")
	entry.Inputs().Field("share").Max, entry.Settings().Field("tier").Enum = nil, nil
	c.assertFindings(t, catalog)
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
