package schema

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v5"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/report"
)

// The rules that a file's outline can break.
const (
	RuleUnknownKey = "unknown-key"
	RuleMissingKey = "missing-key"
	RuleWrongType  = "wrong-type"
	RuleBadValue   = "bad-value"
)

// Outline is the JSON Schema of a file down to where its values start. Values
// can be expressions, so they are checked once they are evaluated.
type Outline func() (*Schema, *jsonschema.Schema)

// The outlines of Pulumi.yaml, Pulumi.<stack>.yaml and .blueprint.yaml.
var (
	Blueprint = newOutline(blueprintOutline)
	Stack     = newOutline(stackOutline)
	Settings  = newOutline(settingsOutline)
)

func newOutline(describe func() *Schema) Outline {
	return sync.OnceValues(func() (*Schema, *jsonschema.Schema) {
		schema := describe()
		return schema, jsonschema.MustCompileString("outline:", string(schema.marshal()))
	})
}

// UnknownKey is a key that the schema does not allow.
type UnknownKey struct {
	*finding.Finding
	// Path holds the keys that lead to it.
	Path       []string
	Key, Value *yaml.Node
	// Suggestion is the allowed key that it probably misspells, if any.
	Suggestion string
}

// Explainer may reword the finding for an unknown key.
type Explainer func(UnknownKey)

// Check validates a file and words each failure for its author.
func (o Outline) Check(file *load.File, explain Explainer) []finding.Finding {
	if file.Root == nil {
		return nil
	}
	schema, compiled := o()
	var failure *jsonschema.ValidationError
	if !errors.As(compiled.Validate(instance(file.Root, schema)), &failure) {
		return nil
	}
	w := wording{file: file, explain: explain, failed: map[string][]string{}}
	w.collect(failure)
	w.walk(nil, file.Root, schema, "", nil)
	return w.findings
}

// instance converts as much of a node to JSON as the schema speaks of.
func instance(node *yaml.Node, schema *Schema) any {
	switch {
	case schema == nil:
		return nil
	case node.Kind == yaml.MappingNode:
		object := map[string]any{}
		if schema.Others != nil {
			for key, value := range load.Pairs(node) {
				object[key.Value] = instance(value, schema.child(key.Value))
			}
		}
		return object
	case node.Kind == yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = instance(item, schema.Items)
		}
		return items
	}
	return load.Scalar(node)
}

type wording struct {
	file     *load.File
	explain  Explainer
	failed   map[string][]string // JSON pointer -> keywords that failed there
	findings []finding.Finding
}

func (w *wording) collect(failure *jsonschema.ValidationError) {
	if len(failure.Causes) == 0 {
		w.failed[failure.InstanceLocation] = append(w.failed[failure.InstanceLocation], path.Base(failure.KeywordLocation))
	}
	for _, cause := range failure.Causes {
		w.collect(cause)
	}
}

func (w *wording) walk(key, node *yaml.Node, schema *Schema, pointer string, keys []string) {
	if schema == nil || load.Refused(node) {
		return
	}
	if keywords := w.failed[pointer]; keywords != nil {
		w.word(key, node, schema, keywords, keys)
	}
	for key, value := range load.Pairs(node) {
		token := url.PathEscape(strings.ReplaceAll(strings.ReplaceAll(key.Value, "~", "~0"), "/", "~1"))
		w.walk(key, value, schema.child(key.Value), pointer+"/"+token, append(keys, key.Value))
	}
	for i, item := range load.Items(node) {
		w.walk(nil, item, schema.Items, pointer+"/"+strconv.Itoa(i), keys)
	}
}

func (w *wording) word(key, node *yaml.Node, schema *Schema, keywords, keys []string) {
	subject := report.Clip(strings.Join(keys, "."))
	switch {
	case len(keys) == 0:
		subject = "the file"
	case key == nil:
		subject = "an item of " + subject
	}
	at := node
	if key != nil && node.Kind == yaml.ScalarNode && node.Value == "" && node.Style == 0 {
		at = key // an empty value has no text to point at
	}
	switch {
	case slices.Contains(keywords, "type"):
		w.add(at, RuleWrongType, cmp.Or(schema.advice, Retype(node, schema.Type[0])), "%s must be %s, not %s", subject, Noun(schema.Type[0]), Describe(node))
	case slices.Contains(keywords, "enum"):
		w.add(at, RuleBadValue, cmp.Or(schema.advice, Suggest(node.Value, schema.Enum)), "%s cannot be %s", subject, Describe(node))
	case slices.Contains(keywords, "pattern"):
		w.add(at, RuleBadValue, schema.PatternHint, "%s cannot be %s", subject, Describe(node))
	default:
		w.wordKeys(key, node, schema, subject, keys)
	}
}

func (w *wording) wordKeys(parent, node *yaml.Node, schema *Schema, subject string, keys []string) {
	known := slices.Sorted(maps.Keys(schema.Properties))
	misspelt := map[string]bool{}
	for key, value := range load.Pairs(node) {
		if schema.child(key.Value) != nil {
			continue
		}
		if len(w.findings) > finding.Most {
			return
		}
		unknown := w.file.Error(key, RuleUnknownKey, Suggest(key.Value, known), "unknown key %s in %s", kit.Quote(key.Value), subject)
		nearest := kit.Nearest(report.Clip(key.Value), known)
		misspelt[nearest] = true
		if w.explain != nil {
			w.explain(UnknownKey{&unknown, keys, key, value, nearest})
		}
		w.findings = finding.Append(w.findings, unknown)
	}
	if parent == nil {
		parent = node
	}
	for _, name := range schema.Required {
		if load.Get(node, name) == nil && !misspelt[name] {
			hint := fmt.Sprintf("add %s (%s)", name, strings.TrimSuffix(schema.Properties[name].Description, "."))
			w.add(parent, RuleMissingKey, hint, "%s has no %s", subject, name)
		}
	}
}

func (w *wording) add(node *yaml.Node, rule, hint, format string, args ...any) {
	w.findings = finding.Append(w.findings, w.file.Error(node, rule, hint, format, args...))
}
