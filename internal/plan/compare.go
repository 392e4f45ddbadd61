package plan

import (
	"context"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/guard"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/workspace"
)

// Compare plans an edit of one blueprint that has the same stacks before and after. It reads
// no files, and applies neither policies nor settings.
func Compare(ctx context.Context, catalog *kit.Catalog, before, after *load.Blueprint) (*Plan, error) {
	var pairs []pair
	for _, stack := range workspace.StackNames(after, "") {
		pairs = append(pairs, pair{head: &source{after, ".", stack}, base: &source{before, ".", stack}, compared: true})
	}
	runs, err := runAll(ctx, pairs, Request{Catalog: catalog, baseCatalog: catalog})
	if err != nil {
		return nil, err
	}
	plan := &Plan{Catalog: catalog, Unmatched: review(runs, pairs, guard.Consent{})}
	for _, run := range runs {
		plan.Stacks, plan.Findings = append(plan.Stacks, run.Stack), append(plan.Findings, run.findings...)
	}
	plan.Findings = finding.Tidy(plan.Findings)
	return plan, nil
}
