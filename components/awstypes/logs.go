package awstypes

import "github.com/secopslog/blueprint/components/kit"

// LogGroup is a CloudWatch log group.
var LogGroup = kit.ResourceType{
	Token:      "aws:cloudwatch/logGroup:LogGroup",
	ImportID:   idFrom("", "name"),
	ReplacedBy: []string{"logGroupClass", "name", "namePrefix"},
	AutoName:   &kit.AutoName{Property: "name", MaxLength: 512, Fault: kit.Allowing("_./#-")},
	Taggable:   true,
	Holds:      "its logs",
	Shown:      []string{"retentionInDays"},
	Simulate: func(s kit.Simulation) (string, map[string]string) {
		name := kit.Text(s.Inputs, "name")
		return name, map[string]string{"arn": s.ARN("logs", "log-group:"+name)}
	},
}
