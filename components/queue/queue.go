// Package queue is an SQS queue with a dead-letter queue, and an alarm on that.
package queue

import (
	"encoding/json"
	"fmt"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/cloudwatch"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/sqs"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/grants"
	"github.com/secopslog/blueprint/components/kit"
)

// Args are a Queue's inputs.
type Args struct {
	Fifo                      bool                  `pulumi:"fifo,optional" default:"false" doc:"Creates a FIFO queue, which delivers the messages of each message group in order and drops duplicates. Changing it replaces the queue."`
	ContentBasedDeduplication pulumi.BoolInput      `pulumi:"contentBasedDeduplication,optional" default:"false" doc:"Detects duplicates by message body, so that senders do not need a deduplication id. Requires fifo."`
	VisibilityTimeoutSeconds  pulumi.IntInput       `pulumi:"visibilityTimeoutSeconds,optional" default:"30" input:"min=0,max=43200" doc:"How long a receiver has to delete a message before it is delivered again."`
	DelaySeconds              pulumi.IntInput       `pulumi:"delaySeconds,optional" default:"0" input:"min=0,max=900" doc:"How long a new message waits before it can be received."`
	RetentionDays             pulumi.IntInput       `pulumi:"retentionDays,optional" default:"4" input:"min=1,max=14" doc:"How many days an unprocessed message is kept. The dead-letter queue keeps messages for 14 days."`
	MaxReceives               pulumi.IntInput       `pulumi:"maxReceives,optional" default:"5" input:"min=1,max=1000" doc:"How many times a message is delivered before it moves to the dead-letter queue."`
	AlarmTopicArn             pulumi.StringInput    `pulumi:"alarmTopicArn,optional" kind:"topic ARN" doc:"The ARN of an SNS topic to notify when the dead-letter queue has a message. Without it, the alarm shows only in CloudWatch."`
	KmsKeyArn                 pulumi.StringInput    `pulumi:"kmsKeyArn,optional" kind:"KMS key ARN" doc:"The ARN of a KMS key in the queue's region. By default, messages are encrypted with SQS managed keys (SSE-SQS)."`
	Tags                      pulumi.StringMapInput `pulumi:"tags,optional" doc:"Tags for both queues and the alarm."`
}

// Queue is a deployed queue.
type Queue struct {
	pulumi.ResourceState
	kit.Stamp

	URL           pulumi.StringOutput `pulumi:"url" kind:"URL" doc:"The queue's URL."`
	Arn           pulumi.StringOutput `pulumi:"arn" kind:"queue ARN" doc:"The queue's ARN."`
	QueueName     pulumi.StringOutput `pulumi:"queueName" kind:"queue name" doc:"The queue's name, which is the resource name plus a random suffix."`
	DeadLetterURL pulumi.StringOutput `pulumi:"deadLetterUrl" kind:"URL" doc:"The dead-letter queue's URL."`
	DeadLetterArn pulumi.StringOutput `pulumi:"deadLetterArn" kind:"queue ARN" doc:"The dead-letter queue's ARN."`
	Grants        kit.GrantMapOutput  `pulumi:"grants" doc:"Grants to list under uses in a Service or Role. With the key jobs, a grant sets the environment variable JOBS_URL."`
}

var component = kit.NewComponent(kit.Definition{
	Token:   "secopslog:index:Queue",
	Summary: "An encrypted SQS queue, standard or FIFO. It always has a dead-letter queue, and an alarm that fires when a message arrives there.",
	Example: `jobs:
  type: secopslog:index:Queue
  properties:
    visibilityTimeoutSeconds: 300
    maxReceives: 3
`,
	Types:       []kit.ResourceType{awstypes.Queue, awstypes.MetricAlarm},
	Grants:      grants.Queue,
	Rules:       []kit.Rule{awstypes.RuleKMSKey, ruleDeadLetter},
	CheckInputs: check,
}, build)

// Entry is the catalog's entry.
var Entry = component.Entry

// New creates a Queue in a Go program.
func New(ctx *pulumi.Context, name string, args Args, opts ...pulumi.ResourceOption) (*Queue, error) {
	return component.New(ctx, name, args, opts...)
}

const (
	deadLetterSuffix = "dead-letter"
	deadLetterDays   = 14
	secondsPerDay    = 24 * 60 * 60
)

func build(b *kit.Builder, args Args, self *Queue) error {
	if args.KmsKeyArn != nil || args.AlarmTopicArn != nil {
		if _, err := b.Region(); err != nil {
			return err
		}
	}
	newQueue := func(suffix string, settings *sqs.QueueArgs) *sqs.Queue {
		settings.FifoQueue, settings.Tags = pulumi.Bool(args.Fifo), args.Tags
		if args.KmsKeyArn != nil {
			settings.KmsMasterKeyId = args.KmsKeyArn
		} else {
			settings.SqsManagedSseEnabled = pulumi.Bool(true)
		}
		return kit.Child(b, suffix, sqs.NewQueue, settings)
	}
	deadLetter := newQueue(deadLetterSuffix, &sqs.QueueArgs{MessageRetentionSeconds: pulumi.Int(deadLetterDays * secondsPerDay)})
	queue := newQueue("queue", &sqs.QueueArgs{
		ContentBasedDeduplication: args.ContentBasedDeduplication,
		VisibilityTimeoutSeconds:  args.VisibilityTimeoutSeconds,
		DelaySeconds:              args.DelaySeconds,
		MessageRetentionSeconds:   kit.Apply(args.RetentionDays.ToIntOutput(), func(days int) int { return days * secondsPerDay }).(pulumi.IntOutput),
		RedrivePolicy: kit.Apply(pulumi.All(deadLetter.Arn, args.MaxReceives), func(known []any) (string, error) {
			policy, err := json.Marshal(map[string]any{"deadLetterTargetArn": known[0], "maxReceiveCount": known[1]})
			return string(policy), err
		}).(pulumi.StringOutput),
	})
	watch(b, args, deadLetter)

	self.URL, self.Arn, self.QueueName = queue.Url, queue.Arn, queue.Name
	self.DeadLetterURL, self.DeadLetterArn = deadLetter.Url, deadLetter.Arn
	self.Grants = grants.Queue.Grants(kit.GrantArgs{Resource: queue.Arn, KmsKeyArn: args.KmsKeyArn, Values: pulumi.StringMap{"URL": queue.Url}})
	return nil
}

func watch(b *kit.Builder, args Args, deadLetter *sqs.Queue) {
	alarm := &cloudwatch.MetricAlarmArgs{
		AlarmDescription:   pulumi.String(fmt.Sprintf("Messages of the queue %s could not be processed.", b.Name)),
		Namespace:          pulumi.String("AWS/SQS"),
		MetricName:         pulumi.String("ApproximateNumberOfMessagesVisible"), // A message that SQS moves does not count as sent.
		Dimensions:         pulumi.StringMap{"QueueName": deadLetter.Name},
		Statistic:          pulumi.String("Maximum"),
		Period:             pulumi.Int(60),
		EvaluationPeriods:  pulumi.Int(1),
		ComparisonOperator: pulumi.String("GreaterThanThreshold"),
		Threshold:          pulumi.Float64(0),
		TreatMissingData:   pulumi.String("notBreaching"), // An empty, idle queue reports nothing.
		Tags:               args.Tags,
	}
	if args.AlarmTopicArn != nil {
		alarm.AlarmActions = pulumi.Array{args.AlarmTopicArn}
	}
	kit.Child(b, "alarm", cloudwatch.NewMetricAlarm, alarm)
}
