package policy

import (
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/kit"
)

func (n *Node) restoreHint() string {
	return "deploy the program again, with --refresh; if that does not fix it, " + n.Owner.packageHint()
}

func bucketProtection() *Rule {
	return &Rule{
		Name: "bucket-protection",
		Why: "Every bucket in a component must have versioning, encryption, all four Block Public Access settings, " +
			"disabled ACLs and a policy that denies plain HTTP. The actual resources are checked, not just the component's type.",
		Fix:        "Deploy again with --refresh to undo a manual change. If the finding remains, the component did not come from the catalog.",
		Controls:   []string{"S3.2", "S3.3", "S3.5", "S3.8", "S3.12", "S3.14"},
		Check:      checkBucketSetting,
		CheckStack: checkBucketHasSettings,
	}
}

func checkBucketSetting(s *Subject) {
	if !s.Declared() {
		return
	}
	switch s.kind {
	case &awstypes.BucketVersioning:
		s.requireOneOf(s.get("versioningConfiguration", "status"), "versioning is not enabled", "Enabled")
	case &awstypes.BucketOwnershipControls:
		s.requireOneOf(s.get("rule", "objectOwnership"), "ACLs are not disabled", "BucketOwnerEnforced")
	case &awstypes.BucketEncryption:
		algorithm := s.get("rules", 0, "applyServerSideEncryptionByDefault", "sseAlgorithm")
		s.requireOneOf(algorithm, "objects are not encrypted by default", "AES256", "aws:kms", "aws:kms:dsse")
	case &awstypes.BucketPublicAccessBlock:
		checkAccessBlocks(s)
	case &awstypes.BucketPolicy:
		if policy := s.get("policy"); !s.Unknown(policy) && !deniesPlainHTTP(text(policy), text(s.get("bucket"))) {
			s.fail(s.restoreHint(), "the bucket's policy does not deny plain HTTP to everyone, on the bucket and its objects")
		}
	}
}

func (s *Subject) requireOneOf(v property.Value, fault string, allowed ...string) {
	if !s.Unknown(v) && !slices.Contains(allowed, text(v)) {
		s.fail(s.restoreHint(), "%s", fault)
	}
}

func checkAccessBlocks(s *Subject) {
	var off []string
	for _, block := range []string{"blockPublicAcls", "blockPublicPolicy", "ignorePublicAcls", "restrictPublicBuckets"} {
		if v := s.get(block); !s.Unknown(v) && (!v.IsBool() || !v.AsBool()) {
			off = append(off, block)
		}
	}
	if off != nil {
		s.fail(s.restoreHint(), "public access blocks are off: %s", strings.Join(off, ", "))
	}
}

func checkBucketHasSettings(s *Subject) {
	if !s.isPart(&awstypes.Bucket) {
		return
	}
	var missing []string
	for _, setting := range []struct {
		kind *kit.ResourceType
		name string
	}{
		{&awstypes.BucketVersioning, "versioning"}, {&awstypes.BucketEncryption, "encryption"},
		{&awstypes.BucketPublicAccessBlock, "public access blocks"}, {&awstypes.BucketPolicy, "a TLS-only policy"},
	} {
		if !s.hasCompanion(setting.kind, "bucket") {
			missing = append(missing, setting.name)
		}
	}
	if missing != nil {
		s.fail(s.restoreHint(), "the bucket of %s lacks %s", s.Owner.label(), strings.Join(missing, ", "))
	}
}
