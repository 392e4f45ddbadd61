package e2e

import (
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/tests/e2e/rig"
)

// Three buckets that were made by hand: one that takes logs through its ACL, an old and widely shared one that
// SecureBucket can express, and one with settings that it cannot.
func TestImportedBucketsLoseNothing(t *testing.T) {
	t.Parallel()
	account := rig.NewAccount(t)
	logs, shared, odd := liveBucket{t, account.S3, "acme-logs"}, liveBucket{t, account.S3, "acme-shared"}, liveBucket{t, account.S3, "acme-odd"}
	logs.make(s3.CreateBucketInput{ACL: "log-delivery-write"})
	makeSharedBucket(shared, logs.name)
	keyArn := makeOddBucket(account, odd)
	buckets := map[string]liveBucket{"logs": logs, "shared": shared, "odd": odd}
	before := map[string]map[string]string{}
	for name, bucket := range buckets {
		before[name] = bucket.everySetting()
	}
	judgeSharedBucket(account, shared.name)

	project := rig.NewStack(t, account, "name: acme\nruntime: yaml\n")
	imported := func(name string) rig.Result {
		return project.Blueprint("import", "SecureBucket", name, buckets[name].name, "--yes").OK()
	}
	assert.Empty(t, writesDuring(account, func() {
		imported("logs").Says("access log delivery")
		imported("shared").Says(partner, "plain HTTP", "ACLs will be disabled", "AllUsers", "versioning will be enabled", "the website", "uploaded")
		imported("odd").Says("the replication rules", `"OnlyFromOurNetwork"`, `"scratch"`, "Bucket Keys")

		// The need for consent outlasts a refresh.
		project.Blueprint("refresh", "--yes").OK()
		project.Blueprint("up", "--yes").Fails().Says("OnlyFromOurNetwork", "scratch", "--allow-harm odd")
	}))
	project.Blueprint("up", "--yes", "--allow-harm", "odd").OK()

	// Every other setting is as it was, and so is every version of every object.
	for name, changed := range map[string][]string{
		"logs":   {"acl", "block", "encryption", "lifecycle", "ownership", "policy", "versioning"},
		"shared": {"acl", "block", "encryption", "lifecycle", "ownership", "policy", "versioning"},
		"odd":    {"encryption", "lifecycle", "policy"},
	} {
		after := buckets[name].everySetting()
		for _, setting := range slices.Sorted(maps.Keys(after)) {
			assert.Equal(t, slices.Contains(changed, setting), after[setting] != before[name][setting],
				"whether %s of %s changed:\n%s\n%s", setting, name, before[name][setting], after[setting])
		}
		buckets[name].assertProtected()
	}
	assert.Equal(t, retention{expireAfterDays: 7}, shared.retention("tmp/"))
	assert.Equal(t, retention{0, 90, map[string]int32{"GLACIER": 365}}, shared.retention(""))
	assert.Len(t, shared.lifecycle(), 3)
	assert.Equal(t, retention{expireAfterDays: 30}, odd.retention("exports/"))
	assert.Len(t, odd.lifecycle(), 2, "a rule for a tag must not become one for every object")
	odd.assertEncryptedWith(keyArn)
	judgeSharedBucket(account, shared.name)
	judgeTLS(account, shared.name)
	judgeLogDelivery(account, logs.name, shared.name)

	requireSettled(t, project)
	project.Pulumi("preview", "--stack", "dev", "--refresh", "--diff", "--expect-no-changes").OK()
}

func (b liveBucket) make(input s3.CreateBucketInput) {
	input.Bucket = &b.name
	rig.Must(b.s3.CreateBucket(b.t.Context(), &input))(b.t)
	b.putObject()
}

// putPolicy takes statements in which BUCKET stands for its ARN.
func (b liveBucket) putPolicy(statements string) {
	policy := `{"Version": "2012-10-17", "Statement": [` + strings.ReplaceAll(statements, "BUCKET", b.arn()) + `]}`
	rig.Must(b.s3.PutBucketPolicy(b.t.Context(), &s3.PutBucketPolicyInput{Bucket: &b.name, Policy: &policy}))(b.t)
}

func (b liveBucket) putLifecycle(rules ...s3types.LifecycleRule) {
	input := &s3.PutBucketLifecycleConfigurationInput{Bucket: &b.name, LifecycleConfiguration: &s3types.BucketLifecycleConfiguration{Rules: rules}}
	rig.Must(b.s3.PutBucketLifecycleConfiguration(b.t.Context(), input))(b.t)
}

func expiring(id string, days int32, filter s3types.LifecycleRuleFilter) s3types.LifecycleRule {
	return s3types.LifecycleRule{ID: &id, Status: "Enabled", Filter: &filter, Expiration: &s3types.LifecycleExpiration{Days: &days}}
}

const supplier, distribution = "arn:aws:iam::111122223333:role/supplier", "arn:aws:cloudfront::111122223333:distribution/E1"

func makeSharedBucket(b liveBucket, logBucket string) {
	t, ctx := b.t, b.t.Context()
	b.make(s3.CreateBucketInput{ACL: "public-read"})
	for _, status := range []s3types.BucketVersioningStatus{"Enabled", "Suspended"} {
		b.putObject()
		rig.Must(b.s3.PutBucketVersioning(ctx, &s3.PutBucketVersioningInput{Bucket: &b.name, VersioningConfiguration: &s3types.VersioningConfiguration{Status: status}}))(t)
		b.putObject()
	}
	b.putPolicy(`
		{"Sid": "Partner", "Effect": "Allow", "Principal": {"AWS": "` + partner + `"}, "Action": ["s3:GetObject", "s3:ListBucket"], "Resource": ["BUCKET", "BUCKET/*"]},
		{"Effect": "Allow", "Principal": {"AWS": "` + supplier + `"}, "Action": ["s3:PutObject", "s3:DeleteObject"], "Resource": "BUCKET/in/*"},
		{"Effect": "Allow", "Principal": {"Service": "cloudfront.amazonaws.com"}, "Action": "s3:GetObject", "Resource": "BUCKET/site/*",
			"Condition": {"StringEquals": {"AWS:SourceArn": "` + distribution + `"}}}`)
	b.putLifecycle(expiring("tmp", 7, s3types.LifecycleRuleFilter{Prefix: new("tmp/")}), s3types.LifecycleRule{
		ID: new("archive"), Status: "Enabled", Filter: &s3types.LifecycleRuleFilter{Prefix: new("")},
		Transitions:                 []s3types.Transition{{Days: new(int32(365)), StorageClass: "GLACIER"}},
		NoncurrentVersionExpiration: &s3types.NoncurrentVersionExpiration{NoncurrentDays: new(int32(90))},
	})
	rig.Must(b.s3.PutBucketCors(ctx, &s3.PutBucketCorsInput{Bucket: &b.name, CORSConfiguration: &s3types.CORSConfiguration{CORSRules: []s3types.CORSRule{
		{AllowedOrigins: []string{"https://app.example.com"}, AllowedMethods: []string{"GET", "PUT"}, ExposeHeaders: []string{"ETag"}, MaxAgeSeconds: new(int32(600))},
	}}}))(t)
	rig.Must(b.s3.PutBucketNotificationConfiguration(ctx, &s3.PutBucketNotificationConfigurationInput{Bucket: &b.name, NotificationConfiguration: &s3types.NotificationConfiguration{
		QueueConfigurations: []s3types.QueueConfiguration{{Id: new("new"), QueueArn: new("arn:aws:sqs:us-east-1:111122223333:uploaded"), Events: []s3types.Event{"s3:ObjectCreated:*"}}},
	}}))(t)
	rig.Must(b.s3.PutBucketLogging(ctx, &s3.PutBucketLoggingInput{Bucket: &b.name, BucketLoggingStatus: &s3types.BucketLoggingStatus{
		LoggingEnabled: &s3types.LoggingEnabled{TargetBucket: &logBucket, TargetPrefix: new("shared-")},
	}}))(t)
	rig.Must(b.s3.PutBucketWebsite(ctx, &s3.PutBucketWebsiteInput{Bucket: &b.name, WebsiteConfiguration: &s3types.WebsiteConfiguration{
		IndexDocument: &s3types.IndexDocument{Suffix: new("index.html")},
	}}))(t)
	rig.Must(b.s3.PutBucketTagging(ctx, &s3.PutBucketTaggingInput{Bucket: &b.name, Tagging: &s3types.Tagging{TagSet: []s3types.Tag{{Key: new("cost-centre"), Value: new("0042")}}}}))(t)
}

// judgeSharedBucket holds both for the policy that was written by hand and for the one that takes its place.
func judgeSharedBucket(account *rig.Account, name string) {
	bucket, cloudfront := account.Bucket(name), rig.Principal{Name: "cloudfront.amazonaws.com"}
	account.Allows(rig.Admin(partner), "s3:ListBucket", bucket)
	account.Allows(rig.Admin(partner), "s3:GetObject", bucket.Sub("/a.csv"))
	account.Denies(rig.Admin(partner), "s3:PutObject s3:DeleteObject", bucket.Sub("/in/a.csv"))
	account.Allows(rig.Admin(supplier), "s3:PutObject s3:DeleteObject", bucket.Sub("/in/a.csv"))
	account.Denies(rig.Admin(supplier), "s3:GetObject", bucket.Sub("/in/a.csv"))
	account.Denies(rig.Admin(supplier), "s3:PutObject s3:DeleteObject", bucket.Sub("/a.csv"))
	account.Allows(cloudfront, "s3:GetObject", bucket.Sub("/site/index.html"), "aws:SourceArn="+distribution)
	account.Denies(cloudfront, "s3:GetObject", bucket.Sub("/site/index.html"), "aws:SourceArn="+distribution+"2")
	account.Denies(cloudfront, "s3:GetObject", bucket.Sub("/a.csv"), "aws:SourceArn="+distribution)
}

func makeOddBucket(account *rig.Account, b liveBucket) (keyArn string) {
	t, ctx := b.t, b.t.Context()
	b.make(s3.CreateBucketInput{ObjectLockEnabledForBucket: new(true), ObjectOwnership: "BucketOwnerEnforced"})
	key := rig.Must(account.KMS.CreateKey(ctx, &kms.CreateKeyInput{}))(t).KeyMetadata
	rig.Must(account.KMS.CreateAlias(ctx, &kms.CreateAliasInput{AliasName: new("alias/odd"), TargetKeyId: key.KeyId}))(t)
	rig.Must(b.s3.PutBucketEncryption(ctx, &s3.PutBucketEncryptionInput{Bucket: &b.name, ServerSideEncryptionConfiguration: &s3types.ServerSideEncryptionConfiguration{
		Rules: []s3types.ServerSideEncryptionRule{{ApplyServerSideEncryptionByDefault: &s3types.ServerSideEncryptionByDefault{SSEAlgorithm: "aws:kms", KMSMasterKeyID: new("alias/odd")}}},
	}}))(t)
	rig.Must(b.s3.PutPublicAccessBlock(ctx, &s3.PutPublicAccessBlockInput{Bucket: &b.name, PublicAccessBlockConfiguration: publicAccessBlock(true)}))(t)
	rig.Must(b.s3.PutObjectLockConfiguration(ctx, &s3.PutObjectLockConfigurationInput{Bucket: &b.name, ObjectLockConfiguration: &s3types.ObjectLockConfiguration{
		ObjectLockEnabled: "Enabled", Rule: &s3types.ObjectLockRule{DefaultRetention: &s3types.DefaultRetention{Mode: "COMPLIANCE", Days: new(int32(30))}},
	}}))(t)
	rig.Must(b.s3.PutBucketNotificationConfiguration(ctx, &s3.PutBucketNotificationConfigurationInput{Bucket: &b.name, NotificationConfiguration: &s3types.NotificationConfiguration{
		EventBridgeConfiguration: &s3types.EventBridgeConfiguration{},
	}}))(t)
	rig.Must(b.s3.PutBucketReplication(ctx, &s3.PutBucketReplicationInput{Bucket: &b.name, ReplicationConfiguration: &s3types.ReplicationConfiguration{
		Role:  new(ownRole(account, "replication")),
		Rules: []s3types.ReplicationRule{{ID: new("copy"), Status: "Enabled", Destination: &s3types.Destination{Bucket: new("arn:aws:s3:::acme-copy")}}},
	}}))(t)
	b.putPolicy(`{"Sid": "OnlyFromOurNetwork", "Effect": "Deny", "Principal": "*", "Action": "s3:DeleteObject", "Resource": "BUCKET/*",
		"Condition": {"StringNotEquals": {"aws:SourceVpce": "vpce-1a2b3c4d"}}}`)
	b.putLifecycle(expiring("exports", 30, s3types.LifecycleRuleFilter{Prefix: new("exports/")}),
		expiring("scratch", 1, s3types.LifecycleRuleFilter{Tag: &s3types.Tag{Key: new("scratch"), Value: new("yes")}}))
	return *key.Arn
}

// everySetting gives all that S3 says of a bucket, as JSON. A setting that the bucket lacks is null.
func (b liveBucket) everySetting() map[string]string {
	t, ctx, name := b.t, b.t.Context(), &b.name
	text := func(answer any, err error) string {
		if err != nil {
			require.ErrorContains(t, err, "StatusCode: 404")
		}
		return string(rig.Must(json.Marshal(answer))(t))
	}
	versions := rig.Must(b.s3.ListObjectVersions(ctx, &s3.ListObjectVersionsInput{Bucket: name, Prefix: new(objectKey)}))(t) // Logs keep arriving.
	require.NotEmpty(t, versions.Versions)
	var contents []byte
	for _, version := range versions.Versions {
		object := rig.Must(b.s3.GetObject(ctx, &s3.GetObjectInput{Bucket: name, Key: version.Key, VersionId: version.VersionId}))(t)
		contents = append(contents, rig.Must(io.ReadAll(object.Body))(t)...)
		require.NoError(t, object.Body.Close())
	}
	return map[string]string{
		"contents":      string(contents),
		"versions":      text(versions, nil),
		"acl":           text(b.s3.GetBucketAcl(ctx, &s3.GetBucketAclInput{Bucket: name})),
		"block":         text(b.s3.GetPublicAccessBlock(ctx, &s3.GetPublicAccessBlockInput{Bucket: name})),
		"cors":          text(b.s3.GetBucketCors(ctx, &s3.GetBucketCorsInput{Bucket: name})),
		"encryption":    text(b.s3.GetBucketEncryption(ctx, &s3.GetBucketEncryptionInput{Bucket: name})),
		"lifecycle":     text(b.s3.GetBucketLifecycleConfiguration(ctx, &s3.GetBucketLifecycleConfigurationInput{Bucket: name})),
		"lock":          text(b.s3.GetObjectLockConfiguration(ctx, &s3.GetObjectLockConfigurationInput{Bucket: name})),
		"logging":       text(b.s3.GetBucketLogging(ctx, &s3.GetBucketLoggingInput{Bucket: name})),
		"notifications": text(b.notifications(), nil),
		"ownership":     text(b.s3.GetBucketOwnershipControls(ctx, &s3.GetBucketOwnershipControlsInput{Bucket: name})),
		"policy":        text(b.s3.GetBucketPolicy(ctx, &s3.GetBucketPolicyInput{Bucket: name})),
		"replication":   text(b.s3.GetBucketReplication(ctx, &s3.GetBucketReplicationInput{Bucket: name})),
		"tags":          text(b.s3.GetBucketTagging(ctx, &s3.GetBucketTaggingInput{Bucket: name})),
		"versioning":    text(b.s3.GetBucketVersioning(ctx, &s3.GetBucketVersioningInput{Bucket: name})),
		"website":       text(b.s3.GetBucketWebsite(ctx, &s3.GetBucketWebsiteInput{Bucket: name})),
	}
}
