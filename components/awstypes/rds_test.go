package awstypes_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/kit/kittest"
)

func TestWhatRDSRefuses(t *testing.T) {
	instance, subnets := awstypes.DBInstance, awstypes.DBSubnetGroup
	for _, c := range []struct {
		kit.ResourceType
		old, next, want string
	}{
		{instance, "engine: postgres, engineVersion: '17'", "engine: postgres, engineVersion: '16'", "from 17 to 16"},
		{instance, "engine: postgres, engineVersion: '9.6'", "engine: postgres, engineVersion: '16'", ""},
		{instance, "engine: postgres, engineVersion: '17', engineVersionActual: '17.4'", "engine: postgres, engineVersion: '17'", ""},
		{instance, "engine: postgres, engineVersion: '17', engineVersionActual: '16.4'", "engine: postgres, engineVersion: '16'", ""},
		{instance, "engine: mysql, engineVersionActual: 8.4.3", "engine: mysql, engineVersion: '8.0'", "from 8.4 to 8.0"},
		{instance, "engine: mysql, engineVersion: '8.4'", "engine: mysql, engineVersion: <unknown>", ""},

		{instance, "allocatedStorage: 50", "allocatedStorage: 20", "keep storageGb at 50"},
		{instance, "allocatedStorage: 50", "allocatedStorage: 20, maxAllocatedStorage: 100", "keep storageGb at 50"},
		{instance, "allocatedStorage: 50", "allocatedStorage: <unknown>", ""},
		{instance, "allocatedStorage: 50", "allocatedStorage: 54", "set storageGb to 55"},
		{instance, "allocatedStorage: 50", "allocatedStorage: 55", ""},
		// It has grown by itself.
		{instance, "allocatedStorage: 100, maxAllocatedStorage: 100", "allocatedStorage: 20, maxAllocatedStorage: 100", ""},
		{instance, "allocatedStorage: 50, maxAllocatedStorage: 100", "allocatedStorage: 20", "keep storageGb at 50"},
		{instance, "allocatedStorage: 50, maxAllocatedStorage: 100", "allocatedStorage: 20, maxAllocatedStorage: 40", "set maxStorageGb to 55"},

		{subnets, "subnetIds: [a, b]", "subnetIds: [c, d]", "cannot move"},
		{subnets, "subnetIds: [a, b]", "subnetIds: [b, a, c]", ""},
		{subnets, "subnetIds: [a, b]", "subnetIds: [c, <unknown>]", ""},
		{subnets, "subnetIds: [a, b]", "subnetIds: <unknown>", ""},
		{subnets, "subnetIds: [a, b]", "subnetIds: ['" + kit.StandIn("other") + "']", ""},

		{awstypes.Secret, "kmsKeyId: a", "", "set kmsKeyArn again"},
		{awstypes.Secret, "kmsKeyId: a", "kmsKeyId: b", ""},
		{awstypes.Secret, "kmsKeyId: ''", "", ""},
	} {
		why, fix := c.Refuses(kittest.YAML("{"+c.old+"}"), kittest.YAML("{"+c.next+"}"))
		assert.Equal(t, c.want == "", why == "", "%s → %s: %s", c.old, c.next, why)
		assert.Contains(t, why+"; "+fix, c.want)
	}
}

func TestShorterRetentionIsHarm(t *testing.T) {
	for input, declared := range map[string]kit.ResourceType{"backupRetentionPeriod": awstypes.DBInstance, "retentionInDays": awstypes.LogGroup} {
		for next, harms := range map[string]bool{"3": true, "<unknown>": true, "7": false, "14": false} {
			assert.Equal(t, harms, declared.Harm(kittest.YAML(input+": 7"), kittest.YAML(input+": "+next)) != "", "%s: %s", input, next)
		}
	}
	assert.NotEmpty(t, awstypes.LogGroup.Harm(kittest.YAML("name: a"), kittest.YAML("retentionInDays: 365")), "they were kept for ever")
	assert.Empty(t, awstypes.LogGroup.Harm(kittest.YAML("retentionInDays: 365"), kittest.YAML("name: a")))
}

func TestDatabasePrices(t *testing.T) {
	for inputs, usd := range map[string]float64{
		"instanceClass: db.t4g.micro, allocatedStorage: 20":                  11.68 + 2.30,
		"instanceClass: db.t4g.small, multiAz: true":                         2 * 23.36,
		"instanceClass: db.t4g.medium":                                       47.45,
		"instanceClass: db.t4g.micro, engine: mysql, engineVersion: '8.0'":   11.68 + 2*73,
		"instanceClass: db.t4g.micro, engine: postgres, engineVersion: '17'": 11.68,
	} {
		assert.InDelta(t, usd, awstypes.DBInstance.MonthlyUSD(kittest.YAML("{"+inputs+"}")), 0.005, inputs)
	}
}
