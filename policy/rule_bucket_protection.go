package policy

import (
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
)

const restore = "deploy the program again, with --refresh; if that does not mend it, " + checkPackage

var bucketProtection = Rule{
	Rule: kit.Rule{
		Name: "bucket-protection",
		Why: "A component's type proves nothing. Each bucket in one must really have versioning, encryption, " +
			"all four public access blocks and a policy that denies plain HTTP, and must keep ACLs disabled.",
		Fix: "Deploy again with --refresh to undo a change made by hand. If the finding stays, the component is not the catalog's.",
	},
	Severity: finding.Error,
	Controls: []string{"S3.2", "S3.3", "S3.5", "S3.8", "S3.12", "S3.14"},
	early:    checkBucketSetting,
	late:     checkBucketHasSettings,
}

func checkBucketSetting(j *judgement) {
	if !j.Declared() {
		return
	}
	switch j.kind {
	case kindVersioning:
		j.requireText(j.get("versioningConfiguration", "status"), "versioning is not enabled", "Enabled")
	case kindOwnership:
		j.requireText(j.get("rule", "objectOwnership"), "ACLs are not disabled", "BucketOwnerEnforced")
	case kindEncryption:
		var algorithm property.Value
		if rules := items(j.get("rules")); len(rules) > 0 {
			algorithm = at(rules[0], "applyServerSideEncryptionByDefault", "sseAlgorithm")
		}
		j.requireText(algorithm, "objects are not encrypted by default", "AES256", "aws:kms", "aws:kms:dsse")
	case kindAccessBlock:
		checkAccessBlocks(j)
	case kindBucketPolicy:
		if policy := j.get("policy"); !j.undecided(policy) && !deniesPlainHTTP(text(policy), text(j.get("bucket"))) {
			j.fail(restore, "the bucket's policy does not deny plain HTTP to everyone, on the bucket and its objects")
		}
	default:
	}
}

func (j *judgement) requireText(v property.Value, fault string, allowed ...string) {
	if !j.undecided(v) && !slices.Contains(allowed, text(v)) {
		j.fail(restore, "%s", fault)
	}
}

func checkAccessBlocks(j *judgement) {
	var off []string
	for _, block := range []string{"blockPublicAcls", "blockPublicPolicy", "ignorePublicAcls", "restrictPublicBuckets"} {
		if v := j.get(block); !j.undecided(v) && (!v.IsBool() || !v.AsBool()) {
			off = append(off, block)
		}
	}
	if off != nil {
		j.fail(restore, "public access blocks are off: %s", strings.Join(off, ", "))
	}
}

func checkBucketHasSettings(j *judgement) {
	if !j.isPaved(kindBucket) {
		return
	}
	var missing []string
	for _, setting := range []struct {
		kind kind
		name string
	}{
		{kindVersioning, "versioning"}, {kindEncryption, "encryption"},
		{kindAccessBlock, "public access blocks"}, {kindBucketPolicy, "a TLS-only policy"},
	} {
		if j.ownSetting(setting.kind) == nil {
			missing = append(missing, setting.name)
		}
	}
	if missing != nil {
		j.fail(restore, "the bucket of %s lacks %s", j.Owner.label(), strings.Join(missing, ", "))
	}
}

// ownSetting returns the first setting of a kind that a bucket's component has for it, or nil.
func (n *Node) ownSetting(k kind) *Node {
	for _, setting := range n.Owner.parts[k] {
		if setting.Declared() && setting.mayReferTo("bucket", n) {
			return setting
		}
	}
	return nil
}
