package host_test

import (
	"maps"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/kit/kittest"
	"github.com/secopslog/blueprint/components/securebucket"
	"github.com/secopslog/blueprint/components/securitygroup"
	"github.com/secopslog/blueprint/components/vpc"
	"github.com/secopslog/blueprint/host"
)

const prefix = "urn:pulumi:stack::project::"

func construct(t *testing.T, options host.Options, entry *kit.Entry, inputs property.Map, req *pulumirpc.ConstructRequest) (*kittest.Engine, error) {
	engine := kittest.Start(t, entry)
	return engine, engine.Construct(t, func(client *provider.HostClient) (pulumirpc.ResourceProviderServer, error) {
		return host.NewServer(client, components.Catalog(), kit.PackageName, options)
	}, "it", inputs, req)
}

func TestEveryFormOfAliasReachesTheEngine(t *testing.T) {
	const bucket, group, root = "secopslog:index:SecureBucket", prefix + "x:y:Group::g", prefix + "pulumi:pulumi:Stack::project-stack"
	for _, c := range []struct {
		parent string
		spec   *pulumirpc.Alias_Spec
		want   string
	}{
		{root, &pulumirpc.Alias_Spec{Name: "old"}, prefix + bucket + "::old"},
		{"", &pulumirpc.Alias_Spec{Type: "a:b:C"}, prefix + "a:b:C::it"},
		{group, &pulumirpc.Alias_Spec{Name: "old"}, prefix + "x:y:Group$" + bucket + "::old"},
		{group, &pulumirpc.Alias_Spec{Parent: &pulumirpc.Alias_Spec_NoParent{NoParent: true}}, prefix + bucket + "::it"},
		{root, &pulumirpc.Alias_Spec{Parent: &pulumirpc.Alias_Spec_ParentUrn{ParentUrn: group}}, prefix + "x:y:Group$" + bucket + "::it"},
		{root, &pulumirpc.Alias_Spec{Project: "p", Stack: "s"}, "urn:pulumi:s::p::" + bucket + "::it"},
	} {
		engine, err := construct(t, host.Options{}, securebucket.Entry, property.Map{},
			&pulumirpc.ConstructRequest{Parent: c.parent, Aliases: []*pulumirpc.Alias{{Alias: &pulumirpc.Alias_Spec_{Spec: c.spec}}}})
		require.NoError(t, err)
		assert.Equal(t, c.want, engine.Named("it").Aliases[0].GetUrn())
	}
}

func TestMistakesAreNamedBeforeAnythingIsRegistered(t *testing.T) {
	for inputs, want := range map[string]string{
		`{cidrBlock: 10.0.0.0/16, enabelNat: true}`:      "did you mean enableNat?",
		`{cidrBlock: 10.0.0.0/16, azCount: 2.5}`:         "azCount 2.5 is not an integer",
		`{cidrBlock: 10.0.0.0/16, enableNat: <unknown>}`: "enableNat determines which resources are created",
		`{cidrBlock: "⟦offline only⟧"}`:                  "is not a CIDR range",
	} {
		engine, err := construct(t, host.Options{}, vpc.Entry, kittest.YAML(inputs), &pulumirpc.ConstructRequest{DryRun: true})
		require.ErrorContains(t, err, want)
		assert.Empty(t, engine.Resources())
	}
}

func TestAWholeObjectMayBeAnOutput(t *testing.T) {
	const source = prefix + "pulumi:pulumi:StackReference::shared"
	inputs := kittest.YAML(`{lifecycle: {transitions: [{afterDays: 40, storageClass: GLACIER}]}, tags: {floor: 14}}`)
	inputs = inputs.Set("lifecycle", inputs.Get("lifecycle").WithDependencies([]resource.URN{source}))
	engine, err := construct(t, host.Options{}, securebucket.Entry, inputs, &pulumirpc.ConstructRequest{})
	require.NoError(t, err)
	lifecycle := engine.Named("it-lifecycle")
	assert.Equal(t, "GLACIER", kit.Text(lifecycle.Inputs, "rules", 1, "transitions", 0, "storageClass"))
	assert.Contains(t, lifecycle.Dependencies, source)
	assert.Equal(t, "14", kit.Text(engine.Named("it-bucket").Inputs, "tags", "floor"))

	engine, err = construct(t, host.Options{}, securebucket.Entry, kittest.YAML(`{lifecycle: <unknown>}`), &pulumirpc.ConstructRequest{DryRun: true})
	require.NoError(t, err)
	assert.True(t, kit.At(engine.Named("it-lifecycle").Inputs, "rules", 1, "expiration", "days").IsComputed())
}

func TestAnyInputThatIsNotPlainMayBeUnknownInAPreview(t *testing.T) {
	needed := map[string]map[string]any{
		"secopslog:index:Table":    {"partitionKey": "id"},
		"secopslog:index:Database": {"engine": "postgres"},
		"secopslog:index:Role":     {"service": "lambda"},
	}
	for _, entry := range components.Catalog().Entries() {
		inputs := map[string]any{}
		maps.Copy(inputs, needed[entry.Token])
		for _, field := range entry.Inputs().Fields {
			if !field.Plain && field.Name != "schedule" { // a Service on a schedule takes few of its other inputs
				inputs[field.Name] = "<unknown>"
			}
		}
		if entry.IsComponent() {
			_, err := construct(t, host.Options{}, entry, kittest.Values(inputs), &pulumirpc.ConstructRequest{DryRun: true})
			assert.NoError(t, err)
		}
	}
}

func TestAnUnknownItemOfAnOutputStaysUnknown(t *testing.T) {
	tags := kittest.YAML(`{tags: {known: a, late: <unknown>}}`).Get("tags").WithDependencies([]resource.URN{prefix + "a:b:C::source"})
	engine, err := construct(t, host.Options{}, securebucket.Entry, property.Map{}.Set("tags", tags), &pulumirpc.ConstructRequest{DryRun: true})
	require.NoError(t, err)
	assert.True(t, kit.At(engine.Named("it-bucket").Inputs, "tags", "late").IsComputed())
	assert.Equal(t, "a", kit.Text(engine.Named("it-bucket").Inputs, "tags", "known"))
}

func TestOutputsThatRepeatASecretAreSecret(t *testing.T) {
	for inputs, want := range map[string][]string{
		`{vpcId: vpc-0a, ingress: {ssh: {port: 22, cidr: <secret>203.0.113.9/32}}}`: {"tagsAll", "ingress", "egress"},
		`{vpcId: vpc-0a, ingress: {ssh: {port: 22, cidr: <unknown>}}}`:              nil,
	} {
		engine, err := construct(t, host.Options{}, securitygroup.Entry, kittest.YAML(inputs), &pulumirpc.ConstructRequest{DryRun: true})
		require.NoError(t, err)
		assert.ElementsMatch(t, want, engine.Named("it-group").AdditionalSecretOutputs, inputs)
	}
}

func TestOfflineAStandInFitsAnyInput(t *testing.T) {
	standIn := kit.StandIn("shared.value")
	inputs := map[string]any{"kmsKeyArn": standIn, "readers": standIn, "tags": standIn, "forceDestroy": standIn,
		"lifecycle": map[string]any{"oldVersionDays": standIn}}
	engine, err := construct(t, host.Options{Offline: true}, securebucket.Entry, kittest.Values(inputs), &pulumirpc.ConstructRequest{})
	require.NoError(t, err)
	assert.Contains(t, kit.Text(engine.Named("it-policy").Inputs, "policy"), standIn)

	engine, err = construct(t, host.Options{Offline: true}, vpc.Entry, kittest.Values(map[string]any{"cidrBlock": standIn}), &pulumirpc.ConstructRequest{})
	require.NoError(t, err)
	assert.Equal(t, "private-b of "+standIn, kit.Text(engine.Named("it-private-b").Inputs, "cidrBlock"))
}

func TestSettingsNeverReplaceAndTheTokenIsSecret(t *testing.T) {
	server, err := host.NewServer(nil, components.Catalog(), kit.PackageName, host.Options{})
	require.NoError(t, err)
	const urn = prefix + "pulumi:providers:secopslog::default"
	checked := func(settings string) *structpb.Struct {
		response, err := server.CheckConfig(t.Context(), &pulumirpc.CheckRequest{Urn: urn, News: kittest.Encode(kittest.YAML(settings))})
		require.NoError(t, err)
		require.Empty(t, response.Failures)
		return response.Inputs
	}
	old := checked(`{workstationApiToken: one, version: 0.0.1}`)
	assert.Equal(t, "one", old.Fields["workstationApiToken"].GetStructValue().AsMap()["value"], "the token is wrapped as a secret")

	for settings, want := range map[string]pulumirpc.DiffResponse_DiffChanges{
		`{workstationApiToken: two, workstationApiUrl: "https://desks.example.com"}`: pulumirpc.DiffResponse_DIFF_SOME,
		`{workstationApiToken: one, version: 9.0.0}`:                                 pulumirpc.DiffResponse_DIFF_NONE,
	} {
		diff, err := server.DiffConfig(t.Context(), &pulumirpc.DiffRequest{Urn: urn, Olds: old, OldInputs: old, News: checked(settings)})
		require.NoError(t, err)
		assert.Equal(t, want, diff.Changes, settings)
		assert.Empty(t, diff.Replaces, settings)
	}
}
