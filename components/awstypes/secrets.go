package awstypes

import (
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
)

// A secret in Secrets Manager, and one of its values.
var (
	Secret = kit.ResourceType{
		Token:      "aws:secretsmanager/secret:Secret",
		ReplacedBy: []string{"name", "namePrefix"},
		AutoName:   &kit.AutoName{Property: "name", MaxLength: 512, Fault: kit.Allowing("/_+=.@-")},
		Taggable:   true,
		Holds:      "its secret value",
		Refuses:    keyRemoval,
		MonthlyUSD: kit.Monthly(0.40),
		Drawing:    &kit.Drawing{As: kit.SymbolStore},
		Simulate: func(s kit.Simulation) (string, map[string]string) {
			arn := s.ARN("secretsmanager", "secret:"+kit.Text(s.Inputs, "name")+"-"+s.Hex(6))
			return arn, map[string]string{"arn": arn}
		},
	}
	SecretVersion = kit.ResourceType{
		Token:      "aws:secretsmanager/secretVersion:SecretVersion",
		ReplacedBy: []string{"secretBinary", "secretId", "secretString", "secretStringWoVersion"},
		Simulate: func(s kit.Simulation) (string, map[string]string) {
			secret, version := kit.Text(s.Inputs, "secretId"), s.Hex(32)
			return secret + "|" + version, map[string]string{"arn": secret, "versionId": version}
		},
	}
)

// keyRemoval refuses an update that the provider reports as done. Readers would lose the use of a key that is still needed.
func keyRemoval(old, next property.Map) (why, fix string) {
	if kit.Text(old, "kmsKeyId") == "" || !next.Get("kmsKeyId").IsNull() {
		return "", ""
	}
	return "AWS keeps using the secret's KMS key when kmsKeyArn is removed", "set kmsKeyArn again"
}
