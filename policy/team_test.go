package policy_test

import (
	"fmt"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/securebucket"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/policy"
)

const (
	teamBucket = "acme:index:TeamBucket"
	lake       = "acme:index:Lake"
	topicType  = "aws:sns/topic:Topic"
	topicRules = "aws:sns/topicPolicy:TopicPolicy"
)

type teamComponent struct {
	pulumi.ResourceState
	kit.Stamp
}

func teamCatalog() *kit.Catalog {
	entry := func(definition kit.Definition) *kit.Entry {
		definition.Version = "1.0.0"
		return kit.NewComponent(definition, func(*kit.Builder, struct{}, *teamComponent) error { return nil }).Entry
	}
	return components.Catalog().With(
		entry(kit.Definition{Token: teamBucket, Components: []*kit.Entry{securebucket.Entry}}),
		entry(kit.Definition{Token: lake, Types: securebucket.Entry.Types}),
		entry(kit.Definition{Token: "acme:index:Topic", Instead: []string{topicType}, Types: []kit.ResourceType{
			{Token: topicType, Taggable: true, ExactlyOne: true},
			{Token: topicRules, SettingOf: &kit.Reference{Input: "arn", Type: topicType}},
		}}),
	)
}

// wrapped has the SecureBucket inside a TeamBucket.
func wrapped() stack {
	s := paved().add("team", teamBucket, "root", "").move("data", "team")
	for i := range s {
		if s[i].parent == "data" {
			s[i].parent = "team-data"
		}
	}
	s.find("data").name = "team-data"
	return s
}

func TestNestedComponents(t *testing.T) {
	options := policy.Options{Catalog: teamCatalog().Without(securebucket.Entry), Recorded: true}
	cases{
		"inside its wrapper":       {wrapped(), ""},
		"outside":                  {paved(), "restricted-component data"},
		"under a former token":     {paved().retype("data", "secopslog:storage:SecureBucket"), "restricted-component data"},
		"below another component":  {paved().move("data", "net"), "restricted-component data"},
		"only given as its parent": {paved().add("team", teamBucket, "root", "").move("data", "team"), "component-contents team, restricted-component data"},
		"weakened":                 {wrapped().edit("versioning", "Enabled", "Suspended"), "bucket-protection versioning"},
		"an empty wrapper":         {wrapped().add("empty", teamBucket, "root", ""), "component-contents empty"},
		"a stranger in a wrapper":  {wrapped().add("role", roleType, "team", ""), "component-contents role"},
	}.run(t, options)

	findings := check(paved().add("raw", bucketType, "root", "{bucket: c}").resources(), options)
	require.Len(t, findings, 2)
	for _, f := range findings {
		assert.Equal(t, "use "+teamBucket+" instead", f.Hint)
	}
	findings = check(wrapped().add("role", roleType, "team", "").resources(), options)
	assert.Contains(t, findings[0].Hint, "its acme package")
}

func TestAWaiverNamesEitherOfTwoNestedComponents(t *testing.T) {
	weakened := wrapped().edit("versioning", "Enabled", "Suspended").resources()
	assert.Equal(t, "team", check(weakened, policy.Options{Catalog: teamCatalog()})[0].Owner)
	for _, name := range []string{"team", "team-data", "versioning"} {
		waivers := []repoconfig.Waiver{{Rule: "bucket-protection", Resource: "shop/dev/" + name, Expires: "2999-01-01"}}
		assert.Empty(t, check(weakened, policy.Options{Catalog: teamCatalog(), Recorded: true, Settings: repoconfig.Settings{Waivers: waivers}}), name)
	}
}

func TestAComponentWithSeveralBuckets(t *testing.T) {
	// The second bucket's settings come first, and refer to it by the given value.
	twoBuckets := func(reference string) (s stack) {
		s = stack{{"first", bucketType, "data", "", "{bucket: c}"}}
		for _, name := range []string{"versioning", "sse", "block", "policy"} {
			s = s.add("first-"+name, paved().find(name).typ, "data", paved().find(name).values).edit("first-"+name, "bucket: b", "bucket: "+reference)
		}
		s = s.edit("first-policy", `:::b", "arn:aws:s3:::b/`, `:::c", "arn:aws:s3:::c/`)
		return append(s, paved().retype("data", lake)...)
	}
	cases{
		"both protected":        {twoBuckets("c"), ""},
		"one still to be made":  {twoBuckets("UNKNOWN"), ""},
		"one without a setting": {twoBuckets("c").without("first-sse"), "bucket-protection first"},
		"one overwritten":       {twoBuckets("c").add("mine", policyType, "root", "{bucket: c}"), "stack-root mine, bucket-overwrite mine"},
	}.run(t, policy.Options{Catalog: teamCatalog()})
}

func TestDeclaringATypeGivesItRules(t *testing.T) {
	topic := func() stack {
		return paved().add("news", "acme:index:Topic", "root", "").add("topic", topicType, "news", "{tags: {team: a}}").add("access", topicRules, "news", "{arn: t}")
	}
	cases{
		"as declared": {topic(), ""},
		"raw":         {topic().move("topic", "root"), "component-contents news, raw-resource topic"},
		"a second":    {topic().add("more", topicType, "news", "{tags: {team: a}}"), "component-contents more"},
		"untagged":    {topic().set("topic", "{name: x}"), "required-tags topic"},
		"overwritten": {topic().add("mine", topicRules, "root", "{arn: t}"), "stack-root mine, bucket-overwrite mine"},
	}.run(t, policy.Options{Catalog: teamCatalog(), Recorded: true, Settings: repoconfig.Settings{RequiredTags: []string{"team"}}})
}

func TestATeamsRuleCannotLeakASecretOrCrashTheRun(t *testing.T) {
	resources := paved().set("bucket", "{bucket: b, tags: {secret: {team: hunter2}}}").resources()
	for want, use := range map[string]func(*policy.Subject, property.Value){
		"depend on a secret": func(s *policy.Subject, v property.Value) { s.Fail("the team is %s", v.AsString()) },
		"the rule panicked":  func(_ *policy.Subject, v property.Value) { panic(v.AsString()) },
	} {
		rule := &policy.Rule{Name: "mine", Check: func(s *policy.Subject) {
			if s.Is(awstypes.Bucket.Equivalents[0]) {
				use(s, s.Get("tags", "team"))
			}
		}}
		findings := check(resources, policy.Options{Rules: []*policy.Rule{rule}})
		require.Equal(t, []string{"mine bucket"}, brief(findings))
		assert.Contains(t, findings[0].Message, want)
		assert.NotContains(t, fmt.Sprint(findings), "hunter2")
	}
}
