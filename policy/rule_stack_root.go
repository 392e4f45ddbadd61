package policy

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/urn"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
)

var stackRoot = Rule{
	Rule: kit.Rule{
		Name: "stack-root",
		Why: "Only providers, stack references and catalog entries may hang from the stack's root. " +
			"Anything else was made by hand, or has lost the component that it belonged to.",
		Fix: "Make it through a catalog component, or ask the platform team for one or for a waiver.",
	},
	Severity: finding.Error,
	Controls: roadControls,
	Advisory: true,
	early: func(j *judgement) {
		switch {
		case j.IsPlumbing() || j.Entry != nil || j.Owner != nil || j.isRaw():
		case j.Above == nil && urn.URN(j.Parent).IsValid() && urn.URN(j.Parent).Type() != tokens.RootStackType:
			j.fail("deploy the program again, or mend the state with `pulumi state repair`",
				"this %s has lost its parent %s", j.Type, urn.URN(j.Parent).Name())
		// What hangs from a resource that this rule lets be is as loose as what hangs from the root.
		case j.Above == nil || j.Above.IsPlumbing() || j.Above.Entry != nil || j.Above.Bystander:
			j.fail("make it through a catalog component, or ask for a waiver", "this %s is not part of a catalog component", j.Type)
		}
	},
}
