package analyzer_test

import (
	"log"
	"os"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/host/analyzer"
	"github.com/secopslog/blueprint/policy"
)

// The main of a team's own policy pack, pulumi-analyzer-acme. It would pass os.Args[1:].
func ExampleRun() {
	noUsers := &policy.Rule{
		Name: "no-iam-users", Why: "People sign in through SSO.", Fix: "Use a role.",
		Check: func(s *policy.Subject) {
			if s.Is("aws:iam/user:User") {
				s.Fail("this is an IAM user")
			}
		},
	}
	pack := analyzer.Pack{Name: "acme", Version: "1.2.0", Catalog: components.Catalog(), Rules: append(policy.Default(), noUsers)}
	if err := analyzer.Run(pack, []string{"version"}, os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output: 1.2.0
}
