// Package policy is the one set of rules over a tree of resources. Plans,
// deployments, stock Pulumi's policy pack and audits all judge by it.
package policy

import (
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/settings"
)

// Resource is one resource of a stack. Its values are fetched on demand, and each may be nil.
type Resource struct {
	URN, Type, Parent string
	// ID is the provider's id, where the caller has it.
	ID string
	// Inputs are judged if there are any, and otherwise Outputs. A deployment is judged by
	// what it asks for, since recorded drift must not stop the run that mends it.
	Inputs, Outputs func() property.Map
	// Provider gives the inputs of the resource's provider.
	Provider func() property.Map
	// Bystander marks a resource that counts as present, but is not judged.
	Bystander bool
	// Unprovided marks a resource that no provider makes. A program can give a component any type.
	Unprovided bool
}

// Known wraps values that are already at hand.
func Known(values property.Map) func() property.Map { return func() property.Map { return values } }

// Options say how a stack is judged.
type Options struct {
	Catalog  *kit.Catalog
	Rules    []*Rule
	Settings settings.Settings
	// Recorded marks a saved state, in which what is unknown will not become known.
	Recorded bool
	// Unfinished are the steps that a saved state records as begun.
	Unfinished []Unfinished
}

// Check judges a whole stack, and applies the waivers.
func Check(resources []Resource, options Options) []finding.Finding {
	return NewStack(resources, options).Check()
}

// Rule is one requirement. It judges with either function, or both.
type Rule struct {
	kit.Rule
	Severity finding.Severity
	// Controls are the ids of the Security Hub controls that the rule serves.
	Controls []string
	// Advisory rules only warn in a deployment, unless configured otherwise.
	Advisory bool
	// AuditOnly rules judge what only a saved state holds.
	AuditOnly bool
	// PerComponent rules have one cause for all of a component's children, and report it once.
	PerComponent bool

	// early needs only the resources registered so far, so it can stop one before it is made.
	early func(*judgement)
	// late needs the whole stack.
	late func(*judgement)
}

// Default lists the built-in rules.
func Default() []*Rule {
	return []*Rule{
		&rawResource, &stackRoot, &componentContents,
		&bucketProtection, &bucketOverwrite, &flowLogs, &flowLogsOff, &defaultGroup, &openGroup,
		&requiredTags, &allowedRegions, &unjudged, &pendingOperation,
	}
}

// Rules documents the rules, but for those that validation shares: settings.SharedRules.
func Rules(policies []*Rule) []kit.Rule {
	var rules []kit.Rule
	for _, rule := range policies {
		if slices.Contains(settings.SharedRules(), rule.Rule) {
			continue
		}
		documented := rule.Rule
		if len(rule.Controls) > 0 {
			documented.Why += " It serves the Security Hub controls " + strings.Join(rule.Controls, ", ") + "."
		}
		rules = append(rules, documented)
	}
	return rules
}

func sharedRule(name string) kit.Rule {
	shared := settings.SharedRules()
	return shared[slices.IndexFunc(shared, func(rule kit.Rule) bool { return rule.Name == name })]
}
