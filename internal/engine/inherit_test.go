package engine

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/components/kit"
)

// Each Vpc is named for the region that it must be in.
const nestedVpcs = `name: app
runtime: yaml
variables:
  net: {cidrBlock: 10.0.0.0/16, azCount: 1}
resources:
  ohio: {type: "pulumi:providers:aws", properties: {region: us-east-2}}
  tokyo: {type: "pulumi:providers:aws", properties: {region: ap-northeast-1}}
  listed: {type: secopslog:index:EncryptionKey, options: {providers: ["${ohio}"]}}
  single: {type: secopslog:index:EncryptionKey, options: {provider: "${ohio}"}}
  plain: {type: secopslog:index:EncryptionKey}
  custom: {type: secopslog:index:Random, properties: {length: 3}, options: {parent: "${listed}"}}
  us-east-2_a: {type: secopslog:index:Vpc, properties: "${net}", options: {parent: "${listed}"}}
  us-east-2_b: {type: secopslog:index:Vpc, properties: "${net}", options: {parent: "${us-east-2_a}"}}
  us-east-2_c: {type: secopslog:index:Vpc, properties: "${net}", options: {parent: "${single}"}}
  ap-northeast-1_a: {type: secopslog:index:Vpc, properties: "${net}", options: {parent: "${us-east-2_b}", providers: ["${tokyo}"]}}
  ap-northeast-1_b: {type: secopslog:index:Vpc, properties: "${net}", options: {parent: "${ap-northeast-1_a}"}}
  eu-west-1_a: {type: secopslog:index:Vpc, properties: "${net}", options: {parent: "${plain}"}}
  eu-west-1_b: {type: secopslog:index:Vpc, properties: "${net}", options: {parent: "${custom}"}}
  eu-west-1_c: {type: secopslog:index:Vpc, properties: "${net}", options: {parent: "${ohio}"}}
`

func TestInvokesAndChildrenInheritTheSameProvider(t *testing.T) {
	stack := &Memory{Region: "eu-west-1"}
	_, err := stack.Up(t.Context(), Program{Catalog: components.Catalog(), Dir: t.TempDir(), Project: []byte(nestedVpcs), Stack: "dev"})
	require.NoError(t, err)
	subnets := 0
	for _, r := range stack.Resources() {
		if region, _, _ := strings.Cut(r.Name, "_"); strings.HasSuffix(r.Type, ":Subnet") {
			subnets++
			assert.Contains(t, kit.Text(r.Outputs, "arn"), region, "the provider of %s", r.Name)
			assert.Equal(t, region+"a", kit.Text(r.Inputs, "availabilityZone"), r.Name)
		}
	}
	assert.Equal(t, 16, subnets)
}
