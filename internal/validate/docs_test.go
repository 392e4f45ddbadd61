package validate

import (
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/internal/schema"
)

func TestTheManualListsEveryFunctionAndOption(t *testing.T) {
	manual, err := os.ReadFile("../../docs/writing.md")
	require.NoError(t, err)
	allowed := slices.Clone(schema.Functions())
	for _, option := range schema.Options() {
		allowed = append(allowed, option.Name)
	}
	for _, name := range allowed {
		assert.Contains(t, string(manual), "`"+name+"`")
	}
}

func TestTheManualsSettingsAreValid(t *testing.T) {
	manual, err := os.ReadFile("../../docs/validate.md")
	require.NoError(t, err)
	example := regexp.MustCompile("(?s)requiredVersion: .*?\n(?:```)").Find(manual)
	parsed := repoconfig.Parse(load.Parse(repoconfig.FileName, example[:len(example)-len("```")]))
	assert.Empty(t, parsed.Findings)
	assert.Len(t, parsed.Waivers, 1)
}
