package lsp

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/require"
	"go.lsp.dev/protocol"
	"pgregory.net/rapid"

	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
)

func TestTheParserAndTheEditorPointAtTheSameText(t *testing.T) {
	editorBreak := regexp.MustCompile("\r\n|\r|\n")
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOf(rapid.SampledFrom([]string{"a", "é", "😀", "\n ", "\r\n ", "\r ", "\u0085 ", "\u2028 ", "\u2029 "})).Draw(t, "pieces")
		before := rapid.SampledFrom([]string{"", bom}).Draw(t, "start") + `["` + strings.Join(pieces, "") + `", `
		d := &document{text: before + "h😀re]\r\n"}
		file := load.Parse("f", []byte(d.text))
		place := file.At(file.Root.Content[1])

		lines := editorBreak.Split(before, -1)
		start := protocol.Position{Line: uint32(len(lines) - 1), Character: uint32(len(utf16.Encode([]rune(lines[len(lines)-1]))))}
		require.Equal(t, protocol.Range{Start: start, End: protocol.Position{Line: start.Line, Character: start.Character + 5}}, d.rangeOf(place))
		require.Equal(t, len(before), d.offset(start))
		require.Equal(t, finding.Position{Line: place.Line, Column: place.Column}, d.yamlPosition(len(before)))
		require.Equal(t, "\r\n", d.text[d.offset(protocol.Position{Line: start.Line, Character: 1 << 31}):])
	})
}

func TestBuffersAreLaidOverTheDisk(t *testing.T) {
	e := newEditor(t, "-- a/Pulumi.yaml --\nname: saved\nruntime: yaml\n")
	e.set("a/Pulumi.yaml", "name: 😀typed\nruntime: yaml\n")
	e.change("a/Pulumi.yaml", &protocol.TextDocumentContentChangePartial{
		Range: protocol.Range{Start: protocol.Position{Character: 6}, End: protocol.Position{Character: 8}}, Text: "re",
	})
	e.set("a/Pulumi.new.yaml", "config: {}\n")
	e.settle()
	b, err := e.server.view().load(e.root + "/a")
	require.NoError(t, err)
	require.Equal(t, "retyped", b.Name())
	require.Equal(t, []string{"new"}, b.StackNames())
}
