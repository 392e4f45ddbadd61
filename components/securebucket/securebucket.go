// Package securebucket is an S3 bucket whose protections cannot be turned off.
package securebucket

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/grants"
	"github.com/secopslog/blueprint/components/kit"
)

// Args are a SecureBucket's inputs.
type Args struct {
	BucketName         pulumi.StringInput      `pulumi:"bucketName,optional" input:"identifier,unique" kind:"bucket name" doc:"The bucket's name, which must be globally unique. The default is the resource name plus a random suffix. Changing it replaces the bucket."`
	KmsKeyArn          pulumi.StringInput      `pulumi:"kmsKeyArn,optional" kind:"KMS key ARN" doc:"The ARN of a KMS key in the bucket's region. By default, objects are encrypted with S3 managed keys (SSE-S3)."`
	Lifecycle          *Lifecycle              `pulumi:"lifecycle,optional" doc:"Lifecycle settings that move objects to cheaper storage or expire them. By default, objects never move or expire."`
	ObjectLock         *ObjectLock             `pulumi:"objectLock,optional" input:"plain" doc:"Turns on Object Lock, which protects each new object version from deletion for a period. It cannot be turned off again."`
	AccessLogs         *AccessLogs             `pulumi:"accessLogs,optional" input:"plain" doc:"Sends this bucket's access logs to another bucket."`
	ReceivesAccessLogs pulumi.BoolInput        `pulumi:"receivesAccessLogs,optional" default:"false" doc:"Lets buckets in the same account deliver their access logs to this one. It cannot be combined with kmsKeyArn or objectLock."`
	Readers            pulumi.StringArrayInput `pulumi:"readers,optional" kind:"IAM principal ARN" doc:"ARNs of the IAM roles, users or accounts that can list and read objects. They also get access to the KMS key if it is an EncryptionKey's output. For a principal in another account, also attach readPolicy in that account."`
	Writers            pulumi.StringArrayInput `pulumi:"writers,optional" kind:"IAM principal ARN" doc:"ARNs of the IAM roles, users or accounts that can upload objects, but not delete them. They get access to the KMS key as readers do. For a principal in another account, also attach writePolicy in that account."`
	Deleters           pulumi.StringArrayInput `pulumi:"deleters,optional" kind:"IAM principal ARN" doc:"ARNs of the IAM roles, users or accounts that can delete objects, but not old versions. For a principal in another account, also allow s3:DeleteObject in that account."`
	PrefixAccess       []PrefixAccess          `pulumi:"prefixAccess,optional" input:"plain" doc:"Readers, writers and deleters whose access is limited to the objects under a prefix."`
	Services           []ServiceAccess         `pulumi:"services,optional" doc:"AWS services that can access the bucket, each on behalf of one source, such as a CloudFront distribution."`
	EventBridge        bool                    `pulumi:"eventBridge,optional" doc:"Sends the bucket's events to the account's default EventBridge bus. This replaces any other event notifications on the bucket."`
	Cors               []CorsRule              `pulumi:"cors,optional" input:"plain,max=100" doc:"CORS rules, which say which web origins can call the bucket from a browser. Their order is not kept, so rules that match the same request should give the same response."`
	ForceDestroy       pulumi.BoolInput        `pulumi:"forceDestroy,optional" default:"false" doc:"Deletes every object and version when the bucket is deleted, even under a GOVERNANCE lock. Otherwise deleting a bucket that is not empty fails."`
	ResetACL           bool                    `pulumi:"resetAcl,optional" doc:"For an imported bucket whose ACL gives others access. Resets the ACL to private, which S3 requires before ACLs can be disabled. Remove it after the first deployment, because it fails on a new bucket."`
	Tags               pulumi.StringMapInput   `pulumi:"tags,optional" doc:"Tags for the bucket."`
}

// Lifecycle says when objects move or expire.
type Lifecycle struct {
	ExpireAfterDays       pulumi.IntInput `pulumi:"expireAfterDays,optional" input:"min=1,max=36500" doc:"Expires an object this many days after it was created. It remains as an old (noncurrent) version until oldVersionDays deletes it."`
	OldVersionDays        pulumi.IntInput `pulumi:"oldVersionDays,optional" input:"min=1,max=36500" doc:"Permanently deletes an old (noncurrent) version this many days after the object was overwritten, deleted or expired."`
	Transitions           []Transition    `pulumi:"transitions,optional" doc:"Transitions to cheaper storage classes. Objects under 128 KB are not moved, because that would cost more than it saves."`
	Rules                 []LifecycleRule `pulumi:"rules,optional" input:"max=998" doc:"Lifecycle rules that apply only to the objects under a prefix. If several expirations apply to an object, the shortest wins."`
	AbortUploadsAfterDays pulumi.IntInput `pulumi:"abortUploadsAfterDays,optional" input:"min=1,max=36500" doc:"Aborts an incomplete multipart upload after this many days. The default is 7."`
}

// LifecycleRule says when the objects under a prefix move or expire.
type LifecycleRule struct {
	Prefix          pulumi.StringInput `pulumi:"prefix" input:"min=1,max=248" doc:"The key prefix that the rule applies to, such as tmp/."`
	ExpireAfterDays pulumi.IntInput    `pulumi:"expireAfterDays,optional" input:"min=1,max=36500" doc:"Expires an object this many days after it was created. It remains as an old (noncurrent) version until oldVersionDays deletes it."`
	OldVersionDays  pulumi.IntInput    `pulumi:"oldVersionDays,optional" input:"min=1,max=36500" doc:"Permanently deletes an old (noncurrent) version this many days after the object was overwritten, deleted or expired."`
	Transitions     []Transition       `pulumi:"transitions,optional" doc:"Transitions to cheaper storage classes for the objects under the prefix."`
}

// PrefixAccess lets principals use the objects under a prefix.
type PrefixAccess struct {
	Prefix   pulumi.StringInput      `pulumi:"prefix" input:"min=1,max=1024" doc:"The key prefix that the access is limited to, such as partner/."`
	Readers  pulumi.StringArrayInput `pulumi:"readers,optional" kind:"IAM principal ARN" doc:"ARNs of the IAM roles, users or accounts that can list and read the objects under the prefix."`
	Writers  pulumi.StringArrayInput `pulumi:"writers,optional" kind:"IAM principal ARN" doc:"ARNs of the IAM roles, users or accounts that can upload objects under the prefix."`
	Deleters pulumi.StringArrayInput `pulumi:"deleters,optional" kind:"IAM principal ARN" doc:"ARNs of the IAM roles, users or accounts that can delete objects under the prefix, but not old versions."`
}

// ServiceAccess lets an AWS service use the bucket for one source.
type ServiceAccess struct {
	Service   pulumi.StringInput `pulumi:"service" input:"enum=cloudfront|cloudtrail|loadBalancerLogs|logDelivery" doc:"cloudfront reads objects through origin access control. The others write logs: cloudtrail for a trail, loadBalancerLogs for an Application or Classic Load Balancer, and logDelivery for a Network Load Balancer or VPC flow logs."`
	SourceArn pulumi.StringInput `pulumi:"sourceArn" kind:"source ARN" doc:"The ARN of the distribution, trail or load balancer. Its name may end with *. For logDelivery it is arn:aws:logs:REGION:ACCOUNT:*."`
	Prefix    pulumi.StringInput `pulumi:"prefix,optional" input:"min=1,max=512" doc:"Limits the service to the objects under this prefix. Logs are written to AWSLogs/ below it."`
}

// Transition moves objects to a storage class.
type Transition struct {
	AfterDays    pulumi.IntInput    `pulumi:"afterDays" input:"min=0,max=36500" doc:"The object's age, in days, at which it moves."`
	StorageClass pulumi.StringInput `pulumi:"storageClass" input:"enum=STANDARD_IA|INTELLIGENT_TIERING|ONEZONE_IA|GLACIER_IR|GLACIER|DEEP_ARCHIVE" doc:"The storage class to move to."`
}

// ObjectLock is the default retention of new versions.
type ObjectLock struct {
	Mode pulumi.StringInput `pulumi:"mode" input:"enum=GOVERNANCE|COMPLIANCE" doc:"A GOVERNANCE lock can be bypassed with the s3:BypassGovernanceRetention permission. Nobody can bypass a COMPLIANCE lock, not even the account's root user."`
	Days pulumi.IntInput    `pulumi:"days" input:"min=1,max=36500" doc:"How many days each new version is protected."`
}

// AccessLogs says where access logs go.
type AccessLogs struct {
	Bucket pulumi.StringInput `pulumi:"bucket" input:"sourceNeeds=receivesAccessLogs" kind:"bucket name" doc:"The name of a bucket in the same account and region that has receivesAccessLogs: true."`
	Prefix pulumi.StringInput `pulumi:"prefix,optional" input:"max=512" doc:"The key prefix for the logs. The default is this bucket's name followed by a slash."`
}

// CorsRule lets web origins make certain requests.
type CorsRule struct {
	AllowedOrigins pulumi.StringArrayInput `pulumi:"allowedOrigins" input:"min=1" doc:"Origins such as https://app.example.com, each with at most one *."`
	AllowedMethods pulumi.StringArrayInput `pulumi:"allowedMethods" input:"min=1,enum=GET|HEAD|PUT|POST|DELETE" doc:"The HTTP methods that those origins can use."`
	AllowedHeaders pulumi.StringArrayInput `pulumi:"allowedHeaders,optional" doc:"The request headers that those origins can send, each with at most one *."`
	ExposeHeaders  pulumi.StringArrayInput `pulumi:"exposeHeaders,optional" doc:"The response headers that scripts may read."`
	MaxAgeSeconds  pulumi.IntInput         `pulumi:"maxAgeSeconds,optional" input:"min=0,max=2147483647" doc:"How long a browser may cache the preflight response."`
}

// SecureBucket is a deployed bucket.
type SecureBucket struct {
	pulumi.ResourceState
	kit.Stamp

	BucketName         pulumi.StringOutput `pulumi:"bucketName" kind:"bucket name" doc:"The bucket's name. It resolves after the bucket's security settings are applied."`
	Arn                pulumi.StringOutput `pulumi:"arn" kind:"bucket ARN" doc:"The bucket's ARN. It resolves after the bucket's security settings are applied."`
	RegionalDomainName pulumi.StringOutput `pulumi:"regionalDomainName" kind:"host name" doc:"The bucket's regional host name. S3's TLS certificate does not cover it if the bucket's name has a dot."`
	ReadPolicy         pulumi.StringOutput `pulumi:"readPolicy" kind:"IAM policy" doc:"An IAM policy document that allows listing and reading objects, and using the KMS key to do so."`
	WritePolicy        pulumi.StringOutput `pulumi:"writePolicy" kind:"IAM policy" doc:"An IAM policy document that allows uploading objects, and using the KMS key to do so."`
	Grants             kit.GrantMapOutput  `pulumi:"grants" doc:"Grants to list under uses in a Service or Role. With the key uploads, a grant sets the environment variable UPLOADS_BUCKET to the bucket's name."`
}

var component = kit.NewComponent(kit.Definition{
	Token: "secopslog:index:SecureBucket",
	Summary: "A private S3 bucket. It always has versioning, encryption, all four Block Public Access settings and disabled ACLs. " +
		"It requires TLS 1.2 or later, and cleans up incomplete multipart uploads.",
	Example: `reports:
  type: secopslog:index:SecureBucket
  properties:
    lifecycle:
      oldVersionDays: 90
      transitions:
        - {afterDays: 30, storageClass: STANDARD_IA}
    tags: {team: billing}
`,
	FormerTokens: []string{"secopslog:storage:SecureBucket"},
	Instead:      []string{awstypes.Bucket.Token, "aws:s3/bucket:Bucket", "aws-native:s3:Bucket"},
	Types: []kit.ResourceType{
		awstypes.Bucket, awstypes.BucketPublicAccessBlock, awstypes.BucketOwnershipControls, awstypes.BucketEncryption,
		awstypes.BucketVersioning, awstypes.BucketObjectLock, awstypes.BucketPolicy, awstypes.BucketLogging,
		awstypes.BucketCors, awstypes.BucketLifecycle, awstypes.BucketNotification, awstypes.BucketACL, awstypes.KMSGrant,
	},
	Rules: []kit.Rule{
		ruleBucketName, awstypes.RuleKMSKey, ruleLifecycle, awstypes.RulePrincipal, ruleAccessLogs, ruleKeyAccess, ruleCorsOrder, ruleDottedName,
		rulePrefix, ruleServiceAccess,
	},
	Grants:      grants.Bucket,
	CheckInputs: check,
	Import:      importBucket,
}, build)

// Entry is the catalog's entry.
var Entry = component.Entry

// New creates a SecureBucket in a Go program.
func New(ctx *pulumi.Context, name string, args Args, opts ...pulumi.ResourceOption) (*SecureBucket, error) {
	return component.New(ctx, name, args, opts...)
}
