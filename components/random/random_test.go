package random

import (
	"bytes"
	"strings"
	"testing"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components/kit"
)

const urn = "urn:pulumi:dev::shop::" + token + "::password"

type values = map[string]property.Value

// checked returns the inputs of a Random of 32 characters as the engine records them.
func checked(t *testing.T, given values) property.Map {
	t.Helper()
	inputs := property.NewMap(given)
	if inputs.Get("length").IsNull() {
		inputs = inputs.Set("length", property.New(32.0))
	}
	require.Empty(t, Entry.Check(kit.Target{}, inputs))
	response, err := Entry.Resource.Check(t.Context(), p.CheckRequest{Urn: urn, Inputs: inputs})
	require.NoError(t, err)
	require.Empty(t, response.Failures)
	return response.Inputs
}

func create(t *testing.T, inputs property.Map, preview bool) (id string, result property.Value) {
	t.Helper()
	response, err := Entry.Resource.Create(t.Context(), p.CreateRequest{Urn: urn, Properties: inputs, DryRun: preview})
	require.NoError(t, err)
	return response.ID, response.Properties.Get("result")
}

func TestAlphabets(t *testing.T) {
	patterns := map[string]string{"alphanumeric": `^[0-9a-zA-Z]+$`, "lowercase": `^[0-9a-z]+$`, "hex": `^[0-9a-f]+$`}
	for _, alphabet := range Entry.Inputs().Field("alphabet").Enum {
		_, result := create(t, checked(t, values{"alphabet": property.New(alphabet), "length": property.New(4096.0)}), false)
		assert.Len(t, result.AsString(), 4096)
		require.Contains(t, patterns, alphabet)
		assert.Regexp(t, patterns[alphabet], result.AsString())
	}
}

func TestEveryCharacterIsEquallyLikely(t *testing.T) {
	everyByte := make([]byte, 256)
	for i := range everyByte {
		everyByte[i] = byte(i)
	}
	for name, alphabet := range alphabets {
		source, drawn := bytes.NewReader(everyByte), ""
		for source.Len() > 0 {
			character, _ := draw(source, alphabet, 1)
			drawn += character
		}
		for _, character := range alphabet {
			assert.Equal(t, len(drawn), strings.Count(drawn, string(character))*len(alphabet), "%c in %s", character, name)
		}
	}
}

func TestResultIsSecretUnlessAskedOtherwise(t *testing.T) {
	for secret, given := range map[bool]values{true: {}, false: {"secret": property.New(false)}} {
		inputs := checked(t, given)
		_, previewed := create(t, inputs, true)
		id, result := create(t, inputs, false)
		_, other := create(t, inputs, false)

		assert.True(t, previewed.IsComputed())
		assert.Equal(t, secret, result.Secret())
		assert.Equal(t, secret, Entry.Foresee(kit.Target{}, property.NewMap(given))["result"].Secret())
		assert.Equal(t, secret, Entry.Type(token).HoldsWhen(inputs))
		assert.NotEqual(t, result.AsString(), other.AsString())
		assert.NotContains(t, id, result.AsString())
	}
}

func TestOnlyAChangedInputDrawsAgain(t *testing.T) {
	keeper := func(v property.Value) values { return values{"keepers": property.New(values{"epoch": v})} }
	one := property.New("1")
	for name, test := range map[string]struct {
		old, next values
		replaces  string
	}{
		"defaults spelt out": {next: values{"alphabet": property.New("alphanumeric"), "secret": property.New(true)}},
		"no keepers":         {next: values{"keepers": property.New(values{})}},
		"keeper made secret": {old: keeper(one), next: keeper(one.WithSecret(true))},
		"length":             {next: values{"length": property.New(33.0)}, replaces: "length"},
		"alphabet":           {next: values{"alphabet": property.New("hex")}, replaces: "alphabet"},
		"secret":             {next: values{"secret": property.New(false)}, replaces: "secret"},
		"keeper":             {old: keeper(one), next: keeper(property.New("2")), replaces: "keepers"},
		"unknown keeper":     {old: keeper(property.New("")), next: keeper(kit.Unknown()), replaces: "keepers"},
		"unknown keepers":    {next: values{"keepers": kit.Unknown()}, replaces: "keepers"},
	} {
		t.Run(name, func(t *testing.T) {
			diff, err := Entry.Resource.Diff(t.Context(), p.DiffRequest{Urn: urn, OldInputs: checked(t, test.old), Inputs: checked(t, test.next)})
			require.NoError(t, err)
			want := map[string]p.PropertyDiff{}
			if test.replaces != "" {
				want[test.replaces] = p.PropertyDiff{Kind: p.UpdateReplace, InputDiff: true}
			}
			assert.Equal(t, p.DiffResponse{HasChanges: len(want) > 0, DetailedDiff: want}, diff)
		})
	}
}

func TestRefreshKeepsTheResultAndImportIsRefused(t *testing.T) {
	inputs := checked(t, nil)
	id, result := create(t, inputs, false)
	state := property.NewMap(values{"result": result})

	read, err := Entry.Resource.Read(t.Context(), p.ReadRequest{ID: id, Urn: urn, Inputs: inputs, Properties: state})
	require.NoError(t, err)
	assert.Equal(t, p.ReadResponse{ID: id, Inputs: inputs, Properties: state}, read)

	_, err = Entry.Resource.Read(t.Context(), p.ReadRequest{ID: id, Urn: urn})
	require.ErrorContains(t, err, "cannot be imported")
}
