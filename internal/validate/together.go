package validate

import (
	"slices"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/repoconfig"
)

// Together validates one stack of each of several blueprints, with the rules that span them.
func Together(catalog *kit.Catalog, blueprints []*load.Blueprint, stack string, rules repoconfig.Settings) []finding.Finding {
	results := make([]*result, len(blueprints))
	for i, b := range blueprints {
		r, _ := check(catalog, b, []string{stack}, rules)
		results[i] = &r
	}
	run := Run{Catalog: catalog}
	run.Settings = rules
	// Whether a waiver is in use takes all stacks and all rules to tell.
	return slices.DeleteFunc(run.conclude(results), func(f finding.Finding) bool { return f.Rule == repoconfig.RuleWaiver })
}
