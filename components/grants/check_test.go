package grants_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/secopslog/blueprint/components/grants"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/kit/kittest"
)

func edited(grant, from, to string) string {
	return `{uses: {a: ` + strings.Replace(grant, from, to, 1) + `}}`
}

// many gives a number of grants, each with its position in place of a part.
func many(count int, grant, part string) string {
	var uses []string
	for i := range count {
		uses = append(uses, fmt.Sprintf("a%d: %s", i, strings.Replace(grant, part, fmt.Sprint(part, i), 1)))
	}
	return `{uses: {` + strings.Join(uses, ", ") + `}}`
}

func TestChecks(t *testing.T) {
	long := strings.Replace(bucket, ":::up", ":::up"+strings.Repeat("x", 55), 1)
	kittest.CheckCases(t, task.Entry, []kittest.Case{
		{Inputs: edited(bucket, "read", "admin"), Want: "is not an access level of a bucket"},
		{Inputs: edited(bucket, "read", "readwrite"), Want: "did you mean readWrite?"},
		{Inputs: edited(bucket, "bucket", "iam"), Want: "is not a grant type"},
		{Inputs: edited(bucket, "level", `actions: ["s3:*"], level`), Want: "unknown-input: uses.a.actions"},
		{Inputs: edited(bucket, "arn:aws:s3:::up", ""), Want: "is empty"},
		{Inputs: edited(bucket, "arn:aws:s3:::up", "arn:aws:iam::123456789012:role/admin"), Want: "is not an ARN of the right type"},
		{Inputs: edited(bucket, "arn:aws:", "arn:aws-cn:")},
		{Inputs: edited(bucket, "BUCKET", "PATH"), Want: "values.PATH is not allowed in a bucket grant"},
		{Inputs: edited(bucket, ", values: {BUCKET: up}", ""), Want: "values.BUCKET is required"},
		{Inputs: edited(bucket, "level", "securityGroupId: sg-1, level"), Want: "securityGroupId \"sg-1\" is not allowed"},
		{Inputs: edited(bucket, "level", `secrets: {PASSWORD: "`+password+`"}, level`), Want: "secrets.PASSWORD is not allowed"},
		{Inputs: edited(database, "securityGroupId: sg-1,", ""), Want: "securityGroupId is required"},
		{Inputs: edited(database, password+":password::v1", "hunter2"), Want: "uses.a.secrets.PASSWORD is not a reference"},
		{Inputs: `{uses: {a: "arn:aws:s3:::up"}}`, Want: "input-type"},
		{Inputs: `{uses: {a: null}}`, Want: "input-type"},
		{Inputs: `{uses: {2fa: ` + bucket + `}}`, Want: "cannot be used as the prefix of an environment variable"},

		{Inputs: `{uses: {myFiles: ` + bucket + `, my-files: ` + bucket + `}}`, Want: "uses.myFiles sets MY_FILES_BUCKET, which uses.my-files also sets"},
		{Inputs: `{uses: {db: ` + database + `}, environment: {DB_PASSWORD: x}}`, Want: "environment.DB_PASSWORD is also set by uses.db"},
		{Inputs: `{uses: {db: ` + database + `, DB: ` + bucket + `}, environment: {DB_POOL: x}}`},
		{
			Inputs: `{uses: {db: ` + database + `, dbHost: {type: secret, level: read, resource: "` + password + `", secrets: {VALUE: "` + password + `"}}}}`,
			Want:   "sets DB_HOST, which uses.db also sets",
		},

		{Inputs: many(4, database, "sg-1")},
		{Inputs: many(5, database, "sg-1"), Want: "too-many-grants: uses.a4 would exceed the AWS limit of 5 security groups"},
		{Inputs: many(5, database, "db:db")},
		{Inputs: many(60, long, ":::up")},
		{Inputs: many(70, long, ":::up"), Want: "the limit for a role is 10240"},

		{Inputs: `{network: ` + strings.Replace(network, "vpc-1", "vpc-2", 1) + `, uses: {db: ` + database + `}}`, Want: "is for a database in another VPC"},
		{Inputs: `{network: ` + strings.Replace(network, "{", "{region: eu-west-1, ", 1) + `}`, Want: `is in "eu-west-1", not in us-east-1`},
		{Inputs: `{network: ` + strings.Replace(network, "a, b", "<unknown>", 1) + `}`, Want: "has one zone"},
		{Inputs: `{network: ` + strings.Replace(network, "internet", "s3", 1) + `}`, Want: "cannot reach logs"},
		{Inputs: `{network: ` + strings.Replace(network, "internet", "logs, s3", 1) + `}`},
	})
}

// Whatever in a grant reaches a policy names one thing, at every type and level.
func TestNoARNTakesAWildcardOrAVariable(t *testing.T) {
	for _, grantType := range grants.Types(nil) {
		for _, level := range grantType.LevelNames() {
			problems := func(spoil func(field, arn string) string) []kit.Problem {
				grant := map[string]any{
					"type": grantType.Name, "level": level, "values": "<unknown>", "securityGroupId": "<unknown>",
					"resource": spoil("resource", grantType.ExampleARN("it", "")), "kmsKeyArn": spoil("kmsKeyArn", key),
				}
				for _, name := range grantType.Secrets {
					grant["secrets"] = map[string]any{name: spoil("secrets", password)}
				}
				return task.Check(kit.Target{}, kittest.Values(map[string]any{"uses": map[string]any{"a": grant}}))
			}
			assert.Empty(t, problems(func(_, arn string) string { return arn }), grantType.Name)
			for _, field := range []string{"resource", "kmsKeyArn", "secrets"}[:2+len(grantType.Secrets)] {
				for _, wide := range []string{"*", "?", "${aws:username}"} {
					for at := range len(password) {
						assert.Len(t, problems(func(name, arn string) string {
							if name != field {
								return arn
							}
							return arn[:min(at, len(arn))] + wide + arn[min(at, len(arn)):]
						}), 1, "%s %s with %s at %d", grantType.Name, field, wide, at)
					}
				}
			}
		}
	}
}
