package queue_test

import (
	"strings"
	"testing"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/kit/kittest"
	"github.com/secopslog/blueprint/components/queue"
)

func TestChecks(t *testing.T) {
	long := &kit.Target{Name: strings.Repeat("q", 60)}
	kittest.CheckCases(t, queue.Entry, []kittest.Case{
		{Inputs: `{contentBasedDeduplication: true}`, Want: "works only on a FIFO queue"},
		{Inputs: `{}`, Target: long},
		{Inputs: `{fifo: true}`, Target: long, Want: "shorten the resource's name to 55"},
		{Inputs: `{fifo: true}`, Target: &kit.Target{Name: "jobs.fifo"}, Want: "generated-name"},
		{Inputs: `{retentionDays: 15}`, Want: "use 1 to 14"},
		{Inputs: `{visibilityTimeoutSeconds: 43200, retentionDays: 2}`, Want: "warning dead-letter"},
		{Inputs: `{visibilityTimeoutSeconds: 43200, retentionDays: <unknown>}`},
		{Inputs: `{visibilityTimeoutSeconds: 43200}`},
		{Inputs: `{kmsKeyArn: alias/aws/sqs}`, Want: "kms-key"},
		{Inputs: `{alarmTopicArn: ops@example.com}`, Want: "is not the ARN of an SNS topic"},
		{Inputs: `{alarmTopicArn: "arn:aws:sns:eu-west-1:123456789012:ops"}`, Want: "not in the same region"},
		{Inputs: `{alarmTopicArn: "arn:aws:sns:us-east-1:123456789012:ops.fifo"}`, Want: "is a FIFO topic"},
	})
}
