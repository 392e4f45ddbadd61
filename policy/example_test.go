package policy_test

import (
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/policy"
)

// A rule checks one resource at a time. Check runs it in a test.
func ExampleRule() {
	shortLogs := &policy.Rule{
		Name: "log-retention",
		Why:  "Our contracts allow logs to be kept for 400 days at most.",
		Fix:  "Keep the logs for 400 days or fewer.",
		Check: func(s *policy.Subject) {
			if !s.Is(awstypes.LogGroup.Token) {
				return
			}
			if days := s.Get("retentionInDays"); !s.Unknown(days) && (!days.IsNumber() || days.AsNumber() > 400) {
				s.Fail("%s keeps logs for more than 400 days", s.Name())
			}
		},
	}

	logs := policy.Resource{
		URN:    "urn:pulumi:prod::shop::aws:cloudwatch/logGroup:LogGroup::orders",
		Type:   awstypes.LogGroup.Token,
		Inputs: policy.Known(property.Map{}.Set("retentionInDays", property.New(731.0))),
	}
	for _, found := range policy.Check([]policy.Resource{logs}, policy.Options{Catalog: components.Catalog(), Rules: []*policy.Rule{shortLogs}}) {
		fmt.Printf("%s[%s]: %s\n%s\n", found.Severity, found.Rule, found.Message, found.Hint)
	}
	// Output:
	// error[log-retention]: orders keeps logs for more than 400 days
	// Keep the logs for 400 days or fewer.
}

// A rule that compares resources waits for the whole stack.
func ExampleSubject_Resources() {
	oneNetwork := &policy.Rule{
		Name:    "one-network",
		Why:     "Each network has a stack of its own.",
		Fix:     "Move it to another blueprint.",
		Warning: true,
		CheckStack: func(s *policy.Subject) {
			if !s.Is(awstypes.Vpc.Token) {
				return
			}
			for _, other := range s.Resources() {
				if other.Is(awstypes.Vpc.Token) && !other.ContextOnly && other.URN < s.URN {
					s.Fail("the stack already has the network %s", other.Name())
				}
			}
		},
	}

	vpc := func(name string) policy.Resource {
		return policy.Resource{URN: "urn:pulumi:prod::shop::aws:ec2/vpc:Vpc::" + name, Type: awstypes.Vpc.Token}
	}
	for _, found := range policy.Check([]policy.Resource{vpc("a"), vpc("b")}, policy.Options{Rules: []*policy.Rule{oneNetwork}}) {
		fmt.Printf("%s in %s: %s\n", found.Severity, found.Resource, found.Message)
	}
	// Output: warning in b: the stack already has the network a
}
