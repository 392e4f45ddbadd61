package policy

import (
	"slices"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
)

const checkPackage = "check where the program gets its " + kit.PackageName + " package from"

var componentContents = Rule{
	Rule: kit.Rule{
		Name: "component-contents",
		Why: "A component holds only the types that the catalog declares for it, and one bucket or VPC. Anything more " +
			"was given the component as its parent, or comes from a package that has been tampered with.",
		Fix: "Give the resource another parent. If the program does not make it, check where the catalog package came from.",
	},
	Severity: finding.Error,
	Controls: roadControls,
	early: func(j *judgement) {
		const hint = "give it another parent; if the program does not make it, " + checkPackage
		switch {
		case j.Owner == nil || j.IsPlumbing() || j.Entry != nil || j.isRaw():
		case j.isSham():
			j.fail(checkPackage, "%s holds this %s, but no provider makes it", j.Owner.label(), j.Type)
		case !j.Declared():
			j.fail(hint, "%s holds this %s, a type that it never makes", j.Owner.label(), j.Type)
		case j.kind.isPrincipal() && j.firstOfKind() != j.Node:
			j.fail(hint, "%s makes one %s, and this is another", j.Owner.label(), j.Type)
		}
	},
	// A preview may leave a component unexpanded, so only a saved state shows that one is hollow.
	late: func(j *judgement) {
		const hint = "finish the deployment; if the finding stays, " + checkPackage
		switch {
		case !j.stack.options.Recorded || !j.isComponent():
		case !slices.ContainsFunc(j.Entry.Types, j.holds):
			j.fail(hint, "%s holds nothing that it should make", j.label())
		default:
			for _, declared := range j.Entry.Types {
				if kindOf(declared.Token).isPrincipal() && !j.holds(declared) {
					j.fail(hint, "%s lacks its %s", j.label(), declared.Token)
				}
			}
		}
	},
}

func (n *Node) holds(declared kit.ResourceType) bool { return len(n.parts[kindOf(declared.Token)]) > 0 }

// firstOfKind returns the earliest part of the same component, of the same kind and a declared type.
func (n *Node) firstOfKind() *Node {
	parts := n.Owner.parts[n.kind]
	if i := slices.IndexFunc(parts, (*Node).Declared); i >= 0 {
		return parts[i]
	}
	return nil
}
