package conformance

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/kit/kittest"
)

const (
	instance    = "it"
	urnPrefix   = "urn:pulumi:" + kittest.Stack + "::" + kittest.Project + "::"
	parentURN   = urnPrefix + "test:index:Parent::parent"
	earlierURN  = urnPrefix + "test:index:Earlier::earlier"
	formerURN   = urnPrefix + "test:index:Former::former"
	providerRef = urnPrefix + "pulumi:providers:aws::explicit::provider-id"
	markerTag   = "conformance"
)

type testCase struct {
	path   string
	inputs property.Map
}

func casesOf(t *testing.T, entry *kit.Entry) []testCase {
	paths, err := filepath.Glob("../../components/*/testdata/*.yaml")
	require.NoError(t, err)
	var cases []testCase
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		if declared := kittest.YAML(string(text)); kit.Text(declared, "type") == entry.Token {
			c := testCase{path: strings.TrimSuffix(path, ".yaml")}
			if properties := declared.Get("properties"); properties.IsMap() {
				c.inputs = properties.AsMap()
			}
			cases = append(cases, c)
		}
	}
	require.NotEmpty(t, cases, "%s needs cases in its package's testdata folder", entry.Token)
	return cases
}

func construct(t *testing.T, serve kittest.NewServer, entry *kit.Entry, inputs property.Map, req *pulumirpc.ConstructRequest) *kittest.Engine {
	engine := kittest.Start(t, entry)
	require.NoError(t, engine.Construct(t, serve, instance, inputs, req))
	return engine
}

// constructMarked makes an instance with options and a tag that can be traced to its children.
func constructMarked(t *testing.T, serve kittest.NewServer, entry *kit.Entry, inputs property.Map) *kittest.Engine {
	if entry.Inputs().Field("tags") != nil {
		inputs = inputs.Set("tags", property.New(map[string]property.Value{markerTag: property.New("yes")}))
	}
	return construct(t, serve, entry, inputs, &pulumirpc.ConstructRequest{
		Parent:         parentURN,
		Dependencies:   []string{earlierURN},
		Aliases:        []*pulumirpc.Alias{{Alias: &pulumirpc.Alias_Urn{Urn: formerURN}}},
		Providers:      map[string]string{"aws": providerRef},
		Protect:        new(true),
		RetainOnDelete: new(true),
	})
}
