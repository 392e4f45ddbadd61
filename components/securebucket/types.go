package securebucket

import (
	"fmt"
	"math"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/region"
)

// BucketType is the token of the bucket itself.
const BucketType = "aws:s3/bucketV2:BucketV2"

var types = []kit.ResourceType{
	{
		Token:      BucketType,
		ReplacedBy: []string{"bucket", "bucketPrefix", "objectLockEnabled"},
		AutoName:   autoName,
		Taggable:   true,
		Holds:      "its objects",
		Harm:       forceDestroyHarm,
		Shown:      []string{"bucket", "forceDestroy"},
		Simulate: func(s kit.Simulation) (string, map[string]string) {
			name := kit.Text(s.Inputs, "bucket")
			return name, map[string]string{
				"arn":                      fmt.Sprintf("arn:%s:s3:::%s", s.Partition, name),
				"bucketRegionalDomainName": fmt.Sprintf("%s.s3.%s.%s", name, s.Region, region.DNSSuffix(s.Region)),
				"region":                   s.Region,
			}
		},
	},
	setting("bucketPublicAccessBlock:BucketPublicAccessBlock", kit.ResourceType{Protects: "the public access blocks"}),
	setting("bucketOwnershipControls:BucketOwnershipControls", kit.ResourceType{Protects: "disabled ACLs"}),
	setting("bucketServerSideEncryptionConfigurationV2:BucketServerSideEncryptionConfigurationV2",
		kit.ResourceType{Protects: "encryption", Shown: []string{"rules"}}),
	setting("bucketVersioningV2:BucketVersioningV2", kit.ResourceType{Protects: "versioning"}),
	setting("bucketObjectLockConfigurationV2:BucketObjectLockConfigurationV2",
		kit.ResourceType{
			ReplacedBy: []string{"objectLockEnabled"},
			Protects:   "the retention of new versions", Harm: complianceHarm, Shown: []string{"rule"},
		}),
	setting("bucketPolicy:BucketPolicy", kit.ResourceType{Protects: "the TLS-only policy"}),
	setting("bucketLoggingV2:BucketLoggingV2", kit.ResourceType{Shown: []string{"targetBucket", "targetPrefix"}}),
	setting("bucketCorsConfigurationV2:BucketCorsConfigurationV2", kit.ResourceType{Sets: []string{"corsRules"}}),
	setting("bucketLifecycleConfigurationV2:BucketLifecycleConfigurationV2", kit.ResourceType{Harm: expiryHarm, Sets: []string{"rules"}}),
}

// setting completes the facts of a type that exists once per bucket.
func setting(token string, facts kit.ResourceType) kit.ResourceType {
	facts.Token = "aws:s3/" + token
	facts.ReplacedBy = append(facts.ReplacedBy, "bucket", "expectedBucketOwner")
	facts.Simulate = func(s kit.Simulation) (string, map[string]string) { return kit.Text(s.Inputs, "bucket"), nil }
	return facts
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
		return "a longer COMPLIANCE lock cannot be shortened again for the versions that get it"
	default:
		return ""
	}
}

func expiryHarm(old, next property.Map) string {
	for _, expiry := range []struct{ what, action, days string }{
		{"objects", "expiration", "days"},
		{"old versions", "noncurrentVersionExpiration", "noncurrentDays"},
	} {
		switch was, now := soonest(old, expiry.action, expiry.days), soonest(next, expiry.action, expiry.days); {
		case now == 0:
			return expiry.what + " may expire sooner than before"
		case now < was:
			return fmt.Sprintf("%s older than %.0f days will be deleted", expiry.what, now)
		}
	}
	return ""
}

// soonest is the earliest day of an action among the rules in force: infinite if there is none, 0 if unknown.
func soonest(inputs property.Map, action, days string) float64 {
	day := math.Inf(1)
	for i := 0; !kit.At(inputs, "rules", i).IsNull(); i++ {
		switch v := kit.At(inputs, "rules", i, action, days); {
		case v.IsComputed():
			return 0
		case v.IsNumber() && v.AsNumber() > 0 && kit.Text(inputs, "rules", i, "status") != "Disabled":
			day = min(day, v.AsNumber())
		}
	}
	return day
}
