package cli

import (
	"cmp"
	"slices"
	"strings"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/secopslog/blueprint/host/analyzer"
	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/settings"
	"github.com/secopslog/blueprint/internal/validate"
	"github.com/secopslog/blueprint/policy"
)

func analyzers(p platform, rules settings.Settings) []func() pulumirpc.AnalyzerServer {
	options := policy.Options{Catalog: p.catalog, Rules: p.policies, Settings: rules}
	return []func() pulumirpc.AnalyzerServer{func() pulumirpc.AnalyzerServer { return analyzer.New(options, func(policy.Finding) {}) }}
}

func findingOf(blueprint *load.Blueprint, violation engine.Violation, changes []engine.Change) finding.Finding {
	message, hint, _ := strings.Cut(violation.Message, "\n")
	found := finding.Finding{
		Rule: violation.Policy, Severity: finding.Warning, Message: message, Hint: strings.TrimSpace(hint),
		URN: violation.URN, Resource: engine.NameOf(violation.URN),
	}
	if violation.Mandatory {
		found.Severity = finding.Error
	}
	var located bool
	if found.Place, located = validate.Locate(blueprint, found.Resource, ""); located {
		return found
	}
	if i := slices.IndexFunc(changes, func(c engine.Change) bool { return c.URN == violation.URN }); i >= 0 {
		found.Place, _ = validate.Locate(blueprint, engine.NameOf(changes[i].Parent), "")
	}
	found.File = cmp.Or(found.File, blueprint.Project.Name)
	return found
}
