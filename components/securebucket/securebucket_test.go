package securebucket_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/kit/kittest"
	"github.com/secopslog/blueprint/components/securebucket"
)

const (
	key    = "arn:aws:kms:us-east-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab"
	reader = "arn:aws:iam::111122223333:role/auditor"
)

func TestChecks(t *testing.T) {
	var manyReaders string
	for i := range 400 {
		manyReaders += fmt.Sprintf("'arn:aws:iam::123456789012:role/a-rather-long-name-%d',", i)
	}
	const distribution, balancer = "arn:aws:cloudfront::123456789012:distribution/", "arn:aws:elasticloadbalancing:us-east-1:123456789012:loadbalancer/"
	service := func(name, source, more string) string {
		return fmt.Sprintf("services: [{service: %s, sourceArn: %q, %s}]", name, source, more)
	}
	kittest.CheckCases(t, securebucket.Entry, []kittest.Case{
		{Inputs: `{}`},
		{Inputs: `{bucketName: <unknown>, kmsKeyArn: <unknown>, lifecycle: <unknown>, readers: <unknown>}`},
		{Inputs: `{bucketName: acme-reports-1}`, Target: &kit.Target{Name: "Not_Used"}},
		{Inputs: `{bucketName: acme.reports}`, Want: "warning dotted-bucket-name"},
		{Inputs: `{accessLogs: {bucket: acme.logs}}`},
		{Inputs: `{}`, Target: &kit.Target{Name: "CamelCase" + strings.Repeat("x", 39)}},
		{Inputs: `{}`, Target: &kit.Target{Name: strings.Repeat("x", 49)}, Want: "shorten the resource's name to 48"},
		{Inputs: `{}`, Target: &kit.Target{Name: "My_Logs"}, Want: `generated-name: the name "My_Logs"`},
		{Inputs: `{}`, Target: &kit.Target{Name: "xn-"}, Want: "reserved prefix xn--"},
		{Inputs: `{bucketName: My_Logs}`, Want: "write my-logs"},
		{Inputs: `{bucketName: ab}`, Want: "has 2 characters"},
		{Inputs: `{bucketName: a..b}`, Want: "two dots"},
		{Inputs: `{bucketName: logs-}`, Want: "start and end"},
		{Inputs: `{bucketName: 192.168.5.4}`, Want: "IP address"},
		{Inputs: `{bucketName: plan-an}`, Want: "reserved suffix -an"},
		{Inputs: `{bucketName: <secret>hunter2}`, Want: "secret-in-name: bucketName contains a secret"},

		{Inputs: `{kmsKeyArn: "` + key + `"}`},
		{Inputs: `{kmsKeyArn: alias/mine}`, Want: "kms-key: kmsKeyArn \"alias/mine\" is not the ARN"},
		{Inputs: `{kmsKeyArn: "` + key + `"}`, Target: &kit.Target{Region: "eu-west-1"}, Want: "is in us-east-1, but the bucket is in eu-west-1"},
		{Inputs: `{kmsKeyArn: "` + strings.Replace(key, "us-east-1", "cn-north-1", 1) + `"}`, Target: &kit.Target{}, Want: "arn:aws-cn"},
		{Inputs: `{kmsKeyArn: "` + key + `", writers: <unknown>}`, Want: "warning key-access: writers"},
		{Inputs: `{kmsKeyArn: "` + key + `", readers: []}`},
		{Inputs: `{kmsKeyArn: <unknown>, readers: ["` + reader + `"]}`},

		{Inputs: `{lifecycle: {transitions: [{afterDays: 94, storageClass: DEEP_ARCHIVE}, {afterDays: 4, storageClass: GLACIER_IR}], expireAfterDays: 95}}`},
		{Inputs: `{lifecycle: {transitions: [{afterDays: 4, storageClass: GLACIER_IR}, {afterDays: 93, storageClass: GLACIER}]}}`, Want: "at least 90 days"},
		{Inputs: `{lifecycle: {transitions: [{afterDays: 30, storageClass: ONEZONE_IA}, {afterDays: 99, storageClass: GLACIER_IR}]}}`, Want: "cannot follow"},
		{Inputs: `{lifecycle: {transitions: [{afterDays: 30, storageClass: GLACIER}], expireAfterDays: 30}}`, Want: "expireAfterDays 30 is not after"},
		{Inputs: `{lifecycle: {transitions: [{afterDays: 7, storageClass: STANDARD_IA}]}}`, Want: "warning lifecycle"},
		{Inputs: `{lifecycle: {oldVersionDays: 0}}`, Want: "use 1 to 36500"},
		{Inputs: `{lifecycle: {expireAfterDays: 9, rules: [{prefix: a/, expireAfterDays: 9}, {prefix: a/b/, expireAfterDays: 1, oldVersionDays: 99}]}}`},
		{Inputs: `{lifecycle: {rules: [{prefix: <unknown>, expireAfterDays: 1}, {prefix: a/, expireAfterDays: 9}]}}`},
		{Inputs: `{lifecycle: {expireAfterDays: 9, rules: [{prefix: keep/, expireAfterDays: 10}]}}`, Want: "has no effect: lifecycle.expireAfterDays 9"},
		{Inputs: `{lifecycle: {rules: [{prefix: a/b/, oldVersionDays: 10}, {prefix: a/, oldVersionDays: 9}]}}`, Want: "has no effect"},
		{Inputs: `{lifecycle: {rules: [{prefix: a/, expireAfterDays: 1}, {prefix: a/, oldVersionDays: 1}]}}`, Want: "merge the two rules"},
		{Inputs: `{lifecycle: {rules: [{prefix: keep/}]}}`, Want: "does not exempt"},
		{Inputs: `{lifecycle: {rules: [{prefix: "tmp/*", expireAfterDays: 1}]}}`, Want: "cannot have wildcards"},
		{Inputs: `{lifecycle: {rules: [{prefix: /tmp/, expireAfterDays: 1}]}}`, Want: "warning prefix"},
		{Inputs: `{lifecycle: {rules: [{prefix: a/, expireAfterDays: 1, transitions: [{afterDays: 1, storageClass: GLACIER}]}]}}`, Want: "is not after"},

		{Inputs: `{readers: ["arn:aws:iam::123456789012:root", "arn:aws:iam::123456789012:role/team/app"]}`},
		{Inputs: `{readers: ["*"]}`, Want: "wildcard"},
		{Inputs: `{writers: ["arn:aws:iam::123456789012:role/app-?"]}`, Want: "wildcard"},
		{Inputs: `{writers: ["123456789012"]}`, Want: "is not the ARN"},
		{Inputs: `{writers: ["arn:aws-cn:iam::123456789012:root"]}`, Want: "not in the same AWS partition"},
		{Inputs: `{readers: [` + manyReaders + `]}`, Want: "20 KB"},

		{Inputs: `{deleters: ["*"]}`, Want: "wildcard"},
		{Inputs: `{prefixAccess: [{prefix: a/, readers: ["` + reader + `"]}, {prefix: <unknown>, deleters: <unknown>}]}`},
		{Inputs: `{prefixAccess: [{prefix: a/, writers: [` + manyReaders + `]}]}`, Want: "20 KB"},
		{Inputs: `{prefixAccess: [{prefix: a/, writers: ["*"]}]}`, Want: "wildcard"},
		{Inputs: `{prefixAccess: [{prefix: a/}]}`, Want: "gives nobody access"},
		{Inputs: `{prefixAccess: [{prefix: "a/*", readers: []}]}`, Want: "cannot have wildcards"},
		{Inputs: `{prefixAccess: [{prefix: "a?/", readers: []}]}`, Want: "cannot have wildcards"},
		{Inputs: `{prefixAccess: [{prefix: "${aws:username}/", readers: []}]}`, Want: "cannot have wildcards or variables"},
		{Inputs: `{prefixAccess: [{prefix: "", readers: []}]}`, Want: "has 0 characters"},
		{Inputs: `{prefixAccess: [{prefix: acme, readers: []}]}`, Want: `warning prefix: prefixAccess[0].prefix "acme" also matches`},
		{Inputs: `{kmsKeyArn: "` + key + `", prefixAccess: [{prefix: a/, readers: <unknown>}]}`, Want: "warning key-access: prefixAccess[0].readers"},

		{Inputs: `{services: <unknown>}`},
		{Inputs: "{" + service("cloudfront", distribution+"E1", "prefix: site/") + "}"},
		{Inputs: "{" + service("loadBalancerLogs", balancer+"*", "") + "}"},
		{Inputs: "{" + service("logDelivery", "arn:aws:logs:us-east-1:123456789012:*", "") + "}"},
		{Inputs: "{" + service("cloudfront", "arn:aws:cloudfront::*:distribution/E1", "") + "}", Want: "a * is allowed only as NAME"},
		{Inputs: "{" + service("cloudfront", "*", "") + "}", Want: "a * is allowed only as NAME"},
		{Inputs: "{" + service("cloudtrail", distribution+"E1", "") + "}", Want: "is not a valid source ARN for cloudtrail"},
		{Inputs: "{" + service("cloudfront", "arn:aws-cn:cloudfront::123456789012:distribution/E1", "") + "}", Want: "not in the same AWS partition"},
		{Inputs: "{" + service("loadBalancerLogs", balancer+"net/a/1", "") + "}", Want: "arn:aws:logs:us-east-1:123456789012:*"},
		{Inputs: "{" + service("loadBalancerLogs", balancer+"*", "") + "}", Target: &kit.Target{Region: "eu-west-1"}, Want: "only in its own region"},
		{Inputs: "{" + service("loadBalancerLogs", balancer+"*", "prefix: web") + "}", Want: "must end with a slash"},
		{Inputs: "{" + service("loadBalancerLogs", balancer+"*", "prefix: AWSLogs/") + "}", Want: "adds itself"},
		{Inputs: "{kmsKeyArn: <unknown>, " + service("loadBalancerLogs", balancer+"*", "") + "}", Want: "cannot be combined with kmsKeyArn"},
		{Inputs: "{kmsKeyArn: <unknown>, " + service("cloudfront", distribution+"*", "") + "}", Want: "warning key-access: services[0].service"},

		{Inputs: `{receivesAccessLogs: true, kmsKeyArn: <unknown>}`, Want: "cannot be combined with kmsKeyArn"},
		{Inputs: `{receivesAccessLogs: true, objectLock: {mode: GOVERNANCE, days: 1}}`, Want: "cannot be combined with objectLock"},
		{Inputs: `{receivesAccessLogs: true, accessLogs: {bucket: other}}`, Want: "warning access-logs"},
		{Inputs: `{bucketName: same, accessLogs: {bucket: same}}`, Want: "is this same bucket"},
		{Inputs: `{bucketName: <ref>name, accessLogs: {bucket: <ref>name}}`, Want: "is this same bucket"},
		{Inputs: `{accessLogs: <unknown>}`, Want: "known-input"},
		{Inputs: `{forceDestroy: true, objectLock: {mode: COMPLIANCE, days: 1}}`, Want: "conflicting-inputs"},
		{Inputs: `{cors: [{allowedOrigins: ["https://*.*.com"], allowedMethods: [GET]}]}`, Want: "too many wildcards"},
		{Inputs: `{cors: [{allowedOrigins: ["*"], allowedMethods: [get]}]}`, Want: "did you mean GET?"},
	})
}

func TestOverlappingCorsRules(t *testing.T) {
	const overlap = "warning cors-order: cors[1] matches some of the same requests as cors[0]"
	var cases []kittest.Case
	for _, c := range []struct{ first, second, more, want string }{
		{"https://a.com", "https://a.com", "allowedMethods: [PUT, GET]", overlap},
		{"https://a.com", "*", "allowedMethods: [GET]", overlap},
		{"https://*.a.com", "https://b.a.com", "allowedMethods: [GET], exposeHeaders: [ETag], maxAgeSeconds: 1", overlap},
		{"https://b.*", "*.a.com", "allowedMethods: [GET]", overlap},
		{"https://*.a.com", "https://a.com", "allowedMethods: [GET]", ""},
		{"https://*.a.com", "https://*.b.com", "allowedMethods: [GET]", ""},
		{"*", "*", "allowedMethods: [PUT]", ""},
		{"*", "*", "allowedMethods: [GET], exposeHeaders: [etag]", ""},
		{"*", "*", "allowedMethods: [GET], exposeHeaders: <unknown>", ""},
	} {
		const rules = "{cors: [{allowedOrigins: [%q], allowedMethods: [GET], exposeHeaders: [ETag]}, {allowedOrigins: [%q], %s}]}"
		cases = append(cases, kittest.Case{Inputs: fmt.Sprintf(rules, c.first, c.second, c.more), Want: c.want})
	}
	kittest.CheckCases(t, securebucket.Entry, cases)
}

func TestReadersAreGrantedOnlyAKeyOfOurs(t *testing.T) {
	readers := pulumi.StringArray{pulumi.String(reader)}
	for name, c := range map[string]struct {
		key             string
		output, granted bool
		readers         pulumi.StringArrayInput
	}{
		"ours":               {key, true, true, readers},
		"a secret list":      {key, true, true, pulumi.ToSecret(readers).(pulumi.StringArrayOutput)},
		"in another account": {strings.Replace(key, kittest.Account, "999988887777", 1), true, false, readers},
		"written out":        {key, false, false, readers},
	} {
		t.Run(name, func(t *testing.T) {
			engine := kittest.Start(t, securebucket.Entry)
			require.NoError(t, engine.Run(create(func(ctx *pulumi.Context) securebucket.Args {
				if c.output {
					return securebucket.Args{KmsKeyArn: made(ctx, c.key), Readers: c.readers}
				}
				return securebucket.Args{KmsKeyArn: pulumi.String(c.key), Readers: c.readers}
			})))
			grant := engine.Named("data-key-reader-0")
			if require.Equal(t, c.granted, grant != nil); c.granted {
				assert.Equal(t, reader, kit.Text(grant.Inputs, "granteePrincipal"))
				assert.Equal(t, name == "a secret list", grant.Inputs.Get("granteePrincipal").Secret())
			}
		})
	}
}

func create(args func(*pulumi.Context) securebucket.Args) pulumi.RunFunc {
	return func(ctx *pulumi.Context) error {
		_, err := securebucket.New(ctx, "data", args(ctx))
		return err
	}
}

// made is the output of another resource.
func made(ctx *pulumi.Context, value string) pulumi.StringOutput {
	var source struct {
		pulumi.CustomResourceState
		Value pulumi.StringOutput `pulumi:"value"`
	}
	if err := ctx.RegisterResource("test:index:Source", "source", pulumi.Map{"value": pulumi.String(value)}, &source); err != nil {
		panic(err)
	}
	return source.Value
}

func TestKeyOfAnotherRegionIsRefusedBeforeTheBucketIsMade(t *testing.T) {
	engine := kittest.Start(t, securebucket.Entry)
	err := engine.Run(create(func(*pulumi.Context) securebucket.Args {
		return securebucket.Args{KmsKeyArn: pulumi.String(strings.Replace(key, "us-east-1", "eu-west-1", 1))}
	}))
	require.ErrorContains(t, err, "the bucket is in us-east-1")
	assert.Nil(t, engine.Named("data-bucket"))
}

func TestAFailedDestroyKeepsProtectionsAndKey(t *testing.T) {
	engine := kittest.Start(t, securebucket.Entry)
	require.NoError(t, engine.Run(create(func(ctx *pulumi.Context) securebucket.Args {
		return securebucket.Args{KmsKeyArn: made(ctx, key)}
	})))

	bucket := engine.Named("data-bucket")
	assert.Contains(t, bucket.Dependencies, string(engine.Named("source").URN))
	previous := bucket
	for _, child := range engine.Resources() {
		if child.Parent == bucket.Parent && child != bucket {
			assert.Equal(t, string(bucket.URN), child.DeletedWith, child.Name)
			assert.Contains(t, child.Dependencies, string(previous.URN), "%s could race with the setting before it", child.Name)
			previous = child
		}
	}
	assert.Equal(t, "data-lifecycle", previous.Name)
}

func TestNameWaitsForProtectionYetIsKnownInAPreview(t *testing.T) {
	engine := kittest.Start(t, securebucket.Entry)
	engine.Preview = true
	require.NoError(t, engine.Run(func(ctx *pulumi.Context) error {
		bucket, err := securebucket.New(ctx, "data", securebucket.Args{BucketName: pulumi.String("acme")})
		if err != nil {
			return err
		}
		return ctx.RegisterResource("test:index:User", "user", pulumi.Map{"bucket": bucket.BucketName}, &pulumi.CustomResourceState{})
	}))
	user := engine.Named("user")
	assert.Equal(t, "acme", kit.Text(user.Inputs, "bucket"))
	assert.Contains(t, user.Dependencies, string(engine.Named("data-policy").URN))
	assert.NotContains(t, user.Dependencies, string(engine.Named("data-lifecycle").URN))
}

func TestHarm(t *testing.T) {
	const lock = "{rule: {defaultRetention: {mode: %s, days: %d}}}"
	expire := func(prefix string, days int) string {
		return fmt.Sprintf("{rules: [{filter: {prefix: %q}, expiration: {days: %d}}]}", prefix, days)
	}
	for _, c := range []struct{ token, old, next, want string }{
		{"BucketV2", `{}`, `{forceDestroy: true}`, ""},
		{"BucketV2", `{forceDestroy: false}`, `{forceDestroy: true}`, "erase"},
		{"BucketV2", `{forceDestroy: false}`, `{forceDestroy: <unknown>}`, "erase"},
		{"BucketV2", `{forceDestroy: true}`, `{forceDestroy: true}`, ""},
		{"Lifecycle", `{rules: [{id: a}]}`, `{rules: [{id: a}, {expiration: {days: 9}}]}`, "objects older than 9 days"},
		{"Lifecycle", `{rules: [{expiration: {days: 9}}]}`, `{rules: [{expiration: {days: 8}}]}`, "older than 8"},
		{"Lifecycle", `{rules: [{expiration: {days: 9}}]}`, `{rules: [{expiration: {days: 10}}]}`, ""},
		{"Lifecycle", `{rules: [{expiration: {days: 9}, status: Disabled}]}`, `{rules: [{expiration: {days: 9}}]}`, "older than 9"},
		{"Lifecycle", `{rules: [{expiration: {days: 9}}]}`, `{rules: <unknown>}`, "may expire"},
		{"Lifecycle", `{}`, `{rules: [{noncurrentVersionExpiration: {noncurrentDays: 1}}]}`, "old versions"},
		{"Lifecycle", expire("a/", 9), expire("a/b/", 9), ""},
		{"Lifecycle", expire("", 9), expire("a/", 9), ""},
		{"Lifecycle", expire("", 9), expire("a/", 8), `objects under "a/" older than 8 days`},
		{"Lifecycle", expire("a/", 1), expire("b/", 99), `under "b/"`},
		{"Lifecycle", expire("a/", 9), expire("a", 9), `under "a"`},
		{"Lifecycle", expire("a/", 1), expire("", 99), "objects older than 99"},
		{"Lifecycle", expire("a/", 1), expire("<unknown>", 99), "older than 99"},
		{"Lifecycle", expire("", 1), expire("<unknown>", 99), ""},
		{"Lifecycle", `{rules: [{expiration: {days: 1}, prefix: a/}]}`, expire("b/", 9), "older than 9"},
		{"Lifecycle", `{rules: [{expiration: {days: 1}, filter: {tag: {key: a}}}]}`, expire("", 9), "older than 9"},
		{"Lifecycle", `{rules: [{expiration: {days: 1}, filter: {and: {prefix: a/, objectSizeLessThan: 5}}}]}`, expire("a/", 9), "older than 9"},
		{"Lifecycle", `{rules: [{noncurrentVersionExpiration: {noncurrentDays: 1, newerNoncurrentVersions: 3}}]}`,
			`{rules: [{noncurrentVersionExpiration: {noncurrentDays: 1}}]}`, "old versions"},
		{"Notification", `{}`, `{eventbridge: true}`, ""},
		{"Notification", `{eventbridge: true, queues: [{queueArn: a}]}`, `{eventbridge: true}`, "no longer reach"},
		{"ObjectLock", `{}`, fmt.Sprintf(lock, "GOVERNANCE", 9), ""},
		{"ObjectLock", fmt.Sprintf(lock, "GOVERNANCE", 9), fmt.Sprintf(lock, "COMPLIANCE", 9), "undo"},
		{"ObjectLock", fmt.Sprintf(lock, "COMPLIANCE", 9), fmt.Sprintf(lock, "COMPLIANCE", 10), "longer"},
		{"ObjectLock", fmt.Sprintf(lock, "COMPLIANCE", 9), fmt.Sprintf(lock, "COMPLIANCE", 8), ""},
	} {
		var got string
		for _, facts := range securebucket.Entry.Types {
			if strings.Contains(facts.Token, c.token) {
				got = facts.Harm(kittest.YAML(c.old), kittest.YAML(c.next))
			}
		}
		assert.Equal(t, c.want == "", got == "", "%v: %q", c, got)
		assert.Contains(t, got, c.want, c)
	}
}
