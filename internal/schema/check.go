package schema

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/quickfix"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/yamledit"
)

// The rules that a file breaks by departing from its schema.
const (
	RuleUnknownKey = "unknown-key"
	RuleMissingKey = "missing-key"
	RuleWrongType  = "wrong-type"
	RuleBadValue   = "bad-value"
)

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

// Check validates a file, and words each failure for its author.
//
// Mistakes in a resource's type, inputs and options, the runtime and a provider's settings are returned apart,
// as mismatches. Validation meets those again in the evaluated values, where it can say more about them.
func (d Document) Check(file *load.File, explain Explainer) (findings, mismatches []finding.Finding) {
	c := checker{Document: d, file: file, explain: explain}
	c.walk(nil, file.Root, d.root, make([]string, 0, 8))
	return c.findings, c.mismatches
}

type checker struct {
	Document
	file                 *load.File
	explain              Explainer
	findings, mismatches []finding.Finding
	// inType says that the schema in use holds because of a resource's type.
	inType bool
	editor quickfix.Editor
}

// walk checks a node, which stands under key unless it is an item. Keys lead to it.
func (c *checker) walk(key, node *yaml.Node, s *Schema, keys []string) {
	if s == nil || node == nil || load.Refused(node) {
		return
	}
	before := len(c.findings)
	if keywords := c.failures(node, s); keywords != nil {
		c.word(key, node, s, keywords, keys)
	}
	for key, value := range load.Pairs(node) {
		c.walk(key, value, s.child(key.Value), append(keys, key.Value))
	}
	for _, item := range load.Items(node) {
		c.walk(nil, item, s.Items, keys)
	}
	if s.byType != nil && len(c.findings) == before {
		if then := s.byType[load.Text(load.Get(node, "type"))]; then != nil {
			c.inType = true
			c.walk(key, node, then(), keys)
			c.inType = false
		}
	}
}

func (c *checker) word(key, node *yaml.Node, s *Schema, keywords, keys []string) {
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
	case c.inType || slices.Equal(keywords, []string{"anyOf"}):
		c.mismatches = finding.Append(c.mismatches, c.file.Error(cmp.Or(key, node), RuleBadValue,
			"run blueprint explain to see what is allowed", "%s does not match the JSON Schema", subject))
	case slices.Contains(keywords, "type"):
		c.add(at, RuleWrongType, cmp.Or(s.advice, Retype(node, s.Type[0])), "%s must be %s, not %s", subject, Noun(s.Type[0]), Describe(node))
		quickfix.Retype(c.last(), node, s.Type[0])
	case slices.Contains(keywords, "enum"):
		c.add(at, RuleBadValue, cmp.Or(s.advice, kit.Suggest(node.Value, s.Enum)), "%s cannot be %s", subject, Describe(node))
		quickfix.Respell(c.last(), node.Value, kit.Nearest(report.Clip(node.Value), s.Enum), s.Enum)
	case slices.Contains(keywords, "pattern"):
		c.add(at, RuleBadValue, s.PatternHint, "%s cannot be %s", subject, Describe(node))
	default:
		c.wordKeys(key, node, s, subject, keys)
	}
}

func (c *checker) wordKeys(parent, node *yaml.Node, s *Schema, subject string, keys []string) {
	known := slices.Sorted(maps.Keys(s.Properties))
	misspelt := map[string]bool{}
	for key, value := range load.Pairs(node) {
		if s.child(key.Value) != nil {
			continue
		}
		if len(c.findings) > finding.Most {
			return
		}
		unknown := c.file.Error(key, RuleUnknownKey, kit.Suggest(key.Value, known), "unknown key %s in %s", kit.Quote(key.Value), subject)
		nearest := kit.Nearest(report.Clip(key.Value), known)
		misspelt[nearest] = true
		if c.explain != nil {
			c.explain(UnknownKey{&unknown, keys, key, value, nearest})
		}
		if unknown.Rule == RuleUnknownKey {
			quickfix.Respell(&unknown, key.Value, nearest, known)
		}
		if unknown.Fixes == nil && nearest == "" {
			c.editor.Remove(&unknown, "Remove it", c.file, key)
		}
		c.findings = finding.Append(c.findings, unknown)
	}
	if parent == nil {
		parent = node
	}
	for _, name := range s.Required {
		if load.Get(node, name) == nil && !misspelt[name] {
			hint := fmt.Sprintf("add %s (%s)", name, strings.TrimSuffix(s.Properties[name].Description, "."))
			c.add(parent, RuleMissingKey, hint, "%s has no %s", subject, name)
			var value *yaml.Node
			if len(keys) == 0 && name == "runtime" {
				value = yamledit.Text("yaml")
			}
			c.editor.Add(c.last(), "Add "+name, c.file, node, value, yamledit.Path{name})
		}
	}
}

func (c *checker) last() *finding.Finding { return &c.findings[len(c.findings)-1] }

func (c *checker) add(node *yaml.Node, rule, hint, format string, args ...any) {
	c.findings = finding.Append(c.findings, c.file.Error(node, rule, hint, format, args...))
}
