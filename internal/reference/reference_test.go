package reference

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/policy"
)

var manual = Manual{Catalog: components.Catalog(), Policies: policy.Default()}

func TestEverySubjectFitsATerminal(t *testing.T) {
	pages := []Page{manual.Overview()}
	for _, subject := range manual.Subjects() {
		found := manual.Find(subject.Name)
		require.NotEmpty(t, found, subject.Name)
		pages = append(pages, found...)
	}
	for _, page := range pages {
		for line := range strings.SplitSeq(page.Text(report.Style{}), "\n") {
			assert.LessOrEqual(t, utf8.RuneCountInString(line), textWidth, "%s: %s", page.title, line)
		}
	}
}

func TestEveryRuleSaysWhyAndHow(t *testing.T) {
	for _, stage := range manual.stages() {
		for _, rule := range stage.rules {
			assert.Regexp(t, `^[a-z0-9]+(-[a-z0-9]+)*$`, rule.Name)
			assert.NotEmpty(t, rule.Why, rule.Name)
			assert.NotEmpty(t, rule.Fix, rule.Name)
		}
	}
}

func TestThePagesHoldTheWholeCatalog(t *testing.T) {
	for _, entry := range components.Catalog().Entries() {
		_, page, found := strings.Cut(manual.TypesMarkdown(), "\n## "+entry.Name()+"\n")
		require.True(t, found, entry.Token)
		page, _, _ = strings.Cut(page, "\n## ")
		for _, name := range append(entry.Inputs().FieldNames(), entry.Outputs().FieldNames()...) {
			assert.Contains(t, page, "| `"+name+"` |")
		}
		for _, rule := range entry.Rules {
			assert.Contains(t, manual.RulesMarkdown(), "| `"+rule.Name+"` |")
		}
	}
}

func TestTextStaysTextInMarkdown(t *testing.T) {
	list := section{columns: []string{"a", "b"}, items: []item{{name: "x", text: "${a} | *b* <c>"}}}
	assert.Equal(t, "| a | b |\n|---|---|\n| `x` | \\${a} \\| \\*b\\* \\<c> |", list.table())
}
