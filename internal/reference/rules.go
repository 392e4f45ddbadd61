package reference

import (
	"slices"
	"strings"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/deploy"
	"github.com/secopslog/blueprint/internal/guard"
	"github.com/secopslog/blueprint/internal/plan"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/internal/validate"
	"github.com/secopslog/blueprint/policy"
)

// stage is a part of the tool that reports rules. A rule may belong to several.
type stage struct {
	name  string
	when  string
	rules []kit.Rule
}

func (m Manual) stages() []stage {
	return []stage{
		{"Validation", "Checked by validate, and before plan, preview and up.", validate.Rules(m.Catalog)},
		{"Policy", "Checked on the resources by plan, preview, up, audit and the policy pack.", slices.Concat(policy.Rules(m.Policies), repoconfig.SharedRules())},
		{"Guard", "Checked on the changes that plan, preview, up and refresh find.", guard.Rules()},
		{"Plan", "Checked by plan.", plan.Rules()},
		{"Preview", "Checked by preview and up.", deploy.Rules()},
		{"Editor", "Checked by the language server when you save.", plan.MarkRules()},
	}
}

func (m Manual) ruleSections() (sections []section) {
	for _, stage := range m.stages() {
		list := section{heading: stage.name, prose: stage.when, columns: []string{"rule", "why it exists", "how to fix it"}}
		for _, rule := range stage.rules {
			list.items = append(list.items, item{name: rule.Name, facts: rule.Why, text: rule.Fix})
		}
		sections = append(sections, list)
	}
	return sections
}

// stagedRule is a rule with all the stages that check it.
type stagedRule struct {
	kit.Rule
	stages []stage
}

func (m Manual) stagedRules() (rules []stagedRule) {
	for _, stage := range m.stages() {
		for _, rule := range stage.rules {
			i := slices.IndexFunc(rules, func(seen stagedRule) bool { return seen.Rule == rule })
			if i < 0 {
				i, rules = len(rules), append(rules, stagedRule{Rule: rule})
			}
			rules[i].stages = append(rules[i].stages, stage)
		}
	}
	return rules
}

// rulePages has one page for each rule, which says where it is checked.
func (m Manual) rulePages() (pages []Page) {
	for _, rule := range m.stagedRules() {
		var when []string
		for _, stage := range rule.stages {
			when = append(when, stage.when)
		}
		pages = append(pages, Page{title: rule.Name, summary: strings.Join(when, "\n"), sections: []section{
			{heading: "Why it exists", prose: rule.Why}, {heading: "How to fix it", prose: rule.Fix},
		}})
	}
	return pages
}
