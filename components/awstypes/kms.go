package awstypes

import (
	"fmt"

	"github.com/secopslog/blueprint/components/kit"
)

// A KMS key and its alias.
var (
	KMSKey = kit.ResourceType{
		Token:      "aws:kms/key:Key",
		ReplacedBy: []string{"customKeyStoreId", "customerMasterKeySpec", "keyUsage", "multiRegion"},
		Taggable:   true,
		Holds:      "all that is encrypted with it",
		MonthlyUSD: kit.Monthly(1),
		Simulate: func(s kit.Simulation) (string, map[string]string) {
			digits := s.Hex(32)
			id := fmt.Sprintf("%s-%s-%s-%s-%s", digits[:8], digits[8:12], digits[12:16], digits[16:20], digits[20:])
			return id, map[string]string{"keyId": id, "arn": s.ARN("kms", "key/"+id)}
		},
	}
	KMSAlias = kit.ResourceType{
		Token:      "aws:kms/alias:Alias",
		ImportID:   idFrom("", "name"),
		ReplacedBy: []string{"name", "namePrefix"},
		Shown:      []string{"name"},
		Simulate: func(s kit.Simulation) (string, map[string]string) {
			name := kit.Text(s.Inputs, "name")
			return name, map[string]string{"arn": s.ARN("kms", name)}
		},
	}
)
