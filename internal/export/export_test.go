package export_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/secopslog/blueprint/internal/export"
)

const (
	secret     = `"4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270"`
	deployment = `{"manifest": {}, "resources": [{
		"urn": "urn:pulumi:dev::shop::a:b:C::größe", "type": "a:b:C", "provider": "urn:pulumi:dev::shop::pulumi:providers:a::p::1",
		"outputs": {"__meta": {"a": [1]}, "list": [1, true, null], "locked": {` + secret + `, "ciphertext": "v1:x"}, "shown": {` + secret + `, "plaintext": "{\"k\": \"hunter2\"}"}}
	}]}`
	exported = `{"version": 3, "deployment": ` + deployment + `}`
)

// load reads text both ways, which must agree.
func load(t *testing.T, text string) (*export.State, error) {
	t.Helper()
	state, err := export.Load(export.Stdin, strings.NewReader(text))
	untyped, untypedErr := export.LoadDeployment(export.Stdin, strings.NewReader(text))
	require.Equal(t, err, untypedErr)
	if err == nil {
		var typed apitype.DeploymentV3
		require.NoError(t, json.Unmarshal(untyped.Deployment, &typed))
		require.Len(t, typed.Resources, len(state.Resources))
	}
	return state, err
}

func TestATypeMustAgreeWithItsURN(t *testing.T) {
	_, err := load(t, strings.Replace(exported, `"type": "a:b:C"`, `"type": "pulumi:pulumi:StackReference"`, 1))
	assert.ErrorContains(t, err, "is damaged: resource 1")
}

func TestReadsWhatPeopleSave(t *testing.T) {
	encodings := []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	}
	for _, text := range []string{
		exported,
		strings.ReplaceAll(exported, "\n", "\r\n") + "\r\n",
		`{"version": 4, "features": ["taint"], "deployment": ` + deployment + `}`,
		`{"version": 3, "checkpoint": {"stack": "organization/shop/dev", "latest": ` + deployment + `}}`,
	} {
		for _, encoding := range encodings {
			saved, err := encoding.NewEncoder().String(text)
			require.NoError(t, err)
			state, err := load(t, saved)
			require.NoError(t, err)
			assert.Equal(t, "urn:pulumi:dev::shop::a:b:C::größe", state.Resources[0].URN)
			assert.Equal(t, "urn:pulumi:dev::shop::pulumi:providers:a::p", state.Resources[0].ProviderURN())
		}
	}
}

func TestReadsAnEmptyStack(t *testing.T) {
	for _, text := range []string{
		`{"version": 3}`,
		`{"version": 3, "deployment": null}`,
		`{"version": 3, "deployment": {"manifest": {}, "metadata": {}}}`,
		`{"version": 3, "checkpoint": {"stack": "organization/shop/dev"}}`,
		`{"version": 0, "checkpoint": {"stack": "organization/shop/dev"}}`,
	} {
		state, err := load(t, text)
		require.NoError(t, err, text)
		assert.Empty(t, state.Resources)
	}
}

func TestDecodesValues(t *testing.T) {
	state, err := load(t, exported)
	require.NoError(t, err)
	assert.Equal(t, property.NewMap(map[string]property.Value{
		"list":   property.New([]property.Value{property.New(1.0), property.New(true), {}}),
		"locked": property.New(property.Computed).WithSecret(true),
		"shown":  property.New(map[string]property.Value{"k": property.New("hunter2")}).WithSecret(true),
	}), state.Resources[0].Outputs.Decode())
	assert.Zero(t, state.Resources[0].Inputs.Decode().Len())
}

func TestRefusesWhatIsNoState(t *testing.T) {
	const foreign = "is not a Pulumi stack export or checkpoint"
	for text, want := range map[string]string{
		"":                       "is empty",
		"{}":                     foreign,
		"null":                   foreign,
		"[1]":                    foreign,
		"name: hunter2":          foreign + ": it is not valid JSON",
		exported + exported:      foreign + ": it is not valid JSON",
		strings.Repeat("[", 1e6): foreign,

		`{"version": 4, "terraform_version": "1.9.0", "resources": []}`: foreign,
		`{"version": "hunter2"}`:                                     foreign,
		`{"version": 1, "findings": []}`:                             foreign,
		`{"version": 3, "deployment": {"replicas": 3}}`:              foreign,
		`{"version": 3, "checkpoint": {"epoch": 3}}`:                 foreign,
		`{"version": 9, "deployment": {}}`:                           "has format version 9",
		`{"version": 3, "deployment": {"resources": [null]}}`:        "resource 1 has no valid URN",
		`{"version": 3, "deployment": {"pending_operations": [{}]}}`: "pending operation 1 has no valid URN",
	} {
		_, err := load(t, text)
		require.ErrorContains(t, err, want, "%.60s", text)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestNoticesACutAnywhere(t *testing.T) {
	for length := 1; length < len(exported); length++ {
		_, err := load(t, exported[:length])
		require.ErrorContains(t, err, "standard input is truncated", length)
	}
}

func TestNamesTheValueThatAToolRewrote(t *testing.T) {
	const stack = `{"urn": "urn:pulumi:dev::a::pulumi:pulumi:Stack::a-dev", "type": "pulumi:pulumi:Stack", `
	for text, want := range map[string]string{
		`{"version": "3", "deployment": {}}`:                                               "version must be an integer",
		`{"version": 3.0, "deployment": {}}`:                                               "version must be an integer",
		`{"deployment": {"resources": []}}`:                                                "has no format version",
		`{"version": 3, "deployment": {"manifest": {"time": "1/2/2030 4:00 PM"}}}`:         "timestamp at /manifest/time",
		`{"version": 3, "deployment": {"manifest": {"version": "latest"}}}`:                "/manifest/version",
		`{"version": 3, "deployment": {"resources": [` + stack + `"modified": "today"}]}}`: "timestamp at /resources/0/modified",
		`{"version": 3, "deployment": {"resources": [` + stack + `"custom": "true"}]}}`:    "/resources/0/custom has the wrong type",
	} {
		_, err := export.Parse([]byte(text))
		require.ErrorContains(t, err, want, text)
	}
}
