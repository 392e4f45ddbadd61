package securebucket

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/secopslog/blueprint/components/kit"
)

var ruleLifecycle = kit.Rule{
	Name: "lifecycle",
	Why:  "S3 moves objects only to colder classes, after each class's minimum stay, and before they expire.",
	Fix:  "Order the transitions from warm to cold, leave each its minimum stay, and expire objects last.",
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
	steps := knownSteps(lifecycle.Field("transitions"))
	for i, next := range steps {
		if (next.class == "STANDARD_IA" || next.class == "ONEZONE_IA") && next.day < infrequentAccessWait {
			next.Field("afterDays").Warn(ruleLifecycle, "is early for "+next.class+", and some partitions may refuse it",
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
			"objects move one way: STANDARD_IA, INTELLIGENT_TIERING, ONEZONE_IA or GLACIER_IR, GLACIER, DEEP_ARCHIVE")
	case next.day < previous.day+stay:
		next.Field("afterDays").Fail(ruleLifecycle, "is too soon after "+previous.Field("afterDays").String(),
			fmt.Sprintf("leave at least %d days between them", stay))
	}
}
