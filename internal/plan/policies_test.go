package plan_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/internal/plan"
	"github.com/secopslog/blueprint/policy"
)

func TestNoPolicyJudgesAMadeUpNumber(t *testing.T) {
	rule := &policy.Rule{Name: "low-port", Check: func(s *policy.Subject) {
		if port := s.Get("fromPort"); s.Is(awstypes.IngressRule.Token) && !s.Unknown(port) && port.AsNumber() < 20 {
			s.Fail("the port is low")
		}
	}}
	for port, findings := range map[string]int{"7": 1, "30": 0, `'${other.outputs["port"]}'`: 0} {
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, "Pulumi.yaml"), []byte(`name: shop
runtime: yaml
resources:
  other: {type: pulumi:pulumi:StackReference, properties: {name: organization/other/dev}}
  web: {type: secopslog:index:SecurityGroup, properties: {vpcId: vpc-0a1b2c3d, ingress: {a: {cidr: 10.0.0.0/8, port: `+port+"}}}}\n"), 0o600))

		made, err := plan.Run(t.Context(), plan.Request{Catalog: components.Catalog(), Policies: []*policy.Rule{rule}, Dir: dir})

		require.NoError(t, err)
		assert.Len(t, made.Findings, findings, port)
	}
}
