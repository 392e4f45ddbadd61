package kit

import (
	"fmt"
	"maps"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

const (
	maxTags        = 50
	maxTagKey      = 127
	maxTagValue    = 256
	tagPunctuation = "_.:/=+-@"
)

// NameTag is the tag that the EC2 console shows as a resource's name.
const NameTag = "Name"

// NamedTags merges sets of tags over a Name tag for the child with this suffix. Later sets win.
func (b *Builder) NamedTags(suffix string, sets ...pulumi.StringMapInput) pulumi.StringMapInput {
	merged := pulumi.StringMap{NameTag: pulumi.String(b.ChildName(suffix))}
	var result pulumi.StringMapInput = merged
	for _, set := range sets {
		literal, isLiteral := set.(pulumi.StringMap)
		_, stillLiteral := result.(pulumi.StringMap)
		switch {
		case set == nil:
		case isLiteral && stillLiteral: // One unknown value must not hide the other tags from a preview.
			maps.Copy(merged, literal)
		default:
			result = Apply(pulumi.All(result, set), func(both []any) map[string]string {
				tags := map[string]string{}
				maps.Copy(tags, both[0].(map[string]string))
				maps.Copy(tags, both[1].(map[string]string))
				return tags
			}).(pulumi.StringMapOutput)
		}
	}
	return result
}

// CheckTags checks each tag in tags, and their number together with the provider's default tags and
// with others: the keys that the component puts on the same child.
func CheckTags(tags Value, target Target, others ...string) (fewEnough bool) {
	spelling := map[string]string{}
	for key := range target.DefaultTags {
		spelling[strings.ToLower(key)] = key
	}
	for _, key := range others {
		spelling[strings.ToLower(key)] = key
	}
	besides := len(spelling)
	for key, tag := range tags.Entries() {
		checkTag(key, tag)
		if other, seen := spelling[strings.ToLower(key)]; seen && other != key {
			tag.FailKey(RuleTags, "differs only in case from the tag "+Quote(other)+", which IAM does not allow", "use the same spelling for both")
		}
		spelling[strings.ToLower(key)] = key
	}
	if len(spelling) > maxTags {
		tags.Fail(RuleTags, fmt.Sprintf("results in %d tags on one resource, including %d default and built-in tags", len(spelling), besides),
			fmt.Sprintf("AWS allows %d; remove %d", maxTags, len(spelling)-maxTags))
	}
	return len(spelling) <= maxTags
}

func checkTag(key string, tag Value) {
	if fault, hint := TagKeyFault(key); fault != "" {
		tag.FailKey(RuleTags, "has a key that "+fault, hint)
	} else if strings.ContainsAny(key, "\u00a0\u2007\u202f") {
		tag.key().report(Problem{AtKey: true, Warning: true}, RuleTags,
			"has a no-break space in its key, which looks like an ordinary space but makes it a different tag", "remove it, or type an ordinary space")
	}
	if text, known := tag.Text(); known {
		if fault, hint := TagValueFault(text); fault != "" {
			tag.Fail(RuleTags, fault, hint)
		}
	}
}

// TagKeyFault says why AWS would refuse a tag's key, and the fix; both are empty for a good one.
func TagKeyFault(key string) (fault, hint string) {
	switch {
	case key == "":
		return "is empty", "name the tag"
	case strings.HasPrefix(strings.ToLower(key), "aws:"):
		return "starts with aws:, which AWS reserves", "choose another prefix"
	default:
		return tagTextFault(key, maxTagKey)
	}
}

// TagValueFault is TagKeyFault for a tag's value.
func TagValueFault(value string) (fault, hint string) { return tagTextFault(value, maxTagValue) }

func tagTextFault(text string, longest int) (fault, hint string) {
	if length := utf8.RuneCountInString(text); length > longest {
		return fmt.Sprintf("has %d characters", length), fmt.Sprintf("shorten it to %d", longest)
	}
	for _, r := range text {
		if !unicode.In(r, unicode.L, unicode.N, unicode.Z) && !strings.ContainsRune(tagPunctuation, r) {
			return fmt.Sprintf("contains %q, which AWS does not allow in a tag", r), "use letters, digits, spaces and " + tagPunctuation
		}
	}
	return "", ""
}
