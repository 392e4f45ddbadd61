package policy

import (
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/settings"
)

var requiredTags = Rule{
	Rule:         sharedRule(settings.RuleRequiredTags),
	Severity:     finding.Error,
	PerComponent: true,
	early: func(j *judgement) {
		if len(j.stack.options.Settings.RequiredTags) == 0 || !j.isAWS() || !j.isTaggable() {
			return
		}
		// tagsAll, where the provider reports it, is what AWS has.
		sets := []property.Value{j.get("tags"), j.get("tagsAll")}
		if !sets[1].IsMap() || !j.stack.options.Recorded {
			sets = append(sets, j.defaultTags())
		}
		var keys []string
		complete := true
		for _, set := range sets {
			more, known := tagKeys(set)
			keys, complete = append(keys, more...), complete && known
		}
		f, failed := j.stack.options.Settings.CheckTags(func(key string) bool { return slices.Contains(keys, key) })
		if failed && complete {
			j.report(j.rule, f.Message, f.Hint)
		} else if failed {
			j.undecided(unknown)
		}
	},
}

// isTaggable knows a type from outside the catalog by its values alone.
func (n *Node) isTaggable() bool {
	if declared := components.Catalog().ResourceType(n.Type); declared != nil {
		return declared.Taggable
	}
	_, hasTags := n.values().GetOk("tags")
	_, reportsTags := n.recorded().GetOk("tagsAll")
	return hasTags || reportsTags || insteadOf(n.Type) != nil
}

func (n *Node) defaultTags() property.Value {
	defaults := n.setting("defaultTags")
	// Stack config and the SDKs send a provider's structured settings as JSON text.
	if defaults.IsString() {
		var decoded any
		if json.Unmarshal([]byte(defaults.AsString()), &decoded) != nil {
			return unknown
		}
		defaults = resource.FromResourcePropertyValue(resource.NewPropertyValue(decoded))
	}
	return at(defaults, "tags")
}

// tagKeys reads a map of tags, or aws-native's list of keys and values.
func tagKeys(tags property.Value) (keys []string, known bool) {
	if tags.IsMap() {
		for key := range tags.AsMap().All {
			keys = append(keys, key)
		}
		// An offline run has a map that it cannot know as one with this single key.
		return keys, !kit.HasStandIn(text(tags.AsMap().Get("unknown")))
	}
	known = true
	for _, tag := range items(tags) {
		key := at(tag, "key")
		keys, known = append(keys, text(key)), known && !key.IsComputed()
	}
	return keys, known
}
