package validate

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/yamledit"
)

// TestFixes follows every fix of every case, with both line endings. Each must leave YAML that parses and remove its
// finding, unless it leaves a value to fill in. testdata/fixes.golden shows the lines that it changes.
func TestFixes(t *testing.T) {
	var shown strings.Builder
	for _, c := range readCases(t) {
		windows := fstest.MapFS{}
		for name, file := range c.files {
			windows[name] = &fstest.MapFile{Data: bytes.ReplaceAll(file.Data, []byte("\n"), []byte("\r\n"))}
		}
		findings, others := checkTree(t, c.files), checkTree(t, windows)
		for i, f := range findings {
			for j, fix := range f.Fixes {
				name := fix.Edits[0].File
				before := string(c.files[name].Data)
				after := yamledit.Apply(before, fix.Edits)
				assert.Equal(t, strings.ReplaceAll(after, "\n", "\r\n"), yamledit.Apply(string(windows[name].Data), others[i].Fixes[j].Edits), c.name)
				fmt.Fprintf(&shown, "%s: %s: %s%s\n%s", c.name, f.Rule, fix.Title, map[bool]string{true: " (certain)"}[fix.Certain], changedLines(before, after))
				if f.Rule != load.RuleSyntax {
					assert.False(t, load.Parse(name, []byte(after)).Broken(), "%s: %s", c.name, after)
				}
				fixed := maps.Clone(c.files)
				fixed[name] = &fstest.MapFile{Data: []byte(after)}
				left := checkTree(t, fixed)
				assert.LessOrEqual(t, duplicateKeys(left), duplicateKeys(findings), "%s: %s", c.name, fix.Title)
				if !strings.HasPrefix(fix.Title, "Add") {
					assert.Less(t, countLike(left, f), countLike(findings, f), "%s: %s does not resolve: %s", c.name, fix.Title, f.Message)
				}
			}
		}
	}
	const golden = "testdata/fixes.golden"
	if os.Getenv("UPDATE") != "" {
		require.NoError(t, os.WriteFile(golden, []byte(shown.String()), 0o644))
	}
	want, err := os.ReadFile(golden)
	require.NoError(t, err)
	assert.Equal(t, string(want), shown.String())
}

// A component's fix comes from the wording of its hint. Unlike the golden file, this cannot be updated away.
func TestComponentsHintsBecomeFixes(t *testing.T) {
	cases := readCases(t)
	at := slices.IndexFunc(cases, func(c testCase) bool { return c.name == "fixes/the values that components suggest" })
	for _, f := range checkTree(t, cases[at].files) {
		assert.NotEmpty(t, f.Fixes, "the hint %q of %s must match replacementHint", f.Hint, f.Rule)
	}
}

func TestOnlyAWSTagsAreCertain(t *testing.T) {
	type imageArgs struct {
		Tags pulumi.StringArrayInput `pulumi:"tags,optional" doc:"The image tags to keep."`
	}
	definition := kit.Definition{Token: "acme:index:Images", Summary: "Ours.", Version: "1.0.0"}
	images := kit.NewComponent(definition, func(*kit.Builder, imageArgs, *teamOutputs) error { return nil })
	c := parseCase("", `resources:
  a: {type: acme:index:Images, properties: {Tags: [latest]}}
  b: {type: acme:index:Images, properties: {tags: latest}}
  c: {type: secopslog:index:SecureBucket, properties: {Tags: {a: b}}}
`)
	certain := map[string]bool{}
	for _, f := range checkWith(t, components.Catalog().With(images.Entry), c.files) {
		certain[f.Resource] = f.Fixes[0].Certain
	}
	assert.Equal(t, map[string]bool{"a": false, "b": false, "c": true}, certain)
}

func duplicateKeys(findings []finding.Finding) int {
	return len(slices.DeleteFunc(slices.Clone(findings), func(f finding.Finding) bool { return f.Rule != load.RuleDuplicateKey }))
}

func countLike(findings []finding.Finding, like finding.Finding) (count int) {
	for _, f := range findings {
		if f.File == like.File && f.Rule == like.Rule && f.Message == like.Message {
			count++
		}
	}
	return count
}

func changedLines(before, after string) (shown string) {
	removed, added := strings.Split(before, "\n"), strings.Split(after, "\n")
	for len(removed) > 0 && len(added) > 0 && removed[0] == added[0] {
		removed, added = removed[1:], added[1:]
	}
	for len(removed) > 0 && len(added) > 0 && removed[len(removed)-1] == added[len(added)-1] {
		removed, added = removed[:len(removed)-1], added[:len(added)-1]
	}
	for _, line := range removed {
		shown += "  -" + line + "\n"
	}
	for _, line := range added {
		shown += "  +" + line + "\n"
	}
	return shown
}
