package securebucket

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/region"
)

var (
	ruleBucketName = kit.Rule{
		Name: "bucket-name",
		Why:  "S3 refuses a bucket name outside its naming rules.",
		Fix:  "Use 3 to 63 lowercase letters, digits, dots and hyphens, with a letter or digit at both ends.",
	}
	ruleKMSKey = kit.Rule{
		Name: "kms-key",
		Why:  "S3 does not check a key when it is set, so a wrong one deploys and every upload fails later.",
		Fix:  "Give the full ARN of a key, not an alias or id, in the bucket's region.",
	}
	rulePrincipal = kit.Rule{
		Name: "principal",
		Why:  "A wildcard would open the bucket to strangers, and S3 refuses a policy with a malformed principal or over 20 KB.",
		Fix:  "List the ARNs of IAM roles, users or account roots.",
	}
	ruleAccessLogs = kit.Rule{
		Name: "access-logs",
		Why:  "S3 delivers access logs only to a bucket without KMS or Object Lock, and a bucket that logs to itself grows without end.",
		Fix:  "Send logs to a separate SecureBucket that has receivesAccessLogs and no kmsKeyArn or objectLock.",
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

// principalBytes leaves room for the fixed statements in a policy of 20 KB.
const principalBytes = 18_000

func check(in kit.Value, target kit.Target) {
	if name := in.Field("bucketName"); name.Given() {
		checkBucketName(name)
	} else {
		awstypes.Bucket.AutoName.Check(in, target, "bucket")
	}
	kit.CheckTags(in.Field("tags"), target)
	checkKey(in.Field("kmsKeyArn"), target.Region)
	checkLifecycle(in.Field("lifecycle"))
	checkPrincipals(in, target.Region)
	checkAccessLogs(in)
	checkCors(in.Field("cors"))

	if mode, _ := in.Field("objectLock").Field("mode").Text(); mode == "COMPLIANCE" && in.Field("forceDestroy").True() {
		in.Field("forceDestroy").Fail(kit.RuleConflictingInputs, "cannot work: nobody can delete a version locked in COMPLIANCE mode",
			"remove forceDestroy, or use the mode GOVERNANCE")
	}
}

func checkKey(key kit.Value, bucketRegion string) {
	arn, known := key.Text()
	if !known {
		return
	}
	switch parts := keyArn().FindStringSubmatch(arn); {
	case parts == nil:
		key.Fail(ruleKMSKey, "is not the ARN of a KMS key", "write arn:aws:kms:<region>:<account>:key/<id>; an alias or a bare id will not do")
	case bucketRegion != "" && parts[2] != bucketRegion:
		key.Fail(ruleKMSKey, fmt.Sprintf("is in %s, but the bucket is in %s", parts[2], bucketRegion), "use a key in "+bucketRegion)
	case parts[1] != region.Partition(parts[2]):
		key.Fail(ruleKMSKey, "names the wrong partition for "+parts[2], "start it with arn:"+region.Partition(parts[2]))
	}
}

func checkPrincipals(in kit.Value, bucketRegion string) {
	size := 0
	for _, list := range []kit.Value{in.Field("readers"), in.Field("writers")} {
		for _, principal := range list.Items() {
			arn, known := principal.Text()
			if !known {
				continue
			}
			size += len(arn) + len(`"",`)
			switch parts := principalArn().FindStringSubmatch(arn); {
			case strings.ContainsAny(arn, "*?"):
				principal.Fail(rulePrincipal, "holds a wildcard", "name each IAM role or user by its full ARN")
			case parts == nil:
				principal.Fail(rulePrincipal, "is not the ARN of an IAM role, user or account",
					"write arn:aws:iam::<account>:role/<name>, :user/<name> or :root")
			case bucketRegion != "" && parts[1] != region.Partition(bucketRegion):
				principal.Fail(rulePrincipal, "is in another partition than "+bucketRegion, "start it with arn:"+region.Partition(bucketRegion))
			}
		}
		if size > principalBytes {
			list.Fail(rulePrincipal, "makes the bucket policy larger than S3's 20 KB", "attach the output readPolicy or writePolicy to the roles instead")
			return
		}
	}
}

func checkAccessLogs(in kit.Value) {
	logTarget := in.Field("accessLogs").Field("bucket")
	checkBucketName(logTarget)
	own, named := in.Field("bucketName").Text()
	if target, _ := logTarget.Text(); named && own == target {
		logTarget.Fail(ruleAccessLogs, "is this bucket, whose logs would be logged without end", "send them to a separate bucket")
	}

	receives := in.Field("receivesAccessLogs")
	if !receives.True() {
		return
	}
	for _, other := range []string{"kmsKeyArn", "objectLock"} {
		if in.Field(other).Given() {
			receives.Fail(ruleAccessLogs, "cannot be combined with "+other+": S3 would deliver no logs", "remove "+other+", or use a separate bucket for logs")
		}
	}
	if in.Field("accessLogs").Given() {
		in.Field("accessLogs").Warn(ruleAccessLogs, "logs every delivery of a log to this bucket", "remove accessLogs from a bucket that receives logs")
	}
}

func checkCors(rules kit.Value) {
	for _, rule := range rules.Items() {
		checkWildcards(rule.Field("allowedOrigins"), 1)
		checkWildcards(rule.Field("allowedHeaders"), 1)
		checkWildcards(rule.Field("exposeHeaders"), 0)
	}
}

func checkWildcards(list kit.Value, allowed int) {
	for _, item := range list.Items() {
		if text, known := item.Text(); known && text == "" {
			item.Fail(kit.RuleInputValue, "is empty", "remove it")
		} else if strings.Count(text, "*") > allowed {
			item.Fail(kit.RuleInputValue, "has too many wildcards", fmt.Sprintf("S3 allows %d here", allowed))
		}
	}
}
