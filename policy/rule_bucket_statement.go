package policy

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/bucketpolicy"
	"github.com/secopslog/blueprint/components/kit"
)

func bucketStatement() *Rule {
	return &Rule{
		Name:      "bucket-statement",
		Why:       "A bucket policy statement that was added or changed manually may give access that nobody has reviewed.",
		Fix:       "Deploy again with --refresh, which restores the policy. Grant access through the component's inputs.",
		AuditOnly: true,
		Controls:  []string{"S3.6"},
		Check:     checkStatements,
	}
}

func checkStatements(s *Subject) {
	if s.kind != &awstypes.BucketPolicy || !s.Declared() {
		return
	}
	actual := s.get("policy")
	if !actual.IsString() { // bucket-protection reports it.
		return
	}
	written := cmp.Or(text(kit.Inspect(property.New(s.asked()), "policy")), text(actual))
	foreign, removed := bucketpolicy.Compare(written, text(actual))
	// A refresh overwrites the inputs too, so the default catalog's statements are also recognised by their form.
	if arn := s.bucketArn(); foreign == nil && removed == nil && arn != "" && strings.HasPrefix(s.Owner.Entry.Token, kit.PackageName+":") {
		foreign, removed = bucketpolicy.Compare(bucketpolicy.Closest(text(actual), arn), text(actual))
	}
	const hint = "deploy the program again, with --refresh, to restore the policy"
	if foreign != nil {
		s.fail(hint, "the bucket's policy has statements that %s did not write: %s", s.Owner.label(), listSids(foreign, actual.Secret()))
	}
	if removed != nil {
		s.fail(hint, "the bucket's policy lacks statements that %s wrote: %s", s.Owner.label(), listSids(removed, actual.Secret()))
	}
}

// bucketArn is that of the bucket in a setting's component, or "".
func (n *Node) bucketArn() string {
	for _, bucket := range n.Owner.parts[&awstypes.Bucket] {
		if bucket.id() == text(n.get("bucket")) {
			return bucket.output("arn")
		}
	}
	return ""
}

func listSids(sids []string, secret bool) string {
	if secret {
		return fmt.Sprint(len(sids), ", not shown since the policy is secret")
	}
	for i, sid := range sids {
		if sids[i] = kit.Quote(sid); sid == "" {
			sids[i] = "one without a Sid"
		}
	}
	return strings.Join(sids, ", ")
}
