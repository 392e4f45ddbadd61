package securebucket_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/kit/kittest"
	"github.com/secopslog/blueprint/components/securebucket"
)

// realBucket has the outputs of each type, in YAML, by a part of its token.
type realBucket map[string]string

func (b realBucket) Read(token, id string) (*kit.Existing, error) {
	for part, outputs := range b {
		if strings.Contains(token, part) {
			return &kit.Existing{Type: token, ID: id, Outputs: kittest.YAML(outputs)}, nil
		}
	}
	if strings.HasSuffix(token, ":BucketV2") && id == "acme" {
		return &kit.Existing{Type: token, ID: id, Outputs: kittest.YAML(`{arn: "arn:aws:s3:::acme", region: us-east-1, tags: {team: a}}`)}, nil
	}
	return nil, nil
}

func (realBucket) Invoke(string, property.Map) (property.Map, error) {
	return kittest.YAML(`{accountId: "123456789012"}`), nil
}

func (b realBucket) imported(id, written string) (*kit.Imported, error) {
	return securebucket.Entry.RunImport(b, kit.Import{ID: id, Target: kit.Target{Name: "b", Region: "us-east-1"}, Written: kittest.YAML(written)})
}

// withPolicy takes statements in which ' stands for ", B for the bucket's ARN, and P for a partner.
func withPolicy(statements ...string) realBucket {
	document := strings.NewReplacer("'B'", `"arn:aws:s3:::acme"`, "'B/", `"arn:aws:s3:::acme/`, "'P'", `{"AWS": "`+reader+`"}`, "'", `"`).Replace(strings.Join(statements, ","))
	return realBucket{"BucketPolicy": fmt.Sprintf("{policy: %q}", `{"Statement": [`+document+`]}`)}
}

func allow(principal, actions, resources, condition string) string {
	return fmt.Sprintf("{'Effect': 'Allow', 'Principal': %s, 'Action': [%s], 'Resource': [%s], 'Condition': {%s}}", principal, actions, resources, condition)
}

func withRules(rules ...string) realBucket {
	return realBucket{"Lifecycle": "{rules: [{status: Enabled, " + strings.Join(rules, "}, {status: Enabled, ") + "}]}"}
}

func TestImport(t *testing.T) {
	const (
		p, get, list, put = `["` + reader + `"]`, "'s3:GetObject'", "'s3:ListBucket'", "'s3:PutObject'"
		trail             = "arn:aws:cloudtrail:us-east-1:123456789012:trail/all"
		fromTrail         = "'StringEquals': {'AWS:SourceArn': '" + trail + "'}"
		denyAll           = "{'Effect': 'Deny', 'Principal': '*', 'Action': 's3:*', 'Resource': ['B', 'B/*'], 'Condition': {%s}}"
		overlapping       = `[{allowedOrigins: ["*"], allowedMethods: [GET], maxAgeSeconds: 5}, {allowedOrigins: ["https://a.com"], allowedMethods: [GET]}]`
		queue             = `{eventbridge: true, queues: [{queueArn: q}]}`
	)
	service := func(name string) string { return "{'Service': '" + name + ".amazonaws.com'}" }
	encrypted := func(algorithm, key string) string {
		return fmt.Sprintf("{rules: [{applyServerSideEncryptionByDefault: {sseAlgorithm: %q, kmsMasterKeyId: %q}}]}", algorithm, key)
	}
	acl := func(grantee string) realBucket {
		return realBucket{"BucketAcl": "{accessControlPolicy: {owner: {id: me}, grants: [{grantee: {id: me}}, {grantee: " + grantee + "}]}}"}
	}
	for name, c := range map[string]struct {
		bucket          realBucket
		written, inputs string
		// drops and says are parts of what needs consent, and of the rest of the report.
		drops, says string
	}{
		"nothing":  {says: "plain HTTP"},
		"reader":   {bucket: withPolicy(allow("'P'", get+","+list, "'B', 'B/*'", "")), inputs: "readers: " + p, says: "also gets s3:GetObjectVersion"},
		"no list":  {bucket: withPolicy(allow("'P'", get, "'B/*'", "")), inputs: "readers: " + p, drops: "but not list"},
		"account":  {bucket: withPolicy(allow("{'AWS': '111122223333'}", put, "'B/*'", "")), inputs: `writers: ["arn:aws:iam::111122223333:root"]`},
		"wildcard": {bucket: withPolicy(allow("'P'", "'s3:*'", "'B', 'B/*'", "")), inputs: "readers: " + p + ", writers: " + p + ", deleters: " + p, drops: `allows "s3:*"`},
		"prefix": {
			bucket: withPolicy(allow("'P'", get+", 's3:deleteobject'", "'B/in/*'", ""), allow("'P'", list, "'B'", "'StringLike': {'s3:prefix': 'in/*'}")),
			inputs: "prefixAccess: [{prefix: in/, readers: " + p + ", deleters: " + p + "}]",
		},
		"wider list":      {bucket: withPolicy(allow("'P'", get+","+list, "'B', 'B/in/*'", "")), inputs: "prefixAccess: [{prefix: in/, readers: " + p + "}]", drops: `allows "s3:ListBucket"`},
		"moot conditions": {bucket: withPolicy(allow("'P'", put, "'B/*'", "'StringEquals': {'s3:x-amz-acl': 'bucket-owner-full-control'}")), inputs: "writers: " + p},
		"condition":       {bucket: withPolicy(allow("'P'", put, "'B/*'", "'IpAddress': {'aws:SourceIp': '203.0.113.0/24'}")), drops: "statement 1"},
		"some objects":    {bucket: withPolicy(allow("'P'", put, "'B/*.csv', 'B/a', 'B/${aws:userid}/*', 'arn:aws:s3:::acme2/*'", "")), drops: "statement 1"},
		"public":          {bucket: withPolicy(allow("'*'", get, "'B/*'", "")), drops: `to "*"`, says: "everyone who uses the public access"},
		"not a role":      {bucket: withPolicy(allow("{'CanonicalUser': 'abc'}", get, "'B/*'", ""), allow("{'AWS': 'AROA1'}", put, "'B/*'", "")), drops: "statement 2"},
		"NotAction":       {bucket: withPolicy("{'Effect': 'Allow', 'Principal': 'P', 'NotAction': 's3:PutObject', 'Resource': 'B/*'}"), drops: "all but s3:PutObject"},
		"NotResource":     {bucket: withPolicy("{'Effect': 'Allow', 'Principal': 'P', 'Action': 's3:PutObject', 'NotResource': 'B/a/*'}"), drops: "statement 1"},
		"NotPrincipal":    {bucket: withPolicy("{'Effect': 'Allow', 'NotPrincipal': 'P', 'Action': 's3:PutObject', 'Resource': 'B/*'}"), drops: "everyone except some principals"},
		"denies HTTP":     {bucket: withPolicy(fmt.Sprintf(denyAll, "'Bool': {'aws:SecureTransport': false}")), says: "requests over TLS older than 1.2"},
		"wants TLS 1.3":   {bucket: withPolicy(fmt.Sprintf(denyAll, "'NumericLessThan': {'s3:TlsVersion': 1.3}")), drops: "may be allowed"},
		"other denial":    {bucket: withPolicy(fmt.Sprintf(denyAll, "'StringNotEquals': {'aws:SourceVpce': 'vpce-1'}")), drops: "may be allowed"},
		"trail": {
			bucket: withPolicy(allow(service("cloudtrail"), "'s3:GetBucketAcl'", "'B'", fromTrail), allow(service("cloudtrail"), put, "'B/t/AWSLogs/123456789012/*'", fromTrail)),
			inputs: `services: [{service: cloudtrail, sourceArn: "` + trail + `", prefix: t/}]`,
		},
		"any trail": {bucket: withPolicy(allow(service("cloudtrail"), put, "'B/AWSLogs/123456789012/*'", "")), drops: "cloudtrail.amazonaws.com"},
		"load balancers": {
			bucket: withPolicy(allow(service("logdelivery.elasticloadbalancing"), put, "'B/AWSLogs/111122223333/*'", "")),
			inputs: `services: [{service: loadBalancerLogs, sourceArn: "arn:aws:elasticloadbalancing:us-east-1:111122223333:loadbalancer/*"}]`,
		},
		"access logs": {bucket: withPolicy(allow(service("logging.s3"), put, "'B/l/*'", "'StringEquals': {'aws:SourceAccount': '123456789012'}")), inputs: "receivesAccessLogs: true"},

		"rules joined": {
			bucket: withRules("prefix: a/, expiration: {days: 90}", "filter: {prefix: a/}, transitions: [{days: 30, storageClass: GLACIER}]", "abortIncompleteMultipartUpload: {daysAfterInitiation: 2}"),
			inputs: "lifecycle: {abortUploadsAfterDays: 2, rules: [{prefix: a/, expireAfterDays: 90, transitions: [{afterDays: 30, storageClass: GLACIER}]}]}",
		},
		"overruled":     {bucket: withRules("expiration: {days: 9}", "prefix: a/, expiration: {days: 90}"), inputs: "lifecycle: {expireAfterDays: 9}"},
		"by tag":        {bucket: withRules("filter: {and: {prefix: a/, tags: {a: b}}}, expiration: {days: 1}"), drops: "by tag or size"},
		"by size":       {bucket: withRules("filter: {objectSizeGreaterThan: 5}, expiration: {days: 1}"), drops: "by tag or size"},
		"disabled":      {bucket: realBucket{"Lifecycle": "{rules: [{status: Disabled, expiration: {days: 1}}]}"}, drops: "is disabled"},
		"some versions": {bucket: withRules("noncurrentVersionExpiration: {noncurrentDays: 1, newerNoncurrentVersions: 3}"), drops: "keeps a number"},
		"in part":       {bucket: withRules("expiration: {days: 9}, noncurrentVersionTransitions: [{noncurrentDays: 1}]"), inputs: "lifecycle: {expireAfterDays: 9}", drops: "moves old versions"},
		"on a date":     {bucket: withRules(`transitions: [{date: "2030-01-01", storageClass: GLACIER}]`), drops: "on a date"},
		"not valid":     {bucket: withRules(`prefix: "a*", expiration: {days: 1}`), drops: "cannot have wildcards"},

		"key by id":    {bucket: realBucket{"Encryption": encrypted("aws:kms", key[strings.Index(key, "/")+1:])}, inputs: `kmsKeyArn: "` + key + `"`, says: "Bucket Keys"},
		"AWS's key":    {bucket: realBucket{"Encryption": encrypted("aws:kms", ""), "Alias": `{targetKeyArn: "` + key + `"}`}, inputs: `kmsKeyArn: "` + key + `"`},
		"lost alias":   {bucket: realBucket{"Encryption": encrypted("aws:kms", "alias/gone")}, drops: "alias/gone"},
		"two layers":   {bucket: realBucket{"Encryption": encrypted("aws:kms:dsse", key)}, inputs: `kmsKeyArn: "` + key + `"`, drops: "DSSE"},
		"years":        {bucket: realBucket{"ObjectLock": "{rule: {defaultRetention: {mode: COMPLIANCE, years: 7}}}"}, says: "in years"},
		"own logs":     {bucket: realBucket{"Logging": "{targetBucket: acme}"}, says: "is this same bucket"},
		"no prefix":    {bucket: realBucket{"Logging": "{targetBucket: logs}"}, inputs: `accessLogs: {bucket: logs, prefix: ""}`},
		"cors order":   {bucket: realBucket{"Cors": "{corsRules: " + overlapping + "}"}, says: "is not guaranteed"},
		"cors written": {bucket: realBucket{"Cors": "{corsRules: " + overlapping + "}"}, written: "cors: " + overlapping, inputs: "cors: " + overlapping},
		"queue":        {bucket: realBucket{"Notification": queue}, says: `EventBridge and "q"`},
		"queue lost":   {bucket: realBucket{"Notification": queue}, written: "eventBridge: true", drops: `"q"`},
		"private ACL":  {bucket: acl("{id: me}"), says: "ACLs will be disabled"},
		"shared ACL":   {bucket: acl("{id: them}"), inputs: "resetAcl: true", says: `"them"`},
		"ACL for logs": {bucket: acl(`{uri: "http://acs.amazonaws.com/groups/s3/LogDelivery"}`), inputs: "resetAcl: true, receivesAccessLogs: true"},
	} {
		t.Run(name, func(t *testing.T) {
			found, err := c.bucket.imported("acme", "{"+c.written+"}")
			require.NoError(t, err)
			var inputs property.Map
			for _, input := range found.Inputs {
				inputs = inputs.Set(input.Name, input.Value)
			}
			assert.Equal(t, kittest.YAML("{bucketName: acme, tags: {team: a}, "+c.inputs+"}"), inputs)
			assert.NoError(t, securebucket.Entry.Failure("b", securebucket.Entry.Check(kit.Target{}, inputs)))

			dropped := slices.DeleteFunc(slices.Clone(found.Unexpressed), func(u kit.Unexpressed) bool { return u.Child == "" })
			assert.Equal(t, c.drops == "", len(dropped) == 0, dropped)
			assert.Contains(t, fmt.Sprint(dropped), c.drops)
			assert.Contains(t, fmt.Sprint(found.Kept, found.Tightened, found.Unexpressed), c.says)
		})
	}
}

func TestImportRefuses(t *testing.T) {
	for want, c := range map[string]struct {
		id     string
		bucket realBucket
	}{
		"not its ARN":  {"arn:aws:s3:::acme", nil},
		"no bucket":    {"other", nil},
		"in eu-west-1": {"acme", realBucket{"bucketV2:": "{region: eu-west-1}"}},
		"MFA delete":   {"acme", realBucket{"Versioning": "{versioningConfiguration: {mfaDelete: Enabled}}"}},
	} {
		_, err := c.bucket.imported(c.id, "{}")
		assert.ErrorContains(t, err, want)
	}
	_, err := realBucket{"Ownership": "{rule: {objectOwnership: BucketOwnerEnforced}}"}.imported("acme", "{resetAcl: true}")
	assert.ErrorContains(t, err, "would reject resetAcl")
}
