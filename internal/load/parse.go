package load

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/internal/finding"
)

// Limits on one file. They keep time and memory small whatever it holds.
const (
	MaxFileBytes = 4 << 20
	MaxDepth     = 100
	MaxEntries   = 250_000
)

// The rules that a file can break as YAML.
const (
	RuleSyntax         = "yaml-syntax"
	RuleAlias          = "yaml-alias"
	RuleDuplicateKey   = "duplicate-key"
	RuleSecondDocument = "second-document"
	RuleLimit          = "limit"
)

const splitHint = "split it into several blueprints"

// Read parses a file, reading no more of it than the size limit needs.
func Read(name string, r io.Reader) (*File, error) {
	saved, err := io.ReadAll(io.LimitReader(r, MaxFileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, err)
	}
	return Parse(name, saved), nil
}

// Parse decodes and parses a file as it was saved. Its mistakes are in Findings.
func Parse(name string, saved []byte) *File {
	f := &File{Name: name}
	if len(saved) > MaxFileBytes {
		f.refuse(nil, RuleLimit, splitHint, "the file is larger than %d MiB", MaxFileBytes>>20)
		return f
	}
	var err error
	if f.Text, err = Decode(saved); err != nil {
		f.refuse(nil, RuleSyntax, saveAsUTF8, "the file is not a text file")
		return f
	}
	if countEntries(f.Text) > MaxEntries {
		f.Text = nil
		f.refuse(nil, RuleLimit, splitHint, "the file has more than %d keys and list items", MaxEntries)
		return f
	}
	f.parse()
	return f
}

// countEntries bounds the number of nodes before any is allocated.
func countEntries(text []byte) int {
	count := 0
	for i, c := range text {
		switch c {
		case ',', '[', '{':
			count++
		case ':', '-', '?':
			if i+1 < len(text) && (text[i+1] <= ' ' || text[i+1] >= 0x80) {
				count++
			}
		}
	}
	return count
}

func (f *File) parse() {
	decoder := yaml.NewDecoder(bytes.NewReader(f.Text))
	var first yaml.Node
	for next := &first; ; next = new(yaml.Node) {
		err := decoder.Decode(next)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			f.Findings = f.syntaxFindings(err)
			return
		}
		if next != &first && !isEmpty(next.Content[0]) {
			f.Findings = append(f.Findings, errorAt(f.place(next.Line, next.Column, len("---")), RuleSecondDocument,
				"remove the --- and merge the two parts", "a second YAML document starts here, and Pulumi would ignore it"))
			break
		}
	}
	if first.Content != nil && !isEmpty(first.Content[0]) && f.inspect(first.Content[0], 1) {
		f.Root = first.Content[0]
	}
}

func isEmpty(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Tag == "!!null" }

func (f *File) refuse(node *yaml.Node, rule, hint, format string, args ...any) {
	f.Findings = finding.Append(f.Findings, f.Error(node, rule, hint, format, args...))
}

// inspect reports what Pulumi would reject or misread, and takes it out of the
// tree so that it causes no further findings. It fails past the depth limit.
func (f *File) inspect(node *yaml.Node, depth int) bool {
	switch {
	case depth > MaxDepth:
		f.refuse(node, RuleLimit, "flatten it", "the file is nested more than %d levels deep", MaxDepth)
		return false
	case node.Kind == yaml.AliasNode:
		f.refuse(node, RuleAlias, fmt.Sprintf("put the value under variables and write ${%s}", node.Value),
			"Pulumi YAML does not support the alias *%s", node.Value)
	case node.Style&yaml.TaggedStyle != 0 && node.Tag != "!!str":
		f.refuse(node, RuleSyntax, "remove the tag; for a reference write ${name}", "the YAML tag %s is not supported by Pulumi", node.Tag)
		markRefused(node)
	case node.Tag == "!!float":
		if number, _ := Scalar(node).(float64); math.IsInf(number, 0) || math.IsNaN(number) {
			f.refuse(node, RuleSyntax, fmt.Sprintf("write %q if you mean the string", node.Value), "%s is not a number that Pulumi can store", node.Value)
			f.offerQuotes(node)
			markRefused(node)
		}
	case node.Kind == yaml.MappingNode:
		f.inspectKeys(node)
	}
	for _, child := range node.Content {
		if !f.inspect(child, depth+1) {
			return false
		}
	}
	return true
}

// offerQuotes gives the last finding, which is at a plain scalar, its fix.
func (f *File) offerQuotes(node *yaml.Node) {
	if last, length := &f.Findings[len(f.Findings)-1], writtenLength(node); node.Style == 0 && node.Anchor == "" && length > 0 {
		last.Fixes = []finding.Fix{{Title: "Put it in quotes", Edits: []finding.Edit{last.Replace(0, 0, `"`), last.Replace(length, length, `"`)}}}
	}
}

func markRefused(node *yaml.Node) { node.Kind, node.Content = yaml.AliasNode, nil }

func (f *File) inspectKeys(mapping *yaml.Node) {
	seen := map[string]*yaml.Node{}
	kept := mapping.Content[:0]
	merges := false
	for key, value := range Pairs(mapping) {
		_, isString := Scalar(key).(string)
		switch first := seen[key.Value]; {
		case key.Tag == "!!merge":
			f.refuse(key, RuleAlias, "repeat the keys here, or put the whole value under variables and write ${name}",
				"Pulumi YAML does not support merging with <<")
			merges = true
		case key.Kind != yaml.ScalarNode:
			f.refuse(key, RuleSyntax, `quote the value if it starts with { or [, and write a reference as "${name}"`, "a key must be a string")
		case first != nil:
			duplicate := f.Error(key, RuleDuplicateKey, "remove or rename one of them", "the key %q is written twice", key.Value)
			duplicate.Related = []finding.Related{{Place: f.At(first), Note: "first written here"}}
			f.Findings = finding.Append(f.Findings, duplicate)
		default:
			if !isString {
				f.refuse(key, RuleSyntax, fmt.Sprintf("write %q", key.Value), "the key %s is not a string", strings.TrimSpace(key.Value))
				f.offerQuotes(key)
				key.Tag = "!!str"
			}
			seen[key.Value] = key
			kept = append(kept, key, value)
		}
	}
	mapping.Content = kept
	if merges {
		markRefused(mapping)
	}
}
