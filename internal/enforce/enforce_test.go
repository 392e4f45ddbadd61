package enforce_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/kit/kittest"
	"github.com/secopslog/blueprint/internal/enforce"
	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/resource"
	"github.com/secopslog/blueprint/policy"
)

type values = map[string]any

func TestDriftIsWhatNoRuleAccountedForBeforeTheUpdate(t *testing.T) {
	const prefix, componentType = "urn:pulumi:dev::shop::", "secopslog:index:SecurityGroup"
	web := &resource.Resource{URN: prefix + componentType + "::web", Type: componentType}
	child := func(typ, name, id string, outputs values) *resource.Resource {
		return &resource.Resource{
			URN: prefix + typ + "::" + name, Type: typ, Parent: web.URN, ID: id, Inputs: kittest.Values(outputs).Delete("ingress"), Outputs: kittest.Values(outputs),
		}
	}
	group := child(awstypes.SecurityGroup.Token, "web-group", "sg-1",
		values{"ingress": []any{values{"protocol": "tcp", "fromPort": 22, "toPort": 22, "cidrBlocks": []any{"10.0.0.0/8"}}}})
	rule := func(port int) *resource.Resource {
		return child(awstypes.IngressRule.Token, "web-ssh", "sgr-1",
			values{"securityGroupId": "sg-1", "ipProtocol": "tcp", "fromPort": port, "toPort": port, "cidrIpv4": "10.0.0.0/8"})
	}
	change := resource.NewChange
	kept := change(resource.Same, group, group)

	for name, c := range map[string]struct {
		changes []resource.Change
		pending []engine.Pending
		drifted bool
	}{
		"no rule":                {changes: []resource.Change{kept}, drifted: true},
		"one still to be made":   {changes: []resource.Change{kept, change(resource.Create, nil, rule(22))}, drifted: true},
		"one remade by hand":     {changes: []resource.Change{kept, change(resource.Forget, rule(22), nil)}, drifted: true},
		"one to be changed":      {changes: []resource.Change{kept, change(resource.Update, rule(22), rule(23))}},
		"one to be deleted":      {changes: []resource.Change{kept, change(resource.Delete, rule(22), nil)}},
		"one to be imported":     {changes: []resource.Change{kept, change(resource.Import, nil, rule(22))}},
		"one that was cut off":   {changes: []resource.Change{kept}, pending: []engine.Pending{{Resource: rule(22), Create: true}}},
		"a group to be deleted":  {changes: []resource.Change{change(resource.Delete, group, nil)}},
		"a group to be replaced": {changes: []resource.Change{change(resource.Replace, group, group)}},
		"one changed by hand": {
			changes: []resource.Change{kept, change(resource.Drift, rule(23), rule(22)), change(resource.Update, rule(22), rule(23))},
		},
	} {
		policies := &enforce.Policies{Options: policy.Options{Catalog: components.Catalog(), Rules: policy.Default()}}
		preview := &engine.Preview{Result: &engine.Result{Changes: append(c.changes, change(resource.Same, web, web))}, Pending: c.pending}
		drift, err := policies.FindDrift(t.Context(), nil, engine.Up, engine.Options{Refresh: true}, preview)
		require.NoError(t, err)
		assert.Equal(t, c.drifted, len(drift) == 1, name)
		last := preview.Changes[len(preview.Changes)-1]
		assert.Equal(t, c.drifted, last.Op == resource.Drift && last.URN == group.URN, name)
	}
}
