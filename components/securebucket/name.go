package securebucket

import (
	"strings"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/kit"
)

var ruleDottedName = kit.Rule{
	Name: "dotted-bucket-name",
	Why:  "S3's TLS certificate does not cover the host name of a bucket with a dot in its name, and a SecureBucket denies plain HTTP.",
	Fix:  "For a new bucket, use hyphens. Renaming an existing bucket replaces it, so use path-style URLs instead and waive this rule.",
}

func checkBucketName(v kit.Value) {
	name, known := v.Text()
	nameFault := awstypes.Bucket.AutoName.Fault
	fault := nameFault(name)
	if !known || fault == "" {
		return
	}
	hint := "use 3 to 63 lowercase letters, digits, dots and hyphens, with a letter or digit at both ends"
	if fixed := strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(name)); nameFault(fixed) == "" {
		hint = "write " + fixed
	}
	v.Fail(ruleBucketName, fault, hint)
}

func checkDots(v kit.Value) {
	if name, _ := v.Text(); strings.Contains(name, ".") && awstypes.Bucket.AutoName.Fault(name) == "" {
		v.Warn(ruleDottedName, "has a dot, so HTTPS to its regionalDomainName fails the certificate check",
			"for a new bucket, write "+strings.ReplaceAll(name, ".", "-")+"; for one that exists, use path-style URLs and waive this rule")
	}
}
