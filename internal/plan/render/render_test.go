package render_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/internal/access"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/guard"
	"github.com/secopslog/blueprint/internal/plan"
	"github.com/secopslog/blueprint/internal/plan/render"
	"github.com/secopslog/blueprint/internal/resource"
	"github.com/secopslog/blueprint/internal/summary"
)

func rendered(t *testing.T, format string, p *plan.Plan) string {
	t.Helper()
	var text strings.Builder
	require.NoError(t, render.Formats[format](&text, p))
	return text.String()
}

func TestMarkdownIsCutToFitAndKeepsTheLossesAndTheAccess(t *testing.T) {
	p := &plan.Plan{Against: "main"}
	for i := range 40 {
		stack := &plan.Stack{Location: plan.Location{Dir: ".", Project: fmt.Sprint("app", i), Stack: "prod"}, Status: plan.Changed}
		for j := range 500 {
			stack.Entries = append(stack.Entries, summary.Entry{Name: fmt.Sprint("bucket-", j), Op: resource.Create})
		}
		p.Stacks = append(p.Stacks, stack)
	}
	last := p.Stacks[39]
	last.Verdict.Losses = []guard.Loss{{Name: "ledger-bucket", Owner: "ledger", Subject: "ledger-bucket", Op: resource.Delete}}

	text := rendered(t, "markdown", p)
	assert.Less(t, len(text), 65_536)
	assert.Contains(t, text[:1000], "--allow-destroy ledger")
	assert.Contains(t, text, "is shortened")

	for i := range 2000 {
		name := fmt.Sprint("store", i)
		last.Verdict.Losses = append(last.Verdict.Losses, guard.Loss{Name: name, Owner: name, Subject: name, Op: resource.Delete})
		last.Access.Gained = append(last.Access.Gained, access.Entry{Kind: access.Permission, Who: "reader", What: name, URN: "urn:pulumi:prod::app::a:b:C::" + name})
	}
	text = rendered(t, "markdown", p)
	assert.Equal(t, 2001, strings.Count(text, "| delete |"))
	assert.Equal(t, 2000, strings.Count(text, "**gains**"))
}

func TestBlueprintTextStaysText(t *testing.T) {
	const hostile = "x\"]`|<img src=a></details>[a](b) @everyone www.example.com\n::error::y\x1b[2J%%{init}"
	place := finding.Place{File: hostile, Line: 1}
	stack := &plan.Stack{
		Location: plan.Location{Dir: hostile, Project: hostile, Stack: hostile}, Status: plan.Changed,
		Notes: []string{hostile}, Assumptions: []string{hostile},
		Networks: []plan.Network{{Name: hostile, Range: hostile}},
		Changes:  []plan.Change{{Name: hostile, Op: resource.Replace, Causes: []plan.Cause{{Input: hostile, Place: place}}}},
		Entries: []summary.Entry{{Name: hostile, Op: resource.Replace, Lines: []summary.Line{
			{Format: "%s: %s", Values: []string{"::" + hostile, hostile}, At: []finding.Place{place}},
		}}},
		Verdict: guard.Verdict{
			Losses:  []guard.Loss{{URN: "other", Name: hostile, Owner: hostile, Why: hostile}},
			Renames: []guard.Rename{{From: hostile, To: hostile, Aliases: "name: <img src=a></details>"}},
		},
	}
	p := &plan.Plan{Against: hostile, Verbose: true, Stacks: []*plan.Stack{stack, stack}, Findings: []finding.Finding{{Message: hostile, Place: place}}}
	for format := range render.Formats {
		text := rendered(t, format, p)
		assert.NotContains(t, text, "\x1b", format)
		assert.NotRegexp(t, `(?m)^\s*::`, text, format)
	}
	markdown := rendered(t, "markdown", p)
	assert.NotRegexp(t, `<img|\]\(b\)|[^`+"`"+`]@everyone`, markdown)
	assert.NotContains(t, markdown, " www.example.com")
	assert.NotContains(t, markdown, "</details>")
	assert.NotRegexp(t, `<img|x"|%%|`+"`", rendered(t, "mermaid", p))
}
