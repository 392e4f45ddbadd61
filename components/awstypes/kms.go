package awstypes

import (
	"fmt"

	"github.com/secopslog/blueprint/components/kit"
)

const keyToken = "aws:kms/key:Key"

// A KMS key, its policy, a grant on it and its alias.
var (
	KMSKey = kit.ResourceType{
		Token:      keyToken,
		ReplacedBy: []string{"customKeyStoreId", "customerMasterKeySpec", "keyUsage", "multiRegion"},
		Taggable:   true,
		Holds:      "everything encrypted with it",
		MonthlyUSD: kit.Monthly(1),
		Simulate: func(s kit.Simulation) (string, map[string]string) {
			digits := s.Hex(32)
			id := fmt.Sprintf("%s-%s-%s-%s-%s", digits[:8], digits[8:12], digits[12:16], digits[16:20], digits[20:])
			return id, map[string]string{"keyId": id, "arn": s.ARN("kms", "key/"+id)}
		},
	}
	KMSKeyPolicy = kit.ResourceType{
		Token:      "aws:kms/keyPolicy:KeyPolicy",
		ImportID:   idFrom("", "keyId"),
		SettingOf:  &kit.Reference{Input: "keyId", Type: keyToken},
		Overwrites: lostKeyStatements,
		Simulate:   func(s kit.Simulation) (string, map[string]string) { return kit.Text(s.Inputs, "keyId"), nil },
	}
	KMSGrant = kit.ResourceType{
		Token: "aws:kms/grant:Grant",
		ReplacedBy: []string{
			"constraints", "grantCreationTokens", "granteePrincipal", "keyId", "name", "operations", "retireOnDelete", "retiringPrincipal",
		},
		Sets:     []string{"constraints", "operations"},
		AutoName: &kit.AutoName{Property: "name", MaxLength: 255, Fault: kit.Allowing(":/_-")},
		Shown:    []string{"granteePrincipal", "operations"},
		Simulate: func(s kit.Simulation) (string, map[string]string) {
			id := s.Hex(32)
			return kit.Text(s.Inputs, "keyId") + ":" + id, map[string]string{"grantId": id}
		},
	}
	KMSAlias = kit.ResourceType{
		Token:      "aws:kms/alias:Alias",
		ImportID:   idFrom("", "name"),
		ReplacedBy: []string{"name", "namePrefix"},
		Shown:      []string{"name"},
		// Otherwise a second key is made before the alias fails.
		ReadBeforeCreate: true,
		Simulate: func(s kit.Simulation) (string, map[string]string) {
			name := kit.Text(s.Inputs, "name")
			return name, map[string]string{"arn": s.ARN("kms", name)}
		},
	}
)
