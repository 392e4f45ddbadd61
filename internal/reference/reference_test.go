package reference

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/components/kit"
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
		if entry.Name() == "ExistingVpc" {
			require.Contains(t, page, "### Outputs\n\nThe same as for Vpc.\n")
			page += manual.Find("Vpc")[0].Markdown(2)
		}
		for _, name := range append(entry.Inputs().FieldNames(), entry.Outputs().FieldNames()...) {
			assert.Contains(t, page, "| `"+name+"` |")
		}
		for _, rule := range entry.Rules {
			assert.Contains(t, page, "[`"+rule.Name+"`](rules.md)")
			assert.Contains(t, manual.RulesMarkdown(), "| `"+rule.Name+"` |")
		}
	}
}

func TestNestedTypesAreNamedInWords(t *testing.T) {
	object := &kit.Shape{Kind: kit.KindObject}
	of := func(kind kit.Kind, elem *kit.Shape) *kit.Shape { return &kit.Shape{Kind: kind, Elem: elem} }
	for want, shape := range map[string]*kit.Shape{
		"an object":                   object,
		"a list of objects":           of(kit.KindList, object),
		"a map from names to objects": of(kit.KindMap, object),
		"a list of integers":          of(kit.KindList, &kit.Shape{Kind: kit.KindInteger}),
		"a map of lists of strings":   of(kit.KindMap, of(kit.KindList, &kit.Shape{Kind: kit.KindText})),
	} {
		assert.Equal(t, want, describe(shape))
	}
}

func TestTextStaysTextInMarkdown(t *testing.T) {
	list := section{columns: []string{"a", "b"}, items: []item{{name: "x", text: "${a} | *b* <c>"}}}
	assert.Equal(t, "| a | b |\n|---|---|\n| `x` | \\${a} \\| \\*b\\* \\<c> |", list.table())
}
