package encryptionkey_test

import (
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components/encryptionkey"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/kit/kittest"
)

func TestChecks(t *testing.T) {
	longName := &kit.Target{Name: strings.Repeat("k", 49)}
	kittest.CheckCases(t, encryptionkey.Entry, []kittest.Case{
		{Inputs: `{alias: billing/records}`, Target: longName},
		{Inputs: `{}`, Target: longName, Want: "too long"},
		{Inputs: `{alias: alias/records}`, Want: "added for you"},
		{Inputs: `{alias: aws/s3}`, Want: "AWS reserves"},
		{Inputs: `{alias: a.b}`, Want: "contains '.'"},
		{Inputs: `{alias: <secret>x}`, Want: "secret-in-name"},
		{Inputs: `{users: ["arn:aws:iam::111122223333:root", <unknown>], services: [logs, sns]}`},
		{Inputs: `{users: ["*"]}`, Want: "wildcard"},
		{Inputs: `{services: [log]}`, Want: "did you mean logs?"},
	})
}

func TestTheDefaultAliasHasOnlyCharactersThatKMSTakes(t *testing.T) {
	engine := kittest.Start(t, encryptionkey.Entry)
	require.NoError(t, engine.Run(func(ctx *pulumi.Context) error {
		_, err := encryptionkey.New(ctx, "v1.é", encryptionkey.Args{})
		return err
	}))
	assert.Equal(t, "alias/project/stack/v1__", kit.Text(engine.Named("v1.é").Outputs, "aliasName"))
}
