package deploy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/secopslog/blueprint/internal/display"
	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/resource"
	"github.com/secopslog/blueprint/internal/validate"
)

// validate checks the bytes that will run, and sets the policies that they run under.
func (r *Run) validate(rules repoconfig.Settings) error {
	outcome := validate.Stack(r.Program.Catalog, r.Blueprint, r.Program.Stack, rules)
	r.checked = outcome
	if err := r.showFindings(r.unreported(outcome.Findings)); err != nil {
		return err
	}
	if finding.HasErrors(outcome.Findings) {
		return refuse("the blueprint is not valid, so nothing was run")
	}
	if len(outcome.NeedsConfig) > 0 {
		return refuse("the stack has no config file, so there is no value for %s\nCreate %s, with the values under config.",
			report.Escape(strings.Join(outcome.NeedsConfig, ", ")), load.StackFileName(r.Program.Stack))
	}
	if len(outcome.NeedsRegion) > 0 && !r.Open.Sandbox {
		return refuse("no AWS region is set for %s, so it would depend on the environment\n"+
			"Set it on the provider, or for the whole stack:\n  blueprint config set aws:region REGION %s",
			report.Escape(strings.Join(outcome.NeedsRegion, ", ")), r.Program.Arguments())
	}
	r.Options.Reads = readsOf(outcome.Evaluation)
	if !r.Options.LookOnly {
		r.Options.Written = writtenIn(outcome.Evaluation)
	}
	r.Options.Analyzers = append(r.Options.Analyzers, r.policies.Analyzer)
	return nil
}

// unreported leaves out the findings that were printed for another stack, or for all of them together.
func (r *Run) unreported(findings []finding.Finding) []finding.Finding {
	if r.reported == nil {
		return findings
	}
	return slices.DeleteFunc(slices.Clone(findings), func(f finding.Finding) bool {
		key := fmt.Sprint(f.Rule, f.Place, f.Resource, f.Message)
		defer func() { r.reported[key] = true }()
		return r.reported[key]
	})
}

func (r *Run) showFindings(findings []finding.Finding) error {
	if len(findings) == 0 {
		return nil
	}
	r.record.findings = append(r.record.findings, findings...)
	defer r.printf("\n")
	return report.Write(r.Out, report.Text, report.Report{Findings: findings})
}

// showProblems prints a run's policy violations and messages, each once in a command.
func (r *Run) showProblems(result *engine.Result) error {
	findings := slices.DeleteFunc(r.policies.Violations(result), func(f finding.Finding) bool {
		return !r.isNews(resource.Diagnostic{URN: f.URN, Error: f.Severity == finding.Error, Message: f.Message})
	})
	diagnostics := slices.DeleteFunc(slices.Clone(result.Diagnostics), func(m resource.Diagnostic) bool { return !r.isNews(m) })
	r.explainUndeployed(diagnostics)
	r.noteDiagnostics(diagnostics)
	display.New(r.Err).Diagnostics(diagnostics)
	return r.showFindings(finding.Tidy(append(findings, r.simulated...)))
}

func (r *Run) isNews(message resource.Diagnostic) bool {
	defer func() { r.warned[message] = true }()
	return !r.warned[message]
}
