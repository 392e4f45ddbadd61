package display_test

import (
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/stretchr/testify/assert"

	"github.com/secopslog/blueprint/internal/display"
	"github.com/secopslog/blueprint/internal/resource"
)

func object(key string, value property.Value) property.Map {
	return property.NewMap(map[string]property.Value{key: value})
}

func TestADiffNeverShowsASecretFromEitherSide(t *testing.T) {
	text := property.New("marker")
	tags := property.New(object("owner", text))
	for name, sides := range map[string][2]property.Value{
		"became a secret":          {text, property.New("other").WithSecret(true)},
		"stopped being one":        {property.New("other").WithSecret(true), text},
		"its object became one":    {tags, tags.WithSecret(true)},
		"inside a list":            {{}, property.New([]property.Value{text.WithSecret(true)})},
		"a key of a secret object": {{}, property.New(object("marker", property.New(1.0))).WithSecret(true)},
	} {
		var out strings.Builder
		display.New(&out).Difference("", object("value", sides[0]), object("value", sides[1]))
		assert.NotContains(t, out.String(), "marker", name)
		assert.Contains(t, out.String(), "[secret]", name)
	}
}

func TestOtherPeoplesTextCannotCommandATerminalOrARunner(t *testing.T) {
	const hostile = "::error::x\x1b[2J\n::stop-commands::y"
	var out strings.Builder
	printer := display.New(&out)
	values := object(hostile, property.New(hostile))
	created := resource.Change{URN: "u", Name: hostile, Op: resource.Create, New: &resource.Resource{Inputs: values}}
	renamed := resource.Change{URN: "v", Name: hostile, Op: resource.Same, Old: &resource.Resource{URN: "w", Name: "old"}}

	printer.Tree([]resource.Change{created, renamed}, true)
	printer.Outputs("", values, false)
	printer.Diagnostics([]resource.Diagnostic{{Message: hostile}})

	assert.NotContains(t, out.String(), "\x1b")
	assert.NotRegexp(t, `(?m)^\s*::`, out.String())
}
