package awstypes

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/region"
)

// The rules that CheckKey and CheckPrincipal report. List them in Definition.Rules.
var (
	RuleKMSKey = kit.Rule{
		Name: "kms-key",
		Why:  "Some AWS services accept any KMS key without checking it. With a wrong key, the deployment succeeds and every write fails later.",
		Fix:  "Use the full ARN of a key in the resource's region, not an alias or a key id.",
	}
	RulePrincipal = kit.Rule{
		Name: "principal",
		Why:  "A wildcard principal would give access to anyone. AWS also rejects a policy that has a malformed principal or is too long.",
		Fix:  "List the ARNs of IAM roles, users or account roots.",
	}
)

var (
	keyArn = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^arn:([a-z-]+):kms:([a-z0-9-]+):\d{12}:key/([0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|mrk-[0-9a-f]{32})$`)
	})
	principalArn = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^arn:([a-z-]+):iam::\d{12}:(root|(role|user)/([\w+=,.@-]+/)*[\w+=,.@-]+)$`)
	})
)

// CheckKey checks the ARN of the KMS key for a resource, which the noun names, such as "bucket".
func CheckKey(key kit.Value, target kit.Target, noun string) {
	arn, known := key.Text()
	if !known {
		return
	}
	switch parts := keyArn().FindStringSubmatch(arn); {
	case parts == nil:
		key.Fail(RuleKMSKey, "is not the ARN of a KMS key", "write arn:aws:kms:<region>:<account>:key/<id>; an alias or a key id is not accepted")
	case target.Region != "" && parts[2] != target.Region:
		key.Fail(RuleKMSKey, fmt.Sprintf("is in %s, but the %s is in %s", parts[2], noun, target.Region), "use a key in "+target.Region)
	case parts[1] != region.Partition(parts[2]):
		key.Fail(RuleKMSKey, "has the wrong partition for "+parts[2], "start it with arn:"+region.Partition(parts[2]))
	}
}

// CheckPrincipal checks the ARN of one IAM role, user or account that a policy lets in.
func CheckPrincipal(principal kit.Value, target kit.Target) {
	arn, known := principal.Text()
	if !known {
		return
	}
	switch parts := principalArn().FindStringSubmatch(arn); {
	case strings.ContainsAny(arn, "*?"):
		principal.Fail(RulePrincipal, "contains a wildcard", "name each IAM role or user by its full ARN")
	case parts == nil:
		principal.Fail(RulePrincipal, "is not the ARN of an IAM role, user or account",
			"write arn:aws:iam::<account>:role/<name>, :user/<name> or :root")
	case target.Region != "" && parts[1] != region.Partition(target.Region):
		principal.Fail(RulePrincipal, "is not in the same AWS partition as "+target.Region, "start it with arn:"+region.Partition(target.Region))
	}
}
