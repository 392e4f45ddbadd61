package e2e

import (
	"slices"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	kmstypes "github.com/aws/aws-sdk-go-v2/service/kms/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/tests/e2e/rig"
)

func TestBucketAndKeyInputs(t *testing.T) {
	t.Parallel()
	account, project := deploy(t, testdata(t, "inputs/buckets.yaml"))
	var out struct{ Key, Plain, Logs, Arn, Domain, ReadPolicy, WritePolicy string }
	project.Outputs(&out)
	plain, logs := liveBucket{t, account.S3, out.Plain}, liveBucket{t, account.S3, out.Logs}
	ledger := liveBucket{t, account.S3, "every-input-ledger"}
	for _, bucket := range []liveBucket{plain, logs, ledger} {
		bucket.assertProtected()
	}

	assert.Regexp(t, `^plain-bucket-[0-9a-f]{7}$`, plain.name)
	assert.Zero(t, plain.retention(""), "nothing expires by default")
	assert.EqualValues(t, "AES256", plain.encryption().ApplyServerSideEncryptionByDefault.SSEAlgorithm)
	assert.False(t, aws.ToBool(plain.encryption().BucketKeyEnabled))
	assert.Len(t, plain.policy().Statement, 2, "nobody is let in by default")

	assert.Equal(t, ledger.arn(), out.Arn)
	assert.Equal(t, ledger.name+".s3."+rig.Region+".amazonaws.com", out.Domain)
	ledger.assertEncryptedWith(out.Key)
	assertLedgerSettings(t, ledger, logs.name)
	assertKeySettings(t, account, out.Key)

	judgeTLS(account, plain.name)
	judgeTLS(account, logs.name)
	judgeLogDelivery(account, logs.name, plain.name)
	judgeReadersAndWriters(t, account, ledger.name, out.Key, out.ReadPolicy, out.WritePolicy)
	judgeDeletersAndPrefixes(t, account, ledger.name, out.Key)
	judgeServices(account, ledger.name, logs.name, out.Key)
	judgeKeyPolicy(account, out.Key)
	assertEveryPolicyIsJudged(t, account, project)

	project.Blueprint("preview", "--refresh", "--diff", "--expect-no-changes").OK().Says("services[0] of ledger has a source in a different account")
	assertSandboxDiffsAlike(t, project)
	assertExportPlansNoChange(t, project)

	logs.putObject() // forceDestroy has to get past it.
	assertDestroyLeavesNothing(t, account, project)
	assert.WithinDuration(t, time.Now().AddDate(0, 0, 30), *describeKey(t, account, out.Key).DeletionDate, 12*time.Hour)
}

func assertLedgerSettings(t *testing.T, ledger liveBucket, logBucket string) {
	assert.Equal(t, retention{400, 45, map[string]int32{"STANDARD_IA": 30, "GLACIER": 120}}, ledger.retention(""))
	assert.Equal(t, retention{20, 1, map[string]int32{"INTELLIGENT_TIERING": 0}}, ledger.retention("tmp/"))
	assert.True(t, slices.ContainsFunc(ledger.lifecycle(), func(rule s3types.LifecycleRule) bool {
		return rule.AbortIncompleteMultipartUpload != nil && *rule.AbortIncompleteMultipartUpload.DaysAfterInitiation == 2
	}))
	assert.NotNil(t, ledger.notifications().EventBridgeConfiguration)
	assert.Equal(t, "GOVERNANCE for 7 days", ledger.objectLock())
	assert.Equal(t, map[string]string{"team": "billing"}, ledger.tags())

	logging := rig.Must(ledger.s3.GetBucketLogging(t.Context(), &s3.GetBucketLoggingInput{Bucket: &ledger.name}))(t).LoggingEnabled
	require.NotNil(t, logging)
	assert.Equal(t, logBucket, *logging.TargetBucket)
	assert.Equal(t, "ledger/", *logging.TargetPrefix)

	cors := rig.Must(ledger.s3.GetBucketCors(t.Context(), &s3.GetBucketCorsInput{Bucket: &ledger.name}))(t).CORSRules
	require.Len(t, cors, 1)
	assert.Equal(t, []string{"https://app.example.com"}, cors[0].AllowedOrigins)
	assert.ElementsMatch(t, []string{"GET", "PUT"}, cors[0].AllowedMethods)
	assert.Equal(t, []string{"Content-Type"}, cors[0].AllowedHeaders)
	assert.Equal(t, []string{"ETag"}, cors[0].ExposeHeaders)
	assert.Equal(t, aws.Int32(600), cors[0].MaxAgeSeconds)
}

func assertKeySettings(t *testing.T, account *rig.Account, arn string) {
	ctx := t.Context()
	key := describeKey(t, account, arn)
	assert.Equal(t, kmstypes.KeyStateEnabled, key.KeyState)
	assert.Equal(t, "For the ledger", *key.Description)
	assert.True(t, rig.Must(account.KMS.GetKeyRotationStatus(ctx, &kms.GetKeyRotationStatusInput{KeyId: key.KeyId}))(t).KeyRotationEnabled)
	aliases := rig.Must(account.KMS.ListAliases(ctx, &kms.ListAliasesInput{KeyId: key.KeyId}))(t).Aliases
	require.Len(t, aliases, 1)
	assert.Equal(t, "alias/ledger", *aliases[0].AliasName)
	tags := rig.Must(account.KMS.ListResourceTags(ctx, &kms.ListResourceTagsInput{KeyId: key.KeyId}))(t).Tags
	assert.Contains(t, tags, kmstypes.Tag{TagKey: new("team"), TagValue: new("billing")})
}

func describeKey(t *testing.T, account *rig.Account, arn string) *kmstypes.KeyMetadata {
	t.Helper()
	return rig.Must(account.KMS.DescribeKey(t.Context(), &kms.DescribeKeyInput{KeyId: &arn}))(t).KeyMetadata
}
