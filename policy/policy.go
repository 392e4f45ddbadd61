// Package policy holds the rules over a stack's resources. Plans, deployments, audits and the policy
// pack for stock Pulumi all run the same ones.
//
// A platform team writes a [Rule], whose check is given a [Subject], and passes
// append(policy.Default(), rule) to cli.Run and analyzer.Run. [Check] runs rules in a test.
package policy

import (
	"slices"
	"strings"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/repoconfig"
)

// Rule is one requirement. It needs a Name and at least one check.
type Rule struct {
	// Name is stable: waivers and policy config refer to it.
	Name string
	// Why and Fix are shown by `blueprint explain`. Fix is also the hint of each finding.
	Why, Fix string
	// Warning makes the rule's findings warnings. Otherwise they are errors.
	Warning bool
	// Advisory makes errors only warn in a deployment, unless the policy config says otherwise.
	Advisory bool
	// AuditOnly is for a rule about outputs, which a deployment does not have in time.
	AuditOnly bool
	// Controls are the ids of the Security Hub controls that the rule serves.
	Controls []string

	// Check is called for each resource before it is created or changed, so it can stop that.
	Check func(*Subject)
	// CheckStack is called for each resource once all are known: at the end of a preview, and of an update.
	CheckStack func(*Subject)

	// perComponent rules have one cause for all of a component's children, and report it once.
	perComponent bool
}

// Default returns the built-in rules. They are copies, which the caller may adjust or leave out.
func Default() []*Rule {
	return []*Rule{
		rawResource(), stackRoot(), componentContents(), restrictedComponent(),
		bucketProtection(), bucketOverwrite(), bucketStatement(),
		flowLogs(), flowLogsOff(), defaultGroup(), openGroup(), unmanagedRule(),
		requiredTags(), allowedRegions(), untrustedAccess(), unjudged(), pendingOperation(),
	}
}

// Rules gives the documentation of policies, except of those that validate documents too.
func Rules(policies []*Rule) []kit.Rule {
	var rules []kit.Rule
	for _, rule := range policies {
		documented := kit.Rule{Name: rule.Name, Why: rule.Why, Fix: rule.Fix}
		if slices.Contains(repoconfig.SharedRules(), documented) {
			continue
		}
		if len(rule.Controls) > 0 {
			documented.Why += " It corresponds to the Security Hub controls " + strings.Join(rule.Controls, ", ") + "."
		}
		rules = append(rules, documented)
	}
	return rules
}

// sharedRule is a rule that validate checks too.
func sharedRule(name string, check, checkStack func(*Subject)) *Rule {
	all := repoconfig.SharedRules()
	shared := all[slices.IndexFunc(all, func(rule kit.Rule) bool { return rule.Name == name })]
	return &Rule{Name: name, Why: shared.Why, Fix: shared.Fix, Check: check, CheckStack: checkStack, perComponent: true}
}
