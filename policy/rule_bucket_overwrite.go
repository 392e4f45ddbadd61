package policy

import (
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
)

var bucketOverwrite = Rule{
	Rule: kit.Rule{
		Name: "bucket-overwrite",
		Why: "S3 keeps one policy, and one of each setting, per bucket. A second resource for it silently " +
			"replaces what the component wrote, and deleting that resource leaves the bucket with neither.",
		Fix: "Remove the resource and use the component's inputs, such as readers and writers.",
	},
	Severity: finding.Error,
	Controls: []string{"S3.2", "S3.3", "S3.5", "S3.8", "S3.12", "S3.13", "S3.14"},
	early: func(j *judgement) {
		// Objects, notifications and the like overwrite nothing that a component makes.
		if !j.kind.isBucketSetting() || !catalog().declared[j.kind] || len(j.stack.buckets) == 0 {
			return
		}
		name := j.get("bucket")
		if !j.Declared() && j.undecided(name) {
			return
		}
		bucket := j.stack.buckets[text(name)]
		if bucket == nil {
			return
		}
		if own := bucket.ownSetting(j.kind); own != nil && own != j.Node {
			j.fail("remove it, and use the inputs of "+bucket.Owner.Name(),
				"this %s overwrites %s in %s", j.Type, own.Name(), bucket.Owner.label())
		}
	},
}
