package awstypes

import (
	"fmt"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/region"
)

const (
	bucketToken       = "aws:s3/bucketV2:BucketV2"
	longestBucketName = 63
)

// Bucket is an S3 bucket.
var Bucket = kit.ResourceType{
	Token:       bucketToken,
	Equivalents: []string{"aws:s3/bucket:Bucket"},
	ImportID:    idFrom("", "bucket"),
	ReplacedBy:  []string{"bucket", "bucketPrefix"},
	ReplacedWhen: func(_, next property.Map) []string {
		if next.Get("objectLockEnabled").IsNull() { // Left out, it stays as it is.
			return nil
		}
		return []string{"objectLockEnabled"}
	},
	AutoName:   &kit.AutoName{Property: "bucket", MaxLength: longestBucketName, Lowercase: true, Fault: bucketNameFault},
	Taggable:   true,
	Holds:      "its objects",
	Harm:       forceDestroyHarm,
	ExactlyOne: true,
	Drawing:    &kit.Drawing{As: kit.SymbolStore},
	Shown:      []string{"bucket", "forceDestroy"},
	// In us-east-1, S3 accepts the create of a bucket that the account already has.
	ReadBeforeCreate: true,
	// forceDestroy overrides a GOVERNANCE lock only if the bucket's own outputs show it.
	ReadBeforeDelete: func(inputs property.Map) bool { return kit.True(inputs, "forceDestroy") },
	Simulate: func(s kit.Simulation) (string, map[string]string) {
		name := kit.Text(s.Inputs, "bucket")
		return name, map[string]string{
			"arn":                      fmt.Sprintf("arn:%s:s3:::%s", s.Partition, name),
			"bucketRegionalDomainName": fmt.Sprintf("%s.s3.%s.%s", name, s.Region, region.DNSSuffix(s.Region)),
			"region":                   s.Region,
		}
	},
}

// The settings of a bucket.
var (
	BucketPublicAccessBlock = bucketSetting("bucketPublicAccessBlock:BucketPublicAccessBlock", kit.ResourceType{Protects: "the public access blocks"})
	BucketOwnershipControls = bucketSetting("bucketOwnershipControls:BucketOwnershipControls", kit.ResourceType{Protects: "disabled ACLs"})
	BucketEncryption        = bucketSetting("bucketServerSideEncryptionConfigurationV2:BucketServerSideEncryptionConfigurationV2",
		kit.ResourceType{Protects: "encryption", Shown: []string{"rules"}})
	BucketVersioning = bucketSetting("bucketVersioningV2:BucketVersioningV2", kit.ResourceType{Protects: "versioning"})
	BucketObjectLock = bucketSetting("bucketObjectLockConfigurationV2:BucketObjectLockConfigurationV2", kit.ResourceType{
		ReplacedBy: []string{"objectLockEnabled"},
		Protects:   "the retention of new versions", Harm: complianceHarm, Shown: []string{"rule"},
	})
	BucketPolicy = bucketSetting("bucketPolicy:BucketPolicy",
		kit.ResourceType{Equivalents: []string{"aws-native:s3:BucketPolicy"}, Protects: "the TLS-only policy"})
	BucketLogging   = bucketSetting("bucketLoggingV2:BucketLoggingV2", kit.ResourceType{Shown: []string{"targetBucket", "targetPrefix"}})
	BucketCors      = bucketSetting("bucketCorsConfigurationV2:BucketCorsConfigurationV2", kit.ResourceType{Sets: []string{"corsRules"}})
	BucketLifecycle = bucketSetting("bucketLifecycleConfigurationV2:BucketLifecycleConfigurationV2", kit.ResourceType{Harm: expiryHarm, Sets: []string{"rules"}})

	BucketNotification = bucketSetting("bucketNotification:BucketNotification", kit.ResourceType{
		Harm: notificationHarm, Shown: []string{"eventbridge"}, ReadBeforeDelete: func(property.Map) bool { return true },
	})
)

// BucketACL is a bucket's own ACL. Every bucket has one, and deleting the resource leaves it as it is.
var BucketACL = kit.ResourceType{
	Token:       "aws:s3/bucketAclV2:BucketAclV2",
	Equivalents: []string{"aws:s3/bucketAcl:BucketAcl"},
	ImportID:    idFrom(",", "bucket", "acl"),
	ReplacedBy:  []string{"bucket", "expectedBucketOwner"},
	Shown:       []string{"acl"},
	Simulate:    func(s kit.Simulation) (string, map[string]string) { return idFrom(",", "bucket", "acl")(s.Inputs), nil },
}

// bucketSetting completes the declaration of a type that exists once per bucket.
func bucketSetting(token string, t kit.ResourceType) kit.ResourceType {
	t.Token = "aws:s3/" + token
	if v7 := strings.ReplaceAll(t.Token, "V2", ""); v7 != t.Token { // pulumi-aws v7 dropped the V2.
		t.Equivalents = append(t.Equivalents, v7)
	}
	t.ImportID = idFrom("", "bucket")
	t.SettingOf = &kit.Reference{Input: "bucket", Type: bucketToken}
	t.Overwrites = bucketOverwrites(t.Token)
	t.ReplacedBy = append(t.ReplacedBy, "bucket", "expectedBucketOwner")
	t.Simulate = func(s kit.Simulation) (string, map[string]string) { return kit.Text(s.Inputs, "bucket"), nil }
	return t
}

var (
	reservedPrefixes = []string{"xn--", "sthree-", "amzn-s3-demo-"}
	reservedSuffixes = []string{"-s3alias", "--ol-s3", ".mrap", "--x-s3", "--table-s3", "-an"}
)

func bucketNameFault(name string) string {
	if fault := kit.Allowing(".-")(name); fault != "" {
		return fault
	}
	for _, prefix := range reservedPrefixes {
		if strings.HasPrefix(name, prefix) {
			return "starts with the reserved prefix " + prefix
		}
	}
	for _, suffix := range reservedSuffixes {
		if strings.HasSuffix(name, suffix) {
			return "ends with the reserved suffix " + suffix
		}
	}
	switch {
	case len(name) < 3 || len(name) > longestBucketName:
		return fmt.Sprintf("has %d characters, not 3 to %d", len(name), longestBucketName)
	case name != strings.ToLower(name):
		return "has capital letters"
	case name != strings.Trim(name, ".-"):
		return "does not start and end with a letter or digit"
	case strings.Contains(name, ".."):
		return "has two dots in a row"
	case strings.Count(name, ".") == 3 && strings.Trim(name, "0123456789.") == "":
		return "looks like an IP address"
	default:
		return ""
	}
}

// In the harms below, an unknown value counts as the worst that it could be.

func forceDestroyHarm(old, next property.Map) string {
	isOn := func(v property.Value) bool { return v.IsBool() && v.AsBool() }
	if now := next.Get("forceDestroy"); old.Len() > 0 && !isOn(old.Get("forceDestroy")) && (isOn(now) || now.IsComputed()) {
		return "forceDestroy lets a later delete or replacement erase every object"
	}
	return ""
}

func complianceHarm(old, next property.Map) string {
	mode, days := []any{"rule", "defaultRetention", "mode"}, []any{"rule", "defaultRetention", "days"}
	was, now := kit.At(old, days...), kit.At(next, days...)
	switch {
	case kit.Text(next, mode...) != "COMPLIANCE" && !kit.At(next, mode...).IsComputed():
		return ""
	case kit.Text(old, mode...) != "COMPLIANCE":
		return "nobody can delete a version locked in COMPLIANCE mode, or undo the lock"
	case !was.IsNumber() || !now.IsNumber() || now.AsNumber() > was.AsNumber():
		return "a longer COMPLIANCE lock cannot be shortened later for the object versions that it applies to"
	default:
		return ""
	}
}

func notificationHarm(old, next property.Map) string {
	for _, target := range NotificationTargets {
		if len(kit.InspectList(next.Get(target.List))) < len(kit.InspectList(old.Get(target.List))) {
			return "events will no longer reach the queues, topics or functions that were configured manually"
		}
	}
	return ""
}

// NotificationTargets are the lists in a BucketNotification, each with the key of its items' ARN.
var NotificationTargets = []struct{ List, ARN string }{{"queues", "queueArn"}, {"topics", "topicArn"}, {"lambdaFunctions", "lambdaFunctionArn"}}
