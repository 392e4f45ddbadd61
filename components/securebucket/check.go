package securebucket

import (
	"fmt"
	"strings"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/kit"
)

var (
	ruleBucketName = kit.Rule{
		Name: "bucket-name",
		Why:  "S3 rejects a bucket name that breaks its naming rules.",
		Fix:  "Use 3 to 63 lowercase letters, digits, dots and hyphens, with a letter or digit at both ends.",
	}

	ruleAccessLogs = kit.Rule{
		Name: "access-logs",
		Why:  "S3 delivers access logs only to a bucket that uses neither KMS nor Object Lock. A bucket that logs to itself creates an infinite loop of logs.",
		Fix:  "Send logs to a separate SecureBucket that has receivesAccessLogs and no kmsKeyArn or objectLock.",
	}
)

func check(in kit.Value, target kit.Target) {
	if name := in.Field("bucketName"); name.Given() {
		checkBucketName(name)
		checkDots(name)
	} else {
		awstypes.Bucket.AutoName.Check(in, target, "bucket")
	}
	kit.CheckTags(in.Field("tags"), target)
	awstypes.CheckKey(in.Field("kmsKeyArn"), target, "bucket")
	checkLifecycle(in.Field("lifecycle"))
	checkAccess(in, target)
	checkKeyAccess(in)
	checkAccessLogs(in)
	checkCors(in.Field("cors"))
	checkCorsOrder(in.Field("cors"))

	if mode, _ := in.Field("objectLock").Field("mode").Text(); mode == "COMPLIANCE" && in.Field("forceDestroy").True() {
		in.Field("forceDestroy").Fail(kit.RuleConflictingInputs, "cannot work: nobody can delete a version locked in COMPLIANCE mode",
			"remove forceDestroy, or use the mode GOVERNANCE")
	}
}

func checkAccessLogs(in kit.Value) {
	logTarget := in.Field("accessLogs").Field("bucket")
	checkBucketName(logTarget)
	if logTarget.Same(in.Field("bucketName")) {
		logTarget.Fail(ruleAccessLogs, "is this same bucket, which would create an infinite loop of logs", "send the logs to a separate bucket")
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
		in.Field("accessLogs").Warn(ruleAccessLogs, "would create another log entry for every log delivered to this bucket", "remove accessLogs from a bucket that receives logs")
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
