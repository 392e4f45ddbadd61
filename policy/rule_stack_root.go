package policy

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/urn"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
)

func stackRoot() *Rule {
	return &Rule{
		Name: "stack-root",
		Why: "Only providers, stack references and catalog entries may be children of the stack itself. " +
			"Anything else was made by hand, or has lost the component that it belonged to.",
		Fix:      "Make it through a catalog component, or ask the platform team for one or for a waiver.",
		Controls: componentControls,
		Advisory: true,
		Check: func(s *Subject) {
			switch {
			case s.IsBuiltIn() || s.Entry != nil || s.Owner != nil || s.isRaw():
			case s.ParentNode == nil && urn.URN(s.Parent).IsValid() && urn.URN(s.Parent).Type() != tokens.RootStackType:
				s.fail("deploy the program again, or fix the state with `pulumi state repair`",
					"this %s has lost its parent %s", s.Type, urn.URN(s.Parent).Name())
			// Only the topmost resource outside the catalog is reported: the first whose parent gets no finding itself.
			case s.ParentNode == nil || s.ParentNode.IsBuiltIn() || s.ParentNode.Entry != nil || s.ParentNode.ContextOnly:
				s.fail("make it through a catalog component, or ask for a waiver", "this %s is not part of a catalog component", s.Type)
			}
		},
	}
}
