package policy

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/urn"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
)

func stackRoot() *Rule {
	return &Rule{
		Name: "stack-root",
		Why: "Only providers, stack references and catalog types may be direct children of the stack. " +
			"Any other resource was created outside the catalog, or its parent component is missing from the state.",
		Fix:      "Create it through a catalog component, or ask the platform team for a new component or a waiver.",
		Controls: componentControls,
		Advisory: true,
		Check: func(s *Subject) {
			switch {
			case s.IsBuiltIn() || s.Entry != nil || s.Owner != nil || s.isRaw():
			case s.ParentNode == nil && urn.URN(s.Parent).IsValid() && urn.URN(s.Parent).Type() != tokens.RootStackType:
				s.fail("deploy the program again, or fix the state with `pulumi state repair`",
					"the parent of this %s is missing from the state: %s", s.Type, urn.URN(s.Parent).Name())
			// Only the topmost resource outside the catalog is reported: the first whose parent gets no finding itself.
			case s.ParentNode == nil || s.ParentNode.IsBuiltIn() || s.ParentNode.Entry != nil || s.ParentNode.ContextOnly:
				s.fail("create it through a catalog component, or ask for a waiver", "this %s is not part of a catalog component", s.Type)
			}
		},
	}
}
