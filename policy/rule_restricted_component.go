package policy

import (
	"slices"
	"strings"

	"github.com/secopslog/blueprint/components/kit"
)

func restrictedComponent() *Rule {
	return &Rule{
		Name: "restricted-component",
		Why:  "The platform team allows this type only inside its own components, which add what the team requires.",
		Fix:  "Use the component that contains it.",
		Check: func(s *Subject) {
			if s.Entry != nil && !s.isNested() && !s.stack.options.Catalog.Offers(s.Entry.Token) {
				s.fail(s.stack.wrapperHint(s.Entry), "%s may be used only inside another component", s.Entry.Token)
			}
		},
	}
}

// wrapperHint names what to use in place of an entry that the catalog does not offer.
func (s *Stack) wrapperHint(restricted *kit.Entry) string {
	var wrappers []string
	for _, entry := range s.options.Catalog.Entries() {
		contains := slices.ContainsFunc(entry.Components, func(nested *kit.Entry) bool { return nested.Token == restricted.Token })
		if contains && s.options.Catalog.Offers(entry.Token) {
			wrappers = append(wrappers, entry.Token)
		}
	}
	if wrappers == nil {
		return "ask the platform team for a component, or for a waiver"
	}
	return "use " + strings.Join(wrappers, " or ") + " instead"
}
