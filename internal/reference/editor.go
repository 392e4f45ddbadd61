package reference

import (
	"slices"
	"strings"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/schema"
)

// What an editor shows beside the cursor: less than a page, and with no tables.

// InputFacts says what an input takes, such as "an integer; 1 to 6; required".
func InputFacts(field kit.Field) string { return strings.Join(inputFacts(field), "; ") }

// OutputFacts says what an output is, such as "a KMS key ARN".
func OutputFacts(field kit.Field) string { return strings.Join(outputFacts(field), "; ") }

// Prose is a catalog's text as Markdown.
func Prose(text string) string { return escapeMarkdown(text) }

// Rules lists each rule once.
func (m Manual) Rules() (rules []kit.Rule) {
	for _, stage := range m.stages() {
		for _, rule := range stage.rules {
			if !slices.ContainsFunc(rules, func(other kit.Rule) bool { return other.Name == rule.Name }) {
				rules = append(rules, rule)
			}
		}
	}
	return rules
}

// RuleMarkdown says why a rule exists and how to fix its findings.
func RuleMarkdown(rule kit.Rule) string {
	return Prose(rule.Why) + "\n\n**Fix:** " + Prose(rule.Fix)
}

// TypeMarkdown gives a type's summary, the names of its inputs and outputs, and its example.
func TypeMarkdown(t *schema.Type) string {
	if !t.Offered {
		return "The platform team does not offer this type to blueprints."
	}
	blocks := []string{Prose(t.Summary)}
	list := func(heading string, shape *kit.Shape, include func(kit.Field) bool) {
		var names []string
		for _, field := range shape.Fields {
			if include(field) {
				names = append(names, "`"+field.Name+"`")
			}
		}
		if names != nil {
			blocks = append(blocks, "**"+heading+":** "+strings.Join(names, ", "))
		}
	}
	list("Required inputs", t.Inputs(), func(field kit.Field) bool { return field.Required })
	list("Optional inputs", t.Inputs(), func(field kit.Field) bool { return !field.Required })
	list("Outputs", t.Outputs(), func(kit.Field) bool { return t.Class != schema.Provider })
	if t.Example != "" {
		blocks = append(blocks, "```yaml\n"+indented(0, t.Example)+"```")
	}
	return strings.Join(blocks, "\n\n")
}
