package reference

import (
	"slices"
	"strings"

	"github.com/secopslog/blueprint/internal/grammar"
)

// allRules is the subject that lists the rules.
const allRules = "rules"

// Catalog lists what a blueprint may use.
func Catalog() Page {
	return Page{title: "Types", summary: "A blueprint's resources may have these types.", sections: append(catalogSections(), section{
		heading: "More",
		code:    "blueprint explain NAME   a type's inputs, outputs and example, or a rule\nblueprint explain rules  the names of all rules\n",
	})}
}

// Subject is something that Find knows.
type Subject struct{ Name, Summary string }

// Subjects lists the types and the rules.
func Subjects() (subjects []Subject) {
	for _, t := range grammar.Types() {
		subjects = append(subjects, Subject{shortName(t), t.Summary})
	}
	subjects = append(subjects, Subject{allRules, "The names of all rules."})
	for _, page := range rulePages() {
		if !slices.ContainsFunc(subjects, func(s Subject) bool { return s.Name == page.title }) {
			subjects = append(subjects, Subject{page.title, page.sections[0].prose})
		}
	}
	return subjects
}

// Find returns the pages on a type, by its name or token, or on a rule. Letter case does not matter.
func Find(subject string) (pages []Page) {
	is := func(name string) bool { return strings.EqualFold(name, subject) }
	if is(allRules) {
		return []Page{ruleIndex()}
	}
	for _, t := range grammar.Types() {
		if is(t.Name()) || slices.ContainsFunc(t.Spellings(), is) {
			pages = append(pages, typePage(t))
		}
	}
	for _, page := range rulePages() {
		if is(page.title) {
			pages = append(pages, page)
		}
	}
	return pages
}

func ruleIndex() Page {
	index := Page{title: "Rules", summary: "blueprint explain RULE says why a rule exists and how to satisfy it."}
	for _, list := range ruleSections() {
		var names []string
		for _, rule := range list.items {
			names = append(names, rule.name)
		}
		slices.Sort(names)
		index.sections = append(index.sections, section{heading: list.heading, prose: list.prose + "\n" + strings.Join(names, ", ")})
	}
	return index
}

// Files returns the reference pages by their path in the repository.
func Files() map[string][]byte {
	const notice = "<!-- Generated from the code by go generate. Do not edit. -->\n\n"
	catalog := []string{Page{
		title:    "Components",
		summary:  "The types that a blueprint may use. In a terminal, blueprint explain NAME shows the same. An input that is known before deployment decides which resources exist, so it cannot be another resource's output or a secret.",
		sections: catalogSections(),
	}.markdown(1)}
	for _, t := range grammar.Types() {
		catalog = append(catalog, typePage(t).markdown(2))
	}
	rules := Page{
		title:    "Rules",
		summary:  "Every finding names its rule. In a terminal, blueprint explain RULE shows the same.",
		sections: ruleSections(),
	}
	return map[string][]byte{
		"docs/components.md": []byte(notice + strings.Join(catalog, "\n")),
		"docs/rules.md":      []byte(notice + rules.markdown(1)),
	}
}
