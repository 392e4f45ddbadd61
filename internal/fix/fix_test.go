package fix

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/validate"
	"github.com/secopslog/blueprint/internal/workspace"
	"github.com/secopslog/blueprint/internal/yamledit"
)

func fixFolder(t *testing.T, dir string) Result {
	selection, err := workspace.Select([]string{dir}, nil, "")
	require.NoError(t, err)
	result, err := Certain(validate.Run{Catalog: components.Catalog(), Selection: selection})
	require.NoError(t, err)
	return result
}

// A slip is a mistake in one scalar of a blueprint that is right.
type slip struct {
	finding.Edit
	// decides says that the scalar decides what a resource is, holds or allows.
	decides bool
}

var (
	deciding = regexp.MustCompile(`^(name|backend.*|variables\..*|config\.[^.]+(\.(default|value|secret).*)?|` +
		`resources\.[^.]+(\.name|\.properties\..*|\.options\.(parent|provider|aliases|retainOnDelete|version).*)?)$`)
	harmless = regexp.MustCompile(`^resources\.[^.]+\.properties\.tags|fn::\w+$`)
	// A reference may rightly follow these keys into their new spelling.
	followed = regexp.MustCompile(`^(variables\..*|config\.[^.]+)$`)
	word     = regexp.MustCompile(`[a-z]\w*`)
)

// slipsOf gives each plain scalar a word in capitals, or quotes if it is no string.
func slipsOf(random *rand.Rand, root, node *yaml.Node) (slips []slip) {
	for _, child := range node.Content {
		slips = append(slips, slipsOf(random, root, child)...)
	}
	if node.Kind != yaml.ScalarNode || node.Style != 0 || node.Value == "" {
		return slips
	}
	wrong := strconv.Quote(node.Value)
	if words := word.FindAllStringIndex(node.Value, -1); node.Tag == "!!str" && words == nil {
		return slips
	} else if node.Tag == "!!str" {
		at := words[random.IntN(len(words))]
		wrong = node.Value[:at[0]] + strings.ToUpper(node.Value[at[0]:at[1]]) + node.Value[at[1]:]
	}
	path, _ := yamledit.PathTo(root, node)
	if path.Follow(root) != node && followed.MatchString(path.String()) {
		return slips
	}
	edit := finding.Place{Line: node.Line, Column: node.Column}.Replace(0, len([]rune(node.Value)), wrong)
	return append(slips, slip{edit, deciding.MatchString(path.String()) && !harmless.MatchString(path.String())})
}

// Slips in the example blueprints are either undone or left alone, byte for byte. So a fix adds no mistake, and
// none that decides anything is undone: the blueprint that is right may not be the one that is deployed.
func TestFixesOnlyUndoSlipsThatDecideNothing(t *testing.T) {
	examples, err := filepath.Glob("../../blueprints/*/Pulumi.yaml")
	require.NoError(t, err)
	encodings := []encoding.Encoding{encoding.Nop, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)}
	fixed := 0
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 0))
		example, dir := examples[random.IntN(len(examples))], t.TempDir()
		require.NoError(t, os.CopyFS(dir, os.DirFS(filepath.Dir(example))))
		saved, err := os.ReadFile(example)
		require.NoError(t, err)
		right := strings.ReplaceAll("# 🙂\n"+string(saved), "\n", []string{"\n", "\r\n"}[random.IntN(2)])
		root := load.Parse("", []byte(right)).Root
		slips := slipsOf(random, root, root)
		random.Shuffle(len(slips), func(i, j int) { slips[i], slips[j] = slips[j], slips[i] })
		slips = slips[:4]
		charset := encodings[random.IntN(len(encodings))]
		// with gives the file that has the slips whose bits are set.
		with := func(bits int) []byte {
			var edits []finding.Edit
			for i, s := range slips {
				if bits>>i&1 == 1 {
					edits = append(edits, s.Edit)
				}
			}
			text, err := charset.NewEncoder().Bytes([]byte(yamledit.Apply(right, edits)))
			require.NoError(t, err)
			return text
		}
		const all = 1<<4 - 1
		path, about := filepath.Join(dir, load.ProjectFile), fmt.Sprintf("seed %d: %s with %+v", seed, example, slips)
		require.NoError(t, os.WriteFile(path, with(all), 0o644))

		result := fixFolder(t, dir)
		require.NoError(t, result.Save())
		fixed += len(result.Fixed)
		got, err := os.ReadFile(path)
		require.NoError(t, err)
		left := all
		for left >= 0 && !slices.Equal(got, with(left)) {
			left--
		}
		require.GreaterOrEqual(t, left, 0, "something else was changed; %s", about)
		for i, s := range slips {
			assert.False(t, s.decides && left>>i&1 == 0, "slip %d was undone; %s", i, about)
		}
		again := fixFolder(t, dir)
		assert.Empty(t, again.Files, about)
		assert.Equal(t, result.Left.Findings, again.Left.Findings, about)
	}
	assert.Greater(t, fixed, 100)
}

func TestSaveWritesNothingIfAFileChanged(t *testing.T) {
	const text = "name: app\nruntime: yaml\nDescription: a\n"
	dir := t.TempDir()
	first, second := filepath.Join(dir, load.ProjectFile), filepath.Join(dir, "b", load.ProjectFile)
	require.NoError(t, os.Mkdir(filepath.Dir(second), 0o755))
	require.NoError(t, os.WriteFile(first, []byte(text), 0o644))
	require.NoError(t, os.WriteFile(second, []byte(text), 0o644))
	result := fixFolder(t, dir)
	require.Len(t, result.Files, 2)

	require.NoError(t, os.WriteFile(second, []byte(text+"# new\n"), 0o644))
	require.ErrorContains(t, result.Save(), "edited meanwhile")
	saved, err := os.ReadFile(first)
	require.NoError(t, err)
	assert.Equal(t, text, string(saved))
}
