package policy

import "strings"

func componentContents() *Rule {
	return &Rule{
		Name: "component-contents",
		Why: "A component may contain only the resource types that the catalog declares for it, and only one bucket per SecureBucket or one VPC per Vpc. " +
			"Any other resource either had its parent set to the component, or comes from a package that was tampered with.",
		Fix:      "Give the resource another parent. If the program does not create it, check where the catalog package came from.",
		Controls: componentControls,
		Check:    checkBelongs, CheckStack: checkNotEmpty,
	}
}

func checkBelongs(s *Subject) {
	const move = "give it another parent; if the program does not create it, "
	switch {
	case s.Owner == nil || s.IsBuiltIn() || s.Entry != nil || s.isRaw():
	case s.isSpoofedAWSType():
		s.fail(s.Owner.packageHint(), "%s contains this %s, but no provider manages it", s.Owner.label(), s.Type)
	case !s.Declared():
		s.fail(move+s.Owner.packageHint()+"; if the component is yours, add the type to its Definition.Types",
			"%s contains this %s, a type that it does not declare", s.Owner.label(), s.Type)
	case s.isSurplus():
		s.fail(move+s.Owner.packageHint(), "%s should contain only one %s, and this is an extra one", s.Owner.label(), s.Type)
	}
}

// checkNotEmpty needs a saved state, since a preview may leave a component unexpanded.
func checkNotEmpty(s *Subject) {
	const finish = "finish the deployment; if the finding remains, "
	if !s.stack.options.Recorded || !s.isComponent() {
		return
	}
	if len(s.parts) == 0 && len(s.Entry.Types)+len(s.Entry.Components) > 0 {
		s.fail(finish+s.packageHint(), "%s contains none of the resources that it should create", s.label())
		return
	}
	for i := range s.Entry.Types {
		token := s.Entry.Types[i].Token
		if kind := s.stack.types.kinds[token]; s.makesExactlyOne(kind) && len(s.parts[kind]) == 0 {
			s.fail(finish+s.packageHint(), "%s is missing its %s", s.label(), token)
		}
	}
}

func (n *Node) packageHint() string {
	name, _, _ := strings.Cut(n.Entry.Token, ":")
	return "check where the program gets its " + name + " package from"
}
