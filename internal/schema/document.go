package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v5"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/internal/load"
)

// Kinds lists the kinds of file that have a JSON Schema.
func Kinds() []string { return []string{"blueprint", "stack", "settings"} }

// JSON returns the JSON Schema of one of the Kinds.
func (c *Catalog) JSON(kind string) []byte {
	var root *Schema
	switch kind {
	case "blueprint":
		root = c.blueprintSchema()
		c.publishTypes(root)
	case "stack":
		root = c.stackSchema()
	default:
		root = settingsSchema()
	}
	root.Draft = draft7
	var document bytes.Buffer
	encoder := json.NewEncoder(&document)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(root); err != nil {
		panic(err) // a default that is not JSON, which the kit does not allow
	}
	return document.Bytes()
}

// Document is the JSON Schema of one kind of file, ready to check files with.
//
// Compiling all of it would take longer than checking a blueprint, and longer with each component. So it is cut
// into pieces, one for each key, item, alternative and type, and a piece is compiled when a file first needs it.
type Document struct{ root *Schema }

// Settings returns the schema of .blueprint.yaml.
func Settings() Document { return Document{settingsSchema()} }

func lazyDocument(describe func() *Schema) func() Document {
	return sync.OnceValue(func() Document { return Document{describe()} })
}

// matches reports whether a node and all that is in it are valid.
func (d Document) matches(node *yaml.Node, s *Schema) bool {
	if s == nil || load.Refused(node) {
		return true
	}
	if name, isRef := strings.CutPrefix(s.Ref, definitionsPrefix); isRef {
		s = d.root.Definitions[name]
	}
	if !s.mayHaveTypeOf(node) || d.failures(node, s) != nil {
		return false
	}
	for key, value := range load.Pairs(node) {
		if !d.matches(value, s.child(key.Value)) {
			return false
		}
	}
	return !slices.ContainsFunc(load.Items(node), func(item *yaml.Node) bool { return !d.matches(item, s.Items) })
}

// mayHaveTypeOf spares the alternatives that cannot match, since jsonschema is slow to say why one does not.
func (s *Schema) mayHaveTypeOf(node *yaml.Node) bool {
	switch {
	case s.Type == nil:
		return true
	case node.Kind == yaml.MappingNode:
		return slices.Contains(s.Type, "object")
	case node.Kind == yaml.SequenceNode:
		return slices.Contains(s.Type, "array")
	case node.Tag == "!!str":
		return slices.Contains(s.Type, "string")
	}
	return true
}

// failures lists the keywords that a node fails, leaving aside the values in it.
func (d Document) failures(node *yaml.Node, s *Schema) (keywords []string) {
	var failure *jsonschema.ValidationError
	if piece := s.piece(); piece != nil && errors.As(piece.Validate(s.surface(node)), &failure) {
		keywords = failedKeywords(failure, nil)
	}
	if s.AnyOf != nil && !slices.ContainsFunc(s.AnyOf, func(choice *Schema) bool { return d.matches(node, choice) }) {
		keywords = append(keywords, "anyOf")
	}
	return keywords
}

func failedKeywords(failure *jsonschema.ValidationError, keywords []string) []string {
	if keyword, _, _ := strings.Cut(strings.TrimPrefix(failure.KeywordLocation, "/"), "/"); keyword != "" {
		return append(keywords, keyword)
	}
	for _, cause := range failure.Causes {
		keywords = failedKeywords(cause, keywords)
	}
	return keywords
}

// surface converts a node to JSON, with null for each value in it. Optional properties are
// left out here and in the piece, which has nothing to say about them.
func (s *Schema) surface(node *yaml.Node) any {
	switch node.Kind {
	case yaml.MappingNode:
		object := map[string]any{}
		for key := range load.Pairs(node) {
			if s.Properties[key.Value] == nil || slices.Contains(s.Required, key.Value) {
				object[key.Value] = nil
			}
		}
		return object
	case yaml.SequenceNode:
		return make([]any, len(node.Content))
	default:
		return load.Scalar(node)
	}
}

// piece compiles a schema without those of its keys, items and alternatives. It is nil if nothing else is left.
func (s *Schema) piece() *jsonschema.Schema {
	s.compileOnce.Do(func() {
		own := struct {
			*Schema
			// These hide the fields of the same names.
			Properties  map[string]bool `json:"properties,omitempty"`
			Others      *bool           `json:"additionalProperties,omitempty"`
			Items       any             `json:"items,omitempty"`
			AnyOf       any             `json:"anyOf,omitempty"`
			Definitions any             `json:"definitions,omitempty"`
			Description any             `json:"description,omitempty"`
			Default     any             `json:"default,omitempty"`
		}{Schema: s}
		if s.Others == false {
			own.Properties, own.Others = map[string]bool{}, new(false)
			for _, name := range s.Required {
				own.Properties[name] = true
			}
		}
		if text, _ := json.Marshal(own); string(text) != "{}" { // only a default could fail to encode
			s.compiled = compile(string(text))
		}
	})
	return s.compiled
}

// pieces holds each *jsonschema.Schema by its JSON, since many are alike.
var pieces sync.Map

func compile(text string) *jsonschema.Schema {
	piece, found := pieces.Load(text)
	if !found {
		piece, _ = pieces.LoadOrStore(text, jsonschema.MustCompileString("piece:", `{"$schema":"`+draft7+`",`+text[1:]))
	}
	return piece.(*jsonschema.Schema)
}
