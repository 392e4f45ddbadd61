package awstypes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/bucketpolicy"
	"github.com/secopslog/blueprint/components/kit"
)

type overwrites = func(found, next property.Map) string

// bucketOverwrites is the Overwrites of a bucket's setting. What S3 gives every new bucket is no loss.
func bucketOverwrites(token string) overwrites {
	switch strings.TrimSuffix(kit.LastPart(token), "V2") {
	case "BucketPolicy":
		return lostStatements
	case "BucketLifecycleConfiguration":
		return lostItems("lifecycle rule", "rules")
	case "BucketCorsConfiguration":
		return lostItems("CORS rule", "corsRules")
	case "BucketNotification":
		return lostNotifications
	case "BucketPublicAccessBlock":
		return lostPublicAccess
	case "BucketServerSideEncryptionConfiguration":
		return lostEncryption
	case "BucketVersioning":
		return lostVersioning
	case "BucketOwnershipControls":
		return lostWhole("the object ownership setting that keeps ACLs enabled", "rule")
	case "BucketObjectLockConfiguration":
		return lostWhole("the default retention", "rule")
	case "BucketLogging":
		return lostWhole("the destination of the access logs", "targetBucket", "targetPrefix", "targetGrants", "targetObjectKeyFormat")
	default:
		return func(_, _ property.Map) string { return "the setting" }
	}
}

func lostStatements(found, next property.Map) string {
	return counted("policy statement", bucketpolicy.Lost(kit.Text(found, "policy"), kit.Text(next, "policy")))
}

// lostKeyStatements overlooks what looks like a key's default policy until the new one is known, and is judged again.
func lostKeyStatements(found, next property.Map) string {
	if next.Get("policy").IsComputed() && strings.HasSuffix(bucketpolicy.SoleGrantee(kit.Text(found, "policy"), "kms:*"), ":root") {
		return ""
	}
	return lostStatements(found, next)
}

// lostItems compares lists item by item. An item's id only names it.
func lostItems(noun string, lists ...string) overwrites {
	withoutID := func(item property.Value) string {
		if item.IsMap() {
			item = property.New(item.AsMap().Delete("id"))
		}
		return canonical(item)
	}
	return func(found, next property.Map) string {
		var ids []string
		for _, list := range lists {
			kept := kit.InspectList(next.Get(list))
			for i, item := range kit.InspectList(found.Get(list)) {
				if !slices.ContainsFunc(kept, func(other property.Value) bool { return withoutID(other) == withoutID(item) }) {
					ids = append(ids, kit.Text(found, list, i, "id"))
				}
			}
		}
		return counted(noun, ids)
	}
}

func lostNotifications(found, next property.Map) string {
	lost := lostItems("notification", "lambdaFunctions", "queues", "topics")(found, next)
	if lost == "" && kit.True(found, "eventbridge") && !kit.True(next, "eventbridge") {
		return "the EventBridge notifications"
	}
	return lost
}

func lostPublicAccess(found, next property.Map) string {
	for _, block := range []string{"blockPublicAcls", "blockPublicPolicy", "ignorePublicAcls", "restrictPublicBuckets"} {
		if kit.True(found, block) != kit.True(next, block) {
			return fmt.Sprintf("the public access block with %s: %t", block, kit.True(found, block))
		}
	}
	return ""
}

func lostEncryption(found, next property.Map) string {
	byDefault := []any{"rules", 0, "applyServerSideEncryptionByDefault"}
	if algorithm := kit.Text(found, append(byDefault, "sseAlgorithm")...); algorithm == "" || algorithm == "AES256" ||
		canonical(kit.At(found, byDefault...)) == canonical(kit.At(next, byDefault...)) {
		return ""
	}
	return "the default encryption with a KMS key"
}

func lostVersioning(found, next property.Map) string {
	const part = "versioningConfiguration"
	switch {
	case kit.Text(found, part, "mfaDelete") == "Enabled" && kit.Text(next, part, "mfaDelete") != "Enabled":
		return "MFA delete"
	case kit.Text(found, part, "status") == "Suspended" && kit.Text(next, part, "status") != "Suspended":
		return "the setting that suspends versioning"
	}
	return ""
}

// lostWhole is for a setting that is one value, spread over these inputs.
func lostWhole(what string, keys ...string) overwrites {
	of := func(values property.Map) string {
		picked := map[string]property.Value{}
		for _, key := range keys {
			picked[key] = values.Get(key)
		}
		return canonical(property.New(picked))
	}
	return func(found, next property.Map) string {
		if of(found) == "" || of(found) == of(next) {
			return ""
		}
		return what
	}
}

// canonical spells a value without what the provider varies: the order of lists, and zero values for those
// that are not set. An unknown value is like none that AWS has.
func canonical(v property.Value) string {
	var parts []string
	kit.MapElements(v, func(step any, element property.Value) property.Value {
		if key, _ := step.(string); key != "__defaults" {
			if text := canonical(element); text != "" {
				parts = append(parts, key+"("+text+")")
			}
		}
		return element
	})
	switch {
	case v.IsComputed():
		return "?"
	case v.IsString() && v.AsString() != "":
		return fmt.Sprintf("%q", v.AsString())
	case v.IsNumber() && v.AsNumber() != 0:
		return fmt.Sprint(v.AsNumber())
	case v.IsBool() && v.AsBool():
		return "true"
	}
	slices.Sort(parts)
	return strings.Join(parts, "")
}

// counted gives `2 rules ("tmp", "logs")`, or "" for none.
func counted(noun string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	if len(names) > 1 {
		noun += "s"
	}
	text := fmt.Sprint(len(names), " ", noun)
	var quoted []string
	for _, name := range names {
		if name != "" {
			quoted = append(quoted, kit.Quote(name))
		}
	}
	switch len(quoted) {
	case 0:
		return text
	case len(names):
		return text + " (" + strings.Join(quoted, ", ") + ")"
	default:
		return text + " (among them " + strings.Join(quoted, ", ") + ")"
	}
}
