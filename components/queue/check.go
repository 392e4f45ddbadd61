package queue

import (
	"fmt"
	"strings"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/kit"
)

var ruleDeadLetter = kit.Rule{
	Name: "dead-letter",
	Why:  "A message that expires before its last delivery attempt never reaches the dead-letter queue, so it is lost without an alarm.",
	Fix:  "Raise retentionDays, or lower maxReceives or visibilityTimeoutSeconds.",
}

func check(in kit.Value, target kit.Target) {
	name := *awstypes.Queue.AutoName
	if in.Field("fifo").True() {
		name.MaxLength -= len(awstypes.FIFOEnding)
	} else if byContent := in.Field("contentBasedDeduplication"); byContent.True() && !in.Field("fifo").Unknown() {
		byContent.Fail(kit.RuleConflictingInputs, "works only on a FIFO queue", "add fifo: true, or remove it")
	}
	name.Check(in, target, deadLetterSuffix)
	kit.CheckTags(in.Field("tags"), target)
	awstypes.CheckKey(in.Field("kmsKeyArn"), target, "queue")
	checkTopic(in.Field("alarmTopicArn"), target)

	receives := in.Field("maxReceives")
	if trying, kept := or(receives, 5)*or(in.Field("visibilityTimeoutSeconds"), 30), or(in.Field("retentionDays"), 4)*secondsPerDay; kept > 0 && trying >= kept {
		receives.Warn(ruleDeadLetter, fmt.Sprintf("multiplied by visibilityTimeoutSeconds is %d seconds, but a message expires after %d", trying, kept),
			"raise retentionDays, or lower maxReceives or visibilityTimeoutSeconds")
	}
}

// or gives a number, its default if it is absent, or 0 if it is unknown.
func or(v kit.Value, byDefault int) int {
	if !v.Given() {
		return byDefault
	}
	number, _ := v.Int()
	return number
}

func checkTopic(topic kit.Value, target kit.Target) {
	arn, known := topic.Text()
	switch parts := strings.Split(arn, ":"); {
	case !known:
	case len(parts) != 6 || parts[0] != "arn" || parts[2] != "sns":
		topic.Fail(kit.RuleInputValue, "is not the ARN of an SNS topic", "write arn:aws:sns:<region>:<account>:<name>")
	case target.Region != "" && parts[3] != target.Region:
		topic.Fail(kit.RuleInputValue, "is not in the same region as the queue", "use a topic in "+target.Region)
	case strings.HasSuffix(arn, awstypes.FIFOEnding):
		topic.Fail(kit.RuleInputValue, "is a FIFO topic, which an alarm cannot notify", "use a standard topic")
	}
}
