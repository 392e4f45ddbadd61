package validate

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
				if left := checkTree(t, fixed); !strings.HasPrefix(fix.Title, "Add") {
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
