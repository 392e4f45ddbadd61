package awstypes

import (
	"fmt"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/region"
)

// FIFOEnding ends the name of every FIFO queue.
const FIFOEnding = ".fifo"

// Queue is an SQS queue.
var Queue = kit.ResourceType{
	Token:      "aws:sqs/queue:Queue",
	ReplacedBy: []string{"fifoQueue", "name", "namePrefix"},
	AutoName: &kit.AutoName{Property: "name", MaxLength: 80, Fault: kit.Allowing("_-"), Ending: func(inputs property.Map) string {
		if kit.True(inputs, "fifoQueue") {
			return FIFOEnding
		}
		return ""
	}},
	Taggable: true,
	Holds:    "its messages",
	Harm:     queueHarm,
	Drawing:  &kit.Drawing{As: kit.SymbolStore},
	Shown:    []string{"fifoQueue", "messageRetentionSeconds", "visibilityTimeoutSeconds"},
	Simulate: func(s kit.Simulation) (string, map[string]string) {
		name := kit.Text(s.Inputs, "name")
		url := fmt.Sprintf("https://sqs.%s.%s/%s/%s", s.Region, region.DNSSuffix(s.Region), s.Account, name)
		return url, map[string]string{"url": url, "arn": s.ARN("sqs", name)}
	},
}

// MetricAlarm is a CloudWatch alarm on one metric.
var MetricAlarm = kit.ResourceType{
	Token:      "aws:cloudwatch/metricAlarm:MetricAlarm",
	ImportID:   idFrom("", "name"),
	ReplacedBy: []string{"name"},
	Sets:       []string{"alarmActions", "insufficientDataActions", "okActions"},
	AutoName:   &kit.AutoName{Property: "name", MaxLength: 255},
	Taggable:   true,
	MonthlyUSD: kit.Monthly(0.10),
	Simulate: func(s kit.Simulation) (string, map[string]string) {
		name := kit.Text(s.Inputs, "name")
		return name, map[string]string{"arn": s.ARN("cloudwatch", "alarm:"+name)}
	},
}

func queueHarm(old, next property.Map) string {
	const retention, key = "messageRetentionSeconds", "kmsMasterKeyId"
	days := func(inputs property.Map) float64 {
		if seconds := kit.Number(inputs, retention); seconds > 0 {
			return seconds / (24 * time.Hour).Seconds()
		}
		return 4 // SQS's default
	}
	switch {
	case next.Get(retention).IsComputed():
		return "messages may be deleted sooner than before"
	case days(next) < days(old):
		return fmt.Sprintf("messages older than %.3g days will be deleted", days(next))
	case kit.Text(old, key) != "" && kit.Text(old, key) != kit.Text(next, key):
		return "messages already in the queue stay encrypted with the old key, which the queue's grants no longer give access to"
	}
	return ""
}
