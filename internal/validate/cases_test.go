package validate

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/internal/workspace"
)

// A testCase is one "=== name" section of testdata/*.txt: a txtar archive whose
// leading text is Pulumi.yaml without its name and runtime. A line ending in
// "#! RULE WORDS" must get a finding of that rule whose text holds the words,
// and there must be no other finding. "hunter2" must never be shown.
type testCase struct {
	name  string
	files fstest.MapFS
	wants []want
}

type want struct {
	file        string
	line        int
	rule, words string
}

const header = "name: app\nruntime: yaml\n"

func readCases(t testing.TB) []testCase {
	names, err := filepath.Glob("testdata/*.txt")
	require.NoError(t, err)
	var cases []testCase
	for _, name := range names {
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		for _, section := range strings.Split("\n"+string(text), "\n=== ")[1:] {
			title, body, _ := strings.Cut(section, "\n")
			cases = append(cases, parseCase(strings.TrimSuffix(filepath.Base(name), ".txt")+"/"+title, body))
		}
	}
	return cases
}

func parseCase(name, body string) testCase {
	c := testCase{name: name, files: fstest.MapFS{}}
	archive := txtar.Parse([]byte(body))
	if len(archive.Comment) > 0 {
		archive.Files = append(archive.Files, txtar.File{Name: load.ProjectFile, Data: append([]byte(header), archive.Comment...)})
	}
	for _, file := range archive.Files {
		lines := strings.Split(string(file.Data), "\n")
		for i, line := range lines {
			parts := strings.Split(line, " #! ")
			lines[i] = parts[0]
			for _, marker := range parts[1:] {
				rule, words, _ := strings.Cut(marker, " ")
				c.wants = append(c.wants, want{file.Name, i + 1, rule, words})
			}
		}
		c.files[file.Name] = &fstest.MapFile{Data: []byte(strings.Join(lines, "\n"))}
	}
	return c
}

func checkTree(t require.TestingT, files fstest.MapFS) []finding.Finding {
	return checkWith(t, components.Catalog(), files)
}

func checkWith(t require.TestingT, catalog *kit.Catalog, files fstest.MapFS) []finding.Finding {
	tree := load.Tree{FS: files}
	dirs, err := workspace.Find(tree)
	require.NoError(t, err)
	run := Run{Catalog: catalog, Selection: workspace.Selection{Whole: true}}
	if file := files[repoconfig.FileName]; file != nil {
		run.Settings = repoconfig.Parse(load.Parse(repoconfig.FileName, file.Data))
	}
	for _, dir := range dirs {
		run.Blueprints = append(run.Blueprints, func() (*load.Blueprint, error) { return tree.Load(dir) })
	}
	summary, err := run.Check()
	require.NoError(t, err)
	return summary.Findings
}

func checkText(t testing.TB, text string) []finding.Finding {
	return checkTree(t, fstest.MapFS{load.ProjectFile: {Data: []byte(text)}})
}

func words(f finding.Finding) string {
	text := fmt.Sprintf("%s: %s; %s; in %s.%s %v", f.Severity, f.Message, f.Hint, f.Resource, f.Input, f.Stacks)
	for _, related := range f.Related {
		text += fmt.Sprintf("; see %s:%d %s", related.File, related.Line, related.Note)
	}
	return text
}

func TestCases(t *testing.T) {
	for _, c := range readCases(t) {
		t.Run(c.name, func(t *testing.T) { c.assertFindings(t, components.Catalog()) })
	}
}

func (c testCase) assertFindings(t *testing.T, catalog *kit.Catalog) {
	wants := slices.Clone(c.wants)
	for _, f := range checkWith(t, catalog, c.files) {
		assertWellFormed(t, catalog, f)
		assert.NotContains(t, fmt.Sprintf("%+v", f), "hunter2")
		i := slices.IndexFunc(wants, func(w want) bool {
			return w.file == f.File && w.line == f.Line && w.rule == f.Rule && strings.Contains(words(f), w.words)
		})
		if assert.GreaterOrEqual(t, i, 0, "unexpected %s at %s:%d: %s", f.Rule, f.File, f.Line, words(f)) {
			wants = slices.Delete(wants, i, i+1)
		}
	}
	assert.Empty(t, wants, "findings that did not come")
}

func assertWellFormed(t assert.TestingT, catalog *kit.Catalog, f finding.Finding) {
	assert.Contains(t, ruleNames(Rules(catalog)), f.Rule)
	assert.True(t, f.File != "" && f.Line > 0 && f.Column > 0 && f.Message != "" && f.Hint != "", "incomplete finding %+v", f)
	assert.NotEqual(t, typeCheckerCrashed, f.Message)
	assert.NotRegexp(t, `%!\w\(|oneOf|anyOf|additionalProperties|float64|interface ?\{|\*\w+\.[A-Z]`, f.Message+f.Hint)
}

func TestEveryRuleHasACase(t *testing.T) {
	covered := map[string]bool{load.RuleLimit: true} // in TestLimits
	for _, c := range readCases(t) {
		for _, w := range c.wants {
			covered[w.rule] = true
		}
	}
	for _, name := range ruleNames(slices.Concat(ownRules, repoconfig.SharedRules())) {
		assert.True(t, covered[name], "no case has the rule %s", name)
	}
	names := ruleNames(Rules(components.Catalog()))
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(names))), len(names), "two rules share a name")
}
