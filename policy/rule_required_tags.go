package policy

import (
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/repoconfig"
)

func requiredTags() *Rule { return sharedRule(repoconfig.RuleRequiredTags, checkTags, nil) }

func checkTags(s *Subject) {
	if len(s.stack.options.Settings.RequiredTags) == 0 || !s.isAWS() || !s.isTaggable() {
		return
	}
	// tagsAll, where the provider reports it, is what AWS has.
	sets := []property.Value{s.get("tags"), s.get("tagsAll")}
	if !sets[1].IsMap() || !s.stack.options.Recorded {
		sets = append(sets, s.defaultTags())
	}
	var keys []string
	complete := true
	for _, set := range sets {
		more, known := tagKeys(set)
		keys, complete = append(keys, more...), complete && known
	}
	f, failed := s.stack.options.Settings.CheckTags(func(key string) bool { return slices.Contains(keys, key) })
	if failed && complete {
		s.report(s.rule, f.Message, f.Hint)
	} else if failed {
		s.Unknown(unknown)
	}
}

// isTaggable knows a type from outside the catalog by its values alone.
func (n *Node) isTaggable() bool {
	if n.kind != nil && n.kind.Token == n.Type {
		return n.kind.Taggable
	}
	_, hasTags := n.values().GetOk("tags")
	_, reportsTags := n.recorded().GetOk("tagsAll")
	return hasTags || reportsTags || n.stack.types.insteadOf(n.Type) != nil
}

func (n *Node) defaultTags() property.Value {
	defaults := n.providerConfig("defaultTags")
	// Stack config and the SDKs send a provider's structured settings as a JSON string.
	if defaults.IsString() {
		var decoded any
		if json.Unmarshal([]byte(defaults.AsString()), &decoded) != nil {
			return unknown
		}
		defaults = resource.FromResourcePropertyValue(resource.NewPropertyValue(decoded))
	}
	return kit.Inspect(defaults, "tags")
}

// tagKeys reads a map of tags, or aws-native's list of keys and values.
func tagKeys(tags property.Value) (keys []string, known bool) {
	if tags.IsMap() {
		for key := range tags.AsMap().All {
			keys = append(keys, key)
		}
		// An offline run has a map that it cannot know as one with this single key.
		return keys, !slices.ContainsFunc(keys, kit.HasStandIn)
	}
	known = true
	for _, tag := range kit.InspectList(tags) {
		key := kit.Inspect(tag, "key")
		keys, known = append(keys, text(key)), known && !key.IsComputed()
	}
	return keys, known
}
