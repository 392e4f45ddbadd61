package awstypes_test

import (
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/stretchr/testify/assert"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/kit/kittest"
)

func TestEditsOfQueuesTablesAndRepositories(t *testing.T) {
	refuses := func(old, next property.Map) string {
		why, _ := awstypes.Table.Refuses(old, next)
		return why
	}
	rules := func(selections ...string) string {
		return `{policy: '{"rules": [{"selection": {` + strings.Join(selections, `}}, {"selection": {`) + `}}]}'}`
	}
	const (
		untagged = `"tagStatus": "untagged", "countType": "sinceImagePushed", "countNumber": 1`
		tagged   = `"tagStatus": "tagged", "countType": "imageCountMoreThan", "countNumber": 5`
		ttlOn    = `{ttl: {enabled: true, attributeName: a}}`
		index    = `{globalSecondaryIndexes: [{name: byA, hashKey: a, projectionType: INCLUDE, nonKeyAttributes: [x, z]}]}`
	)
	queue, table, images, outage := awstypes.Queue.Harm, awstypes.Table.Harm, awstypes.RepositoryLifecycle.Harm, awstypes.Table.Outage
	for _, c := range []struct {
		judge           func(old, next property.Map) string
		old, next, want string
	}{
		{queue, `{messageRetentionSeconds: 345600}`, `{messageRetentionSeconds: 172800}`, "older than 2 days"},
		{queue, `{messageRetentionSeconds: 172800}`, `{}`, ""},
		{queue, `{}`, `{messageRetentionSeconds: <unknown>}`, "may be deleted"},
		{queue, `{}`, `{kmsMasterKeyId: a}`, ""},
		{queue, `{kmsMasterKeyId: a}`, `{}`, "the old key"},

		{table, `{ttl: {enabled: false}}`, ttlOn, "will be deleted"},
		{table, `{}`, `{ttl: {enabled: <unknown>}}`, "will be deleted"},
		{table, ttlOn, ttlOn, ""},
		{table, `{pointInTimeRecovery: {enabled: true}}`, `{}`, "history"},
		{refuses, `{attributes: [{name: a, type: S}, {name: b, type: S}]}`, `{attributes: [{name: b, type: B}]}`, `"b" from string to binary`},
		{refuses, `{attributes: [{name: a, type: S}]}`, `{attributes: [{name: b, type: B}, {name: a, type: <unknown>}]}`, ""},
		{refuses, ttlOn, `{ttl: {enabled: true, attributeName: b}}`, "while TTL is enabled"},
		{refuses, ttlOn, `{ttl: {enabled: false}}`, "needs the attribute name"},
		{refuses, ttlOn, `{ttl: {enabled: false, attributeName: a}}`, ""},
		{refuses, ttlOn, `{ttl: {enabled: true, attributeName: <unknown>}}`, ""},
		{refuses, `{localSecondaryIndexes: [{name: byA, rangeKey: a}]}`, `{localSecondaryIndexes: [{name: byA, rangeKey: b}]}`, `the local index "byA"`},
		{refuses, `{localSecondaryIndexes: [{name: byA, rangeKey: a, nonKeyAttributes: []}]}`, `{localSecondaryIndexes: [{name: byA, rangeKey: a}]}`, ""},
		{outage, index, `{}`, "byA"},
		{outage, index, strings.Replace(index, "x, z", "x", 1), "byA"},
		{outage, index, strings.Replace(index, "x, z", "z, x", 1), ""},
		{outage, `{}`, index, ""},

		{images, rules(untagged + "4"), rules(untagged), "untagged images older than 1 days"},
		{images, rules(untagged), rules(untagged, tagged), "the newest 5 tagged images"},
		{images, rules(untagged, tagged), rules(untagged+"4", tagged+"0"), ""},
		{images, rules(untagged, tagged), rules(untagged), ""},
		{images, rules(untagged), `{policy: <unknown>}`, "may be deleted"},
	} {
		got := c.judge(kittest.YAML(c.old), kittest.YAML(c.next))
		assert.True(t, strings.Contains(got, c.want) && (got == "") == (c.want == ""), "%s to %s: %q", c.old, c.next, got)
	}
}
