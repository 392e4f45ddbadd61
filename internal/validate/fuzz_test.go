package validate

import (
	"flag"
	"io"
	"maps"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/pulumi/pulumi/sdk/v3/go/common/encoding"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"
	"pgregory.net/rapid"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/yamledit"
)

// TestMain fixes the seed; -rapid.seed=0 draws a new one.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

const devFile = "Pulumi.dev.yaml"

// survive requires well-formed findings, and that Pulumi's own loader reads whatever has none.
func survive(t require.TestingT, files fstest.MapFS) {
	findings := checkTree(t, files)
	for _, f := range findings {
		assertWellFormed(t, components.Catalog(), f)
		require.NotContains(t, f.Message, "does not match the JSON Schema", "either the schema is too strict, or a check lacks words for this")
		for i, fix := range f.Fixes {
			name := fix.Edits[0].File
			was := load.Parse(name, files[name].Data)
			edited := load.Parse(name, []byte(yamledit.Apply(string(was.Text), fix.Edits)))
			require.True(t, was.Broken() || !edited.Broken(), "%s breaks the file:\n%s", fix.Title, edited.Text)
			if fix.Certain {
				require.True(t, i == 0 && len(fix.Edits) == 1 && len(edited.Findings) <= len(was.Findings), "%s is not certain:\n%s", fix.Title, edited.Text)
			}
		}
	}
	assertSchemasAgree(t, files)
	require.NoError(t, report.Write(io.Discard, report.Text, report.Report{Findings: findings}))
	b, err := load.Tree{FS: files}.Load(".")
	if err != nil || b.Foreign() || finding.HasErrors(findings) {
		return
	}
	project, err := workspace.LoadProjectBytes(b.Project.Text, load.ProjectFile, encoding.YAML)
	require.NoError(t, err)
	for _, stack := range b.Stacks {
		_, err := workspace.LoadProjectStackBytes(nil, project, stack.Text, stack.File.Name, encoding.YAML)
		require.NoError(t, err)
	}
}

func FuzzValidate(f *testing.F) {
	for _, c := range readCases(f) {
		data := func(name string) []byte {
			if file := c.files[name]; file != nil {
				return file.Data
			}
			return nil
		}
		f.Add(data(load.ProjectFile), data(devFile), data(repoconfig.FileName))
	}
	f.Fuzz(func(t *testing.T, project, stack, rules []byte) {
		survive(t, fstest.MapFS{load.ProjectFile: {Data: project}, devFile: {Data: stack}, repoconfig.FileName: {Data: rules}})
	})
}

// Byte fuzzing seldom gets past the parser, so this grafts nodes of the cases onto one another.
func TestGraftedBlueprintsSurvive(t *testing.T) {
	cases := readCases(t)
	var scions []*yaml.Node
	for _, c := range cases {
		for _, name := range c.fileNames() {
			scions = append(scions, nodesOf(c.files[name].Data)...)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		for _, c := range cases {
			name := rapid.SampledFrom(c.fileNames()).Draw(t, "file")
			nodes := nodesOf(c.files[name].Data)
			if len(nodes) < 2 {
				continue
			}
			local := nodesOf(c.files[name].Data)
			for range rapid.IntRange(1, 3).Draw(t, "grafts") {
				from := [][]*yaml.Node{scions, local}[rapid.IntRange(0, 1).Draw(t, "from")]
				*nodes[spread(t, len(nodes)-1)+1] = *from[spread(t, len(from))]
			}
			grafted, err := yaml.Marshal(nodes[0])
			if err != nil {
				continue
			}
			files := maps.Clone(c.files)
			files[name] = &fstest.MapFile{Data: grafted}
			survive(withText{t, grafted}, files)
		}
	})
}

// spread draws an index evenly; rapid's own ranges favour small numbers.
func spread(t *rapid.T, length int) int {
	return int(rapid.Uint64().Draw(t, "index") * 0x9e3779b97f4a7c15 >> 33 % uint64(length))
}

type withText struct {
	require.TestingT
	text []byte
}

func (w withText) Errorf(format string, args ...any) {
	w.TestingT.Errorf(format+"\nin:\n%s", append(args, w.text)...)
}

func (c testCase) fileNames() []string { return slices.Sorted(maps.Keys(c.files)) }

func nodesOf(text []byte) []*yaml.Node {
	var document yaml.Node
	if yaml.Unmarshal(text, &document) != nil {
		return nil
	}
	nodes := slices.Clone(document.Content)
	for i := 0; i < len(nodes); i++ {
		nodes = append(nodes, nodes[i].Content...)
	}
	return nodes
}
