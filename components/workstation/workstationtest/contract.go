package workstationtest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/workstation"
)

const jsonType = "application/json"

// operation is what the contract says of one method and path.
type operation struct {
	Parameters []struct {
		Name     string
		Required bool
	}
	RequestBody any `yaml:"requestBody"`
	Responses   map[string]struct{ Content any }

	pointer string
	schemas *jsonschema.Compiler
}

// keepContract serves the operation with a pattern such as "GET /workstations/{id}".
func keepContract(t testing.TB, pattern string, handle handler) http.HandlerFunc {
	op := readOperation(t, pattern)
	var requestSchema *jsonschema.Schema
	if op.RequestBody != nil {
		requestSchema = op.schema(t, "requestBody")
	}
	replySchemas := map[string]*jsonschema.Schema{}
	for status, response := range op.Responses {
		if response.Content != nil {
			replySchemas[status] = op.schema(t, "responses/"+status)
		}
	}

	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		assert.NoError(t, err)
		for _, header := range op.Parameters {
			assert.False(t, header.Required && r.Header.Get(header.Name) == "", "%s lacks %s", pattern, header.Name)
		}
		if requestSchema != nil {
			assert.Equal(t, jsonType, r.Header.Get("Content-Type"))
			assertKeeps(t, requestSchema, body)
		}

		status, reply := handle(r, body)
		encoded, err := json.Marshal(reply)
		assert.NoError(t, err)
		for _, key := range []string{fmt.Sprint(status), fmt.Sprintf("%dXX", status/100)} {
			if schema := replySchemas[key]; schema != nil {
				assertKeeps(t, schema, encoded)
			}
		}
		w.Header().Set("Content-Type", jsonType)
		w.WriteHeader(status)
		if reply != nil {
			_, _ = w.Write(encoded)
		}
	}
}

func readOperation(t testing.TB, pattern string) operation {
	method, path, _ := strings.Cut(strings.ToLower(pattern), " ")
	var contract struct {
		Paths map[string]map[string]yaml.Node
	}
	require.NoError(t, yaml.Unmarshal(workstation.Contract, &contract))
	node, declared := contract.Paths[path][method]
	require.True(t, declared, "the contract has no %s", pattern)
	op := operation{pointer: "/paths/" + pointerSegment(path) + "/" + method, schemas: jsonschema.NewCompiler()}
	require.NoError(t, node.Decode(&op))

	var document any
	require.NoError(t, yaml.Unmarshal(workstation.Contract, &document))
	asJSON, err := json.Marshal(document)
	require.NoError(t, err)
	op.schemas.AssertFormat = true
	require.NoError(t, op.schemas.AddResource("openapi.json", bytes.NewReader(asJSON)))
	return op
}

func (op operation) schema(t testing.TB, part string) *jsonschema.Schema {
	schema, err := op.schemas.Compile("openapi.json#" + op.pointer + "/" + part + "/content/" + pointerSegment(jsonType) + "/schema")
	require.NoError(t, err)
	return schema
}

func pointerSegment(key string) string { return url.PathEscape(strings.ReplaceAll(key, "/", "~1")) }

func assertKeeps(t testing.TB, schema *jsonschema.Schema, body []byte) {
	var decoded any
	if assert.NoError(t, json.Unmarshal(body, &decoded)) {
		assert.NoError(t, schema.Validate(decoded), "%s", body)
	}
}
