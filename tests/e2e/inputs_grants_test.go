package e2e

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/tests/e2e/rig"
)

type store struct{ Name, Arn, URL, DeadLetterURL, DeadLetterArn string }

type grantOutputs struct {
	Key, Uploads, Provider, Profile                  string
	Jobs, Payments, Sessions, Orders, Images, Builds store
	Roles, Environment, Secrets                      map[string]string
	Groups                                           []string
}

func TestQueueTableRegistryAndRoleInputs(t *testing.T) {
	t.Parallel()
	account, platform := deploy(t, `name: platform
runtime: yaml
resources:
  key: {type: secopslog:index:EncryptionKey}
  uploads: {type: secopslog:index:SecureBucket, properties: {kmsKeyArn: "${key.arn}"}}
outputs: {key: "${key.arn}", uploads: "${uploads.bucketName}", grants: "${uploads.grants}"}
`)
	before := account.Inventory()
	project := rig.NewProject(t, account)
	project.Env["PULUMI_BACKEND_URL"] = platform.Env["PULUMI_BACKEND_URL"]
	project.Write("Pulumi.yaml", strings.ReplaceAll(testdata(t, "inputs/grants.yaml"), "ACCOUNT", account.ID))
	project.Write("Pulumi.dev.yaml", "config:\n  aws:region: "+rig.Region+"\n")
	project.Blueprint("stack", "init", "dev").OK()
	project.Blueprint("up", "--yes").OK()
	var out grantOutputs
	project.Outputs(&out)

	assertQueues(t, account, out)
	assertTables(t, account, out)
	assertRepositories(t, account, out)
	assertRoles(t, account, out)
	judgeRoleTrust(account, out)
	judgeBucketGrants(account, out)
	judgeQueueGrants(account, out)
	judgeTableGrants(account, out)
	judgeRegistryGrants(account, out)
	judgeFunction(account, out)
	assertEveryPolicyIsJudged(t, account, project)

	requireSettled(t, project)
	assertSandboxDiffsAlike(t, project, storeEdits)
	assertExportPlansNoChange(t, project)

	// Neither a table's deletion protection nor an image may stop it.
	account.AskJSON("ecr", "PutImage", inputs{"repositoryName": out.Images.Name, "imageTag": "1", "imageManifest": imageManifest}, new(any))
	require.Len(t, idsOf(project.State(), "aws:sqs/queue:Queue"), 4)
	assert.Contains(t, account.Inventory(), out.Images.Name)
	project.Blueprint("destroy", "--yes", "--stack", "dev").OK().Says(out.Sessions.Name + "$DeletedTableBackup")
	assert.Equal(t, before, account.Inventory())
}

// storeEdits changes what takes no made-up value. A key's name changes wherever it stands, or the table is invalid.
func storeEdits(sample apitype.ResourceV3) (edits []edit) {
	encoded, _ := json.Marshal(written(sample)) // It was decoded from JSON.
	text := string(encoded)
	for _, e := range [][3]string{
		{"hashKey", `"customer"`, `"client"`}, {"rangeKey", `"placedAt"`, `"paidAt"`}, {"attributes", `"digest"`, `"hash"`},
		{"attributes", `"type":"N"`, `"type":"S"`}, {"localSecondaryIndexes", `"region"`, `"country"`},
		{"billingMode", `"billingMode":"PAY_PER_REQUEST","deletionProtectionEnabled":true`, `"billingMode":"PROVISIONED","readCapacity":1,"writeCapacity":1`},
		{"statistic", `"Maximum"`, `"Sum"`}, {"treatMissingData", `"notBreaching"`, `"ignore"`},
		{"comparisonOperator", `"GreaterThanThreshold"`, `"LessThanThreshold"`}, {"imageTagMutability", `"IMMUTABLE"`, `"MUTABLE"`},
		{"policy", `countNumber\":`, `countNumber\":1`}, {"redrivePolicy", `maxReceiveCount\":`, `maxReceiveCount\":1`},
	} {
		var edited inputs
		if strings.Contains(text, e[1]) && json.Unmarshal([]byte(strings.ReplaceAll(text, e[1], e[2])), &edited) == nil {
			edits = append(edits, edit{e[0], changed, edited})
		}
	}
	return edits
}

const imageManifest = `{"schemaVersion": 2, "mediaType": "application/vnd.docker.distribution.manifest.v2+json", "layers": [{"digest": "sha256:1", "size": 1}]}`

// assertAnswer asserts that AWS's answer to an action holds all that the JSON does. Lists must match whole, in any order.
func assertAnswer(t *testing.T, account *rig.Account, service, action string, input inputs, want string) {
	t.Helper()
	var got, wanted any
	account.AskJSON(service, action, input, &got)
	require.NoError(t, json.Unmarshal([]byte(want), &wanted))
	assert.True(t, holds(got, wanted), "%s %v\n got: %s\nwant: %s", action, input, rig.Must(json.Marshal(got))(t), want)
}

func holds(got, wanted any) bool {
	switch wanted := wanted.(type) {
	case map[string]any:
		fields, _ := got.(map[string]any)
		for name, value := range wanted {
			if !holds(fields[name], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := got.([]any)
		for _, value := range wanted {
			if !slices.ContainsFunc(items, func(item any) bool { return holds(item, value) }) {
				return false
			}
		}
		return len(items) == len(wanted)
	}
	return got == wanted
}

func assertQueues(t *testing.T, account *rig.Account, out grantOutputs) {
	attributes := func(url, want string) {
		t.Helper()
		assertAnswer(t, account, "sqs", "GetQueueAttributes", inputs{"QueueUrl": url, "AttributeNames": []string{"All"}}, `{"Attributes": {`+want+`}}`)
	}
	redrive := func(queue store, receives string) string {
		return `"RedrivePolicy": "{\"deadLetterTargetArn\":\"` + queue.DeadLetterArn + `\",\"maxReceiveCount\":` + receives + `}"`
	}
	assert.Regexp(t, `^jobs-queue-[0-9a-f]{7}$`, out.Jobs.Name)
	attributes(out.Jobs.URL, `"SqsManagedSseEnabled": "true", "Policy": null, "FifoQueue": null, "VisibilityTimeout": "30", "DelaySeconds": "0",
		"MessageRetentionPeriod": "345600", `+redrive(out.Jobs, "5"))
	attributes(out.Jobs.DeadLetterURL, `"SqsManagedSseEnabled": "true", "MessageRetentionPeriod": "1209600"`)
	attributes(out.Payments.URL, `"FifoQueue": "true", "ContentBasedDeduplication": "true", "VisibilityTimeout": "300", "DelaySeconds": "5",
		"MessageRetentionPeriod": "604800", "KmsMasterKeyId": "`+out.Key+`", `+redrive(out.Payments, "3"))
	attributes(out.Payments.DeadLetterURL, `"FifoQueue": "true", "KmsMasterKeyId": "`+out.Key+`"`)
	assertAnswer(t, account, "sqs", "ListQueueTags", inputs{"QueueUrl": out.Payments.URL}, `{"Tags": {"team": "billing"}}`)

	alarm := func(queue store, actions string) string {
		return `{"MetricName": "ApproximateNumberOfMessagesVisible", "ComparisonOperator": "GreaterThanThreshold", "Threshold": 0,
			"Dimensions": [{"Name": "QueueName", "Value": "` + path.Base(queue.DeadLetterURL) + `"}], "AlarmActions": [` + actions + `]}`
	}
	assertAnswer(t, account, "monitoring", "DescribeAlarms", inputs{},
		`{"MetricAlarms": [`+alarm(out.Jobs, "")+`, `+alarm(out.Payments, `"arn:aws:sns:us-east-1:111122223333:on-call"`)+`]}`)
}

func assertTables(t *testing.T, account *rig.Account, out grantOutputs) {
	ask := func(action string, table store, want string) {
		t.Helper()
		assertAnswer(t, account, "dynamodb", action, inputs{"TableName": table.Name, "ResourceArn": table.Arn}, want)
	}
	ask("DescribeTable", out.Sessions, `{"Table": {"BillingModeSummary": {"BillingMode": "PAY_PER_REQUEST"}, "DeletionProtectionEnabled": true,
		"AttributeDefinitions": [{"AttributeName": "id", "AttributeType": "S"}], "KeySchema": [{"AttributeName": "id", "KeyType": "HASH"}]}}`)
	ask("DescribeContinuousBackups", out.Sessions, `{"ContinuousBackupsDescription": {"PointInTimeRecoveryDescription": {"PointInTimeRecoveryStatus": "ENABLED"}}}`)
	ask("DescribeTimeToLive", out.Sessions, `{"TimeToLiveDescription": {"TimeToLiveStatus": "DISABLED"}}`)
	ask("DescribeTable", out.Orders, `{"Table": {"TableName": "orders", "DeletionProtectionEnabled": false, "SSEDescription": {"KMSMasterKeyArn": "`+out.Key+`"},
		"KeySchema": [{"AttributeName": "customer", "KeyType": "HASH"}, {"AttributeName": "placedAt", "KeyType": "RANGE"}],
		"AttributeDefinitions": [{"AttributeName": "placedAt", "AttributeType": "N"}, {"AttributeName": "digest", "AttributeType": "B"},
			{"AttributeName": "customer", "AttributeType": "S"}, {"AttributeName": "status"}, {"AttributeName": "region"}],
		"GlobalSecondaryIndexes": [
			{"IndexName": "byDigest", "KeySchema": [{"AttributeName": "digest"}], "Projection": {"ProjectionType": "KEYS_ONLY"}},
			{"IndexName": "byStatus", "KeySchema": [{"AttributeName": "status", "KeyType": "HASH"}, {"AttributeName": "placedAt"}], "Projection": {"NonKeyAttributes": ["total"]}}],
		"LocalSecondaryIndexes": [
			{"IndexName": "byRegion", "KeySchema": [{"AttributeName": "customer"}, {"AttributeName": "region", "KeyType": "RANGE"}], "Projection": {"NonKeyAttributes": ["total"]}}]}}`)
	ask("DescribeTimeToLive", out.Orders, `{"TimeToLiveDescription": {"TimeToLiveStatus": "ENABLED", "AttributeName": "expiresAt"}}`)
	ask("ListTagsOfResource", out.Orders, `{"Tags": [{"Key": "team", "Value": "billing"}]}`)
}

func assertRepositories(t *testing.T, account *rig.Account, out grantOutputs) {
	const always = `"imageTagMutability": "IMMUTABLE", "imageScanningConfiguration": {"scanOnPush": true}`
	assertAnswer(t, account, "ecr", "DescribeRepositories", inputs{}, `{"repositories": [
		{"repositoryUri": "`+out.Images.URL+`", "encryptionConfiguration": {"encryptionType": "AES256"}, `+always+`},
		{"repositoryName": "shop/builds", "encryptionConfiguration": {"kmsKey": "`+out.Key+`"}, `+always+`}]}`)
	assertAnswer(t, account, "ecr", "ListTagsForResource", inputs{"resourceArn": out.Builds.Arn}, `{"tags": [{"Key": "team", "Value": "billing"}]}`)
	assertLifecycle(t, account, out.Images.Name, `{"tagStatus": "untagged", "countNumber": 14}`)
	assertLifecycle(t, account, out.Builds.Name, `{"tagStatus": "untagged", "countNumber": 3}`, `{"tagStatus": "tagged", "countType": "imageCountMoreThan", "countNumber": 500}`)
}

func assertLifecycle(t *testing.T, account *rig.Account, repository string, selections ...string) {
	t.Helper()
	var answer struct{ LifecyclePolicyText string }
	account.AskJSON("ecr", "GetLifecyclePolicy", inputs{"repositoryName": repository}, &answer)
	var got, wanted any
	require.NoError(t, json.Unmarshal([]byte(answer.LifecyclePolicyText), &got))
	require.NoError(t, json.Unmarshal([]byte(`{"rules": [{"selection": `+strings.Join(selections, `}, {"selection": `)+`}]}`), &wanted))
	assert.True(t, holds(got, wanted), answer.LifecyclePolicyText)
}

func assertRoles(t *testing.T, account *rig.Account, out grantOutputs) {
	role := rig.Must(account.IAM.GetRole(t.Context(), &iam.GetRoleInput{RoleName: new("shop-ci")}))(t).Role
	assert.Equal(t, out.Roles["ci"], *role.Arn)
	assert.Equal(t, "billing", *role.Tags[0].Value)
	provider := rig.Must(account.IAM.GetOpenIDConnectProvider(t.Context(), &iam.GetOpenIDConnectProviderInput{OpenIDConnectProviderArn: &out.Provider}))(t)
	assert.Equal(t, []string{"sts.amazonaws.com"}, provider.ClientIDList)
	profile := rig.Must(account.IAM.GetInstanceProfile(t.Context(), &iam.GetInstanceProfileInput{InstanceProfileName: &out.Profile}))(t).InstanceProfile
	assert.Equal(t, out.Roles["machine"], *profile.Roles[0].Arn)

	assert.Equal(t, map[string]string{"PAYMENTS_URL": out.Payments.URL, "ORDERS_TABLE": "orders", "USER_UPLOADS_BUCKET": out.Uploads}, out.Environment)
	assert.Contains(t, out.Secrets["DB_PASSWORD"], ":secret:shop-AbCdEf:password")
	assert.Equal(t, []string{"sg-0123456789abcdef0"}, out.Groups)
}

func TestTableAndRegistryEdits(t *testing.T) {
	t.Parallel()
	account, project := deploy(t, `name: edits
runtime: yaml
resources:
  orders:
    type: secopslog:index:Table
    properties:
      tableName: orders
      partitionKey: id
      sortKey: at
      localIndexes: {byDay: {sortKey: day}}
      keyTypes: {id: string}
  images:
    type: secopslog:index:Registry
    properties: {repositoryName: shop, untaggedDays: 14}
`)
	up := func(args ...string) rig.Result { return project.Blueprint(append([]string{"up", "--yes"}, args...)...) }
	ttlIs := func(status string) {
		t.Helper()
		assertAnswer(t, account, "dynamodb", "DescribeTimeToLive", inputs{"TableName": "orders"}, `{"TimeToLiveDescription": {"TimeToLiveStatus": "`+status+`"}}`)
	}

	// The provider shows no difference for a key's type. Stock Pulumi records the new one, which must not hide it.
	project.Edit("id: string", "id: number")
	const refusal = `cannot change the key "id" from string to number`
	project.Pulumi("up", "--yes", "--skip-preview", "--stack", "dev").Fails().Says(refusal)
	up("--allow-destroy", "orders", "--allow-harm", "orders").Fails().Says(refusal)

	project.Edit("id: number", "id: string")
	project.Edit("sortKey: day", "sortKey: day, attributes: []")
	up().Fails().Says(`cannot change the local index "byDay"`)
	project.Edit(", attributes: []", "")

	const ttl = "      ttl: {attribute: expiresAt}\n"
	project.Edit("      keyTypes: {id: string}\n", ttl+"      globalIndexes: {byEmail: {partitionKey: email}}\n")
	project.Edit("untaggedDays: 14", "untaggedDays: 7")
	up().Exits(1).Says("TTL is in the past", "untagged images older than 7 days")
	up("--allow-harm", "orders", "--allow-harm", "images").OK()
	ttlIs("ENABLED")
	assertLifecycle(t, account, "shop", `{"countNumber": 7}`)

	project.Edit(ttl, "      # ttl\n")
	up().Exits(1).Says("enabled: false")
	project.Edit("# ttl", "ttl: {attribute: expiresAt, enabled: false}")
	project.Edit("partitionKey: email", "partitionKey: login")
	up().OK().Says("until it is rebuilt: byEmail")
	ttlIs("DISABLED")
	project.Edit("ttl: {attribute: expiresAt, enabled: false}", "# ttl")
	requireSettled(t, project)

	// A replacement under a chosen name deletes first, through the protection.
	project.Edit("partitionKey: id", "partitionKey: number")
	up().Exits(1).Says("its items")
	up("--allow-destroy", "orders").OK()
	assertAnswer(t, account, "dynamodb", "DescribeTable", inputs{"TableName": "orders"},
		`{"Table": {"DeletionProtectionEnabled": true, "KeySchema": [{"AttributeName": "number"}, {"AttributeName": "at"}]}}`)
}
