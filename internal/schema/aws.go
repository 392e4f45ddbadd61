package schema

import (
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/region"
)

// awsSettings is the subset of the AWS provider that a blueprint may set. It
// leaves out whatever reads a file, redirects requests or skips the account check.
type awsSettings struct {
	Region               string          `pulumi:"region,optional" doc:"The AWS region, such as eu-west-1."`
	Profile              string          `pulumi:"profile,optional" doc:"The profile in the shared AWS configuration."`
	AssumeRole           *awsAssumeRole  `pulumi:"assumeRole,optional" doc:"A role to assume for every request."`
	AllowedAccountIDs    []string        `pulumi:"allowedAccountIds,optional" doc:"The only accounts that may be deployed to."`
	ForbiddenAccountIDs  []string        `pulumi:"forbiddenAccountIds,optional" input:"excludes=allowedAccountIds" doc:"Accounts that may not be deployed to."`
	DefaultTags          *awsDefaultTags `pulumi:"defaultTags,optional" doc:"Tags for every resource of the provider."`
	IgnoreTags           *awsIgnoreTags  `pulumi:"ignoreTags,optional" doc:"Tags to ignore, because other tools manage them."`
	MaxRetries           int             `pulumi:"maxRetries,optional" input:"min=0" doc:"How many times a failed request is retried."`
	RetryMode            string          `pulumi:"retryMode,optional" input:"enum=standard|adaptive" doc:"The retry strategy of the AWS SDK."`
	StsRegion            string          `pulumi:"stsRegion,optional" doc:"The region in which roles are assumed."`
	UseFipsEndpoint      bool            `pulumi:"useFipsEndpoint,optional" doc:"Whether to use AWS's FIPS endpoints."`
	UseDualstackEndpoint bool            `pulumi:"useDualstackEndpoint,optional" doc:"Whether to use AWS's IPv4 and IPv6 endpoints."`
	S3UsePathStyle       bool            `pulumi:"s3UsePathStyle,optional" doc:"Whether to use path-style S3 URLs."`
	SkipRegionValidation bool            `pulumi:"skipRegionValidation,optional" doc:"Whether to allow a region that is newer than the provider."`
	AccessKey            string          `pulumi:"accessKey,optional" provider:"secret" doc:"An access key id, from encrypted config only."`
	SecretKey            string          `pulumi:"secretKey,optional" provider:"secret" doc:"A secret access key, from encrypted config only."`
	Token                string          `pulumi:"token,optional" provider:"secret" doc:"A session token, from encrypted config only."`
}

type awsAssumeRole struct {
	RoleArn           string            `pulumi:"roleArn" kind:"IAM principal ARN" doc:"The ARN of the role."`
	SessionName       string            `pulumi:"sessionName,optional" input:"min=2,max=64" doc:"The session's name in CloudTrail."`
	ExternalID        string            `pulumi:"externalId,optional" doc:"The external id that the role's trust policy asks for."`
	Duration          string            `pulumi:"duration,optional" doc:"How long the session lasts, from 15m to 12h."`
	SourceIdentity    string            `pulumi:"sourceIdentity,optional" doc:"The source identity of the session, which CloudTrail records."`
	Policy            string            `pulumi:"policy,optional" doc:"An IAM policy, as JSON, that further restricts the session's permissions."`
	PolicyArns        []string          `pulumi:"policyArns,optional" doc:"ARNs of managed policies that further restrict the session's permissions."`
	Tags              map[string]string `pulumi:"tags,optional" doc:"Session tags."`
	TransitiveTagKeys []string          `pulumi:"transitiveTagKeys,optional" doc:"Session tags to pass on to chained roles."`
}

type awsDefaultTags struct {
	Tags map[string]string `pulumi:"tags,optional" doc:"The tags, by key."`
}

type awsIgnoreTags struct {
	Keys        []string `pulumi:"keys,optional" doc:"Tag keys to ignore."`
	KeyPrefixes []string `pulumi:"keyPrefixes,optional" doc:"Tag key prefixes to ignore."`
}

func awsProvider() *Type {
	type outputs struct {
		Region  string `pulumi:"region"`
		Profile string `pulumi:"profile"`
	}
	return &Type{Class: Provider, Package: "aws", Version: kit.AWSVersion, Offered: true, Entry: &kit.Entry{
		Definition: kit.Definition{
			Token: AWSProvider, Summary: "An explicit AWS provider, for deploying to another region or account, or with another role.", CheckInputs: checkAWS,
		},
		Inputs: kit.ShapeOf[awsSettings](), Outputs: kit.ShapeOf[outputs](),
	}}
}

func checkAWS(in kit.Value, _ kit.Target) {
	checkRegion(in.Field("region"))
	checkRegion(in.Field("stsRegion"))
	kit.CheckTags(in.Field("defaultTags").Field("tags"), kit.Target{})
	for _, list := range []string{"allowedAccountIds", "forbiddenAccountIds"} {
		for _, account := range in.Field(list).Items() {
			if id, known := account.Text(); known && (len(id) != 12 || strings.Trim(id, "0123456789") != "") {
				account.Fail(kit.RuleInputValue, "is not an AWS account id", "write all 12 digits, in quotes")
			}
		}
	}
	role := in.Field("assumeRole")
	if text, known := role.Field("roleArn").Text(); known {
		if parsed, err := arn.Parse(text); err != nil || parsed.Service != "iam" || !strings.HasPrefix(parsed.Resource, "role/") {
			role.Field("roleArn").Fail(kit.RuleInputValue, "is not an IAM role ARN", "write arn:aws:iam::ACCOUNT:role/NAME")
		}
	}
	if text, known := role.Field("duration").Text(); known {
		if duration, err := time.ParseDuration(text); err != nil || duration < 15*time.Minute || duration > 12*time.Hour {
			role.Field("duration").Fail(kit.RuleInputValue, "is not a valid session duration", "write a duration from 15m to 12h")
		}
	}
}

func checkRegion(v kit.Value) {
	switch name, known := v.Text(); {
	case !known || region.Known(name):
	case CouldBeRegion(name):
		v.Warn(kit.RuleInputValue, "is not a region that this version of blueprint knows, so its zones are not checked", kit.Suggest(name, region.Names()))
	default:
		v.Fail(kit.RuleInputValue, "is not an AWS region", kit.Suggest(name, region.Names()))
	}
}

// CouldBeRegion reports whether a name has the form of a region's, as a new region's would.
func CouldBeRegion(name string) bool { return regionForm().MatchString(name) }

var regionForm = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[a-z]{2}(sc-[a-z]{2}|-gov|-iso[a-z]?)?-(central|east|west|(north|south)(east|west)?)-[1-9]\d?$`)
})
