package kit_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/kit/kittest"
	"github.com/secopslog/blueprint/components/securebucket"
	"github.com/secopslog/blueprint/host"
)

func served(t *testing.T, entry *kit.Entry, options host.Options, inputs map[string]any) (*kittest.Engine, error) {
	engine := kittest.Start(t, entry)
	return engine, engine.Construct(t, func(client *provider.HostClient) (pulumirpc.ResourceProviderServer, error) {
		return host.NewServer(client, kit.NewCatalog(entry), "acme", options)
	}, "it", kittest.Values(inputs), &pulumirpc.ConstructRequest{})
}

func TestNestedChecksAreReportedOnceAtTheOuterInput(t *testing.T) {
	kittest.CheckCases(t, teamBucket.Entry, []kittest.Case{
		{Inputs: `{team: a, name: <unknown>}`},
		{Inputs: `{team: a, name: ab}`, Want: `bucket-name: name "ab"`},
		{Inputs: `{team: a, name: <secret>ab}`, Want: "secret-in-name: name contains"},
		{Inputs: `{team: a, name: [x]}`, Want: "input-type"},
		{Inputs: `{team: a}`, Target: &kit.Target{Name: strings.Repeat("a", 45)}, Want: "name to 42 characters"},
	})
}

func TestEachComponentRecordsItsOwnPackagesVersion(t *testing.T) {
	engine, err := served(t, teamBucket.Entry, host.Options{}, map[string]any{"team": "a"})
	require.NoError(t, err)
	assert.Equal(t, "1.2.0", kit.Text(engine.Named("it").Outputs, kit.VersionOutput))
	assert.Equal(t, kit.Version, kit.Text(engine.Named("it-store").Outputs, kit.VersionOutput))
}

func TestANestedComponentHidesOutputsOnlyIfItGetsASecret(t *testing.T) {
	for team, hidden := range map[string]bool{"billing": false, "<secret>billing": true} {
		engine, err := served(t, teamBucket.Entry, host.Options{}, map[string]any{"team": team})
		require.NoError(t, err)
		assert.Equal(t, hidden, len(engine.Named("it-store-bucket").AdditionalSecretOutputs) > 0, team)
	}
}

func TestPlaceholdersPassANestedComponentOnlyOffline(t *testing.T) {
	inputs := map[string]any{"team": kit.StandIn("other.team")}
	_, err := served(t, teamBucket.Entry, host.Options{Offline: true}, inputs)
	require.NoError(t, err)
	_, err = served(t, teamBucket.Entry, host.Options{}, inputs)
	require.ErrorContains(t, err, `it: EncryptionKey "it-encryption": tags.team`)
}

func TestAPanicFailsTheComponent(t *testing.T) {
	for _, where := range []string{"build", "applier", "applier with an error", "late check"} {
		broken := kit.NewComponent(kit.Definition{Token: "acme:index:Broken", Version: "1.0.0", CheckInputs: func(in kit.Value, _ kit.Target) {
			if _, known := in.Field("name").Text(); known && where == "late check" {
				panic(where)
			}
		}}, func(_ *kit.Builder, a args, self *thing) error {
			var applier any = func(name string) string { return name }
			switch where {
			case "build":
				panic(where)
			case "applier":
				applier = func(string) string { panic(where) }
			case "applier with an error":
				applier = func(string) (string, error) { panic(errors.New(where)) }
			}
			self.Summary = kit.Apply(a.Name.ToStringOutput(), applier).(pulumi.StringOutput)
			return nil
		})
		err := kittest.Start(t, broken.Entry).Run(func(ctx *pulumi.Context) error {
			late, resolve, _ := ctx.NewOutput()
			defer resolve("late")
			_, err := broken.New(ctx, "it", args{Name: late.ApplyT(func(v any) string { return v.(string) }).(pulumi.StringOutput)})
			return err
		})
		require.ErrorContains(t, err, "a bug in its catalog: "+where)
	}
}

func TestANestedCheckTakesValuesInsideAMap(t *testing.T) {
	entry := *teamBucket.Entry
	entry.CheckInputs = func(in kit.Value, target kit.Target) {
		securebucket.Entry.CheckNested(in, target, "store", map[string]any{"tags": map[string]any{"team": in.Field("team")}})
	}
	kittest.CheckCases(t, &entry, []kittest.Case{{Inputs: `{team: a}`}, {Inputs: `{team: <unknown>}`}, {Inputs: `{team: "a*"}`, Want: "tags: team"}})
}
