package validate

import (
	"bytes"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/repoconfig"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	crlf := func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n")) }
	utf16 := func(order unicode.Endianness) func([]byte) []byte {
		return func(text []byte) []byte {
			saved, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().Bytes(crlf(text))
			require.NoError(t, err)
			return saved
		}
	}
	for name, save := range map[string]func([]byte) []byte{
		"BOM":             func(text []byte) []byte { return append([]byte("\ufeff"), text...) },
		"CRLF":            crlf,
		"UTF-16LE":        utf16(unicode.LittleEndian),
		"UTF-16BE":        utf16(unicode.BigEndian),
		"no last newline": func(text []byte) []byte { return bytes.TrimSuffix(text, []byte("\n")) },
	} {
		t.Run(name, func(t *testing.T) {
			for _, c := range readCases(t) {
				saved := fstest.MapFS{}
				for path, file := range c.files {
					saved[path] = &fstest.MapFile{Data: save(file.Data)}
				}
				assert.Equal(t, withoutFixes(checkTree(t, c.files)), withoutFixes(checkTree(t, saved)), c.name)
			}
		})
	}
}

// withoutFixes leaves out what follows the file's line endings.
func withoutFixes(findings []finding.Finding) []finding.Finding {
	for i := range findings {
		findings[i].Fixes = nil
	}
	return findings
}

func TestColumnsCountCharacters(t *testing.T) {
	findings := checkText(t, header+`outputs: {é日本🙂: "${nope}"}`)
	require.Len(t, findings, 1)
	assert.Equal(t, []int{3, 17, 26}, []int{findings[0].Line, findings[0].Column, findings[0].EndColumn})
}

func TestALegacyEncodingIsNamed(t *testing.T) {
	findings := checkText(t, header+"description: caf\xe9\n")
	require.Len(t, findings, 1)
	assert.Equal(t, []int{3, 17}, []int{findings[0].Line, findings[0].Column})
	assert.Contains(t, findings[0].Hint, "UTF-8")
}

func TestStackGivesTheRegionOrWhoLacksOne(t *testing.T) {
	b, err := load.Tree{FS: parseCase("", `resources:
  ohio: {type: pulumi:providers:aws, properties: {region: us-east-2}}
  loose: {type: pulumi:providers:aws}
  a: {`+bucket+`}
  b: {`+bucket+`, options: {provider: "${ohio}"}}
  c: {`+bucket+`, options: {provider: "${loose}"}}
-- Pulumi.prod.yaml --
config: {aws:region: eu-west-1}
`).files}.Load(".")
	require.NoError(t, err)

	prod, dev := Stack(components.Catalog(), b, "prod", repoconfig.Settings{}), Stack(components.Catalog(), b, "dev", repoconfig.Settings{})
	assert.Equal(t, "eu-west-1", prod.Region)
	assert.Equal(t, []string{"c"}, prod.NeedsRegion)
	assert.Empty(t, dev.Region)
	assert.Equal(t, []string{"a", "c"}, dev.NeedsRegion)
}
