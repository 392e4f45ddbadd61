package securebucket

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/secopslog/blueprint/components/kit"
)

var ruleLifecycle = kit.Rule{
	Name: "lifecycle",
	Why: "S3 moves objects only to colder storage classes, after each class's minimum storage duration, and before they expire. " +
		"If several expirations apply to an object, S3 uses the shortest.",
	Fix: "Order the transitions from warm to cold, leave the minimum storage duration between them, and expire objects last.",
}

// storageClasses ranks the classes from warm to cold. Objects never move between two of one rank.
var storageClasses = map[string]struct{ rank, minimumStay int }{
	"STANDARD_IA":         {1, 30},
	"INTELLIGENT_TIERING": {2, 0},
	"ONEZONE_IA":          {3, 30},
	"GLACIER_IR":          {3, 90},
	"GLACIER":             {4, 90},
	"DEEP_ARCHIVE":        {5, 180},
}

// infrequentAccessWait is a wait that S3 used to require, and may still outside its main partition.
const infrequentAccessWait = 30

type step struct {
	kit.Value
	day   int
	class string
}

func checkLifecycle(lifecycle kit.Value) {
	checkRetention(lifecycle)
	rules := lifecycle.Field("rules").Items()
	for i, rule := range rules {
		checkRetention(rule)
		prefix := rule.Field("prefix")
		if slices.ContainsFunc(rules[:i], func(other kit.Value) bool { return prefix.Same(other.Field("prefix")) }) {
			prefix.Fail(ruleLifecycle, "is already used by an earlier rule", "merge the two rules")
			continue
		}
		checkPrefix(prefix, "*")
		if transitions := rule.Field("transitions"); !rule.Field("expireAfterDays").Given() && !rule.Field("oldVersionDays").Given() &&
			!transitions.Unknown() && len(transitions.Items()) == 0 {
			rule.Fail(ruleLifecycle, "has no action, and does not exempt its objects from other rules", "add expireAfterDays, oldVersionDays or transitions, or remove it")
		}
		checkOverruled(rule, append(slices.Clone(rules), lifecycle))
	}
}

// checkOverruled reports an expiry that promises more time than a rule for a shorter prefix leaves.
func checkOverruled(rule kit.Value, others []kit.Value) {
	prefix, _ := rule.Field("prefix").Text()
	for _, action := range []string{"expireAfterDays", "oldVersionDays"} {
		days, _ := rule.Field(action).Int()
		for _, other := range others {
			wider, _ := other.Field("prefix").Text()
			if sooner, known := other.Field(action).Int(); known && sooner < days && !other.Field("prefix").Unknown() && strings.HasPrefix(prefix, wider) {
				rule.Field(action).Fail(ruleLifecycle, "has no effect: "+other.Field(action).String()+" covers the same objects, and S3 uses the shorter time",
					"limit the shorter expiration to other prefixes")
				break
			}
		}
	}
}

// checkRetention checks the lifecycle of the whole bucket, or one of its rules.
func checkRetention(lifecycle kit.Value) {
	steps := knownSteps(lifecycle.Field("transitions"))
	for i, next := range steps {
		if (next.class == "STANDARD_IA" || next.class == "ONEZONE_IA") && next.day < infrequentAccessWait {
			next.Field("afterDays").Warn(ruleLifecycle, "is too early for "+next.class+", so S3 may reject it in some AWS partitions",
				fmt.Sprintf("use %d or more", infrequentAccessWait))
		}
		if i > 0 {
			checkStep(steps[i-1], next)
		}
	}

	expiry := lifecycle.Field("expireAfterDays")
	if day, known := expiry.Int(); known && len(steps) > 0 {
		if last := steps[len(steps)-1]; day <= last.day {
			expiry.Fail(ruleLifecycle, "is not after "+last.Field("afterDays").String(), "expire objects after their last transition")
		}
	}
}

func knownSteps(transitions kit.Value) []step {
	var steps []step
	for _, item := range transitions.Items() {
		day, dayKnown := item.Field("afterDays").Int()
		class, classKnown := item.Field("storageClass").Text()
		if dayKnown && classKnown {
			steps = append(steps, step{item, day, class})
		}
	}
	slices.SortStableFunc(steps, func(a, b step) int { return cmp.Compare(a.day, b.day) })
	return steps
}

func checkStep(previous, next step) {
	from, to := storageClasses[previous.class], storageClasses[next.class]
	switch stay := max(1, from.minimumStay); {
	case to.rank <= from.rank:
		next.Field("storageClass").Fail(ruleLifecycle, "cannot follow "+previous.Field("storageClass").String(),
			"use this order: STANDARD_IA, INTELLIGENT_TIERING, ONEZONE_IA or GLACIER_IR, GLACIER, DEEP_ARCHIVE")
	case next.day < previous.day+stay:
		next.Field("afterDays").Fail(ruleLifecycle, "is too soon after "+previous.Field("afterDays").String(),
			fmt.Sprintf("leave at least %d days between them", stay))
	}
}
