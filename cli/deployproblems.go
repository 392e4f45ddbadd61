package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/secopslog/blueprint/internal/display"
	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/settings"
	"github.com/secopslog/blueprint/internal/validate"
)

// validate checks the bytes that will run, and sets the policies that they run under.
func (d *deployment) validate() error {
	rules, err := settings.For(d.chosen.program.Dir, d.settingsFile)
	if err != nil {
		return err
	}
	if err := d.chosen.requireFile(); err != nil {
		return err
	}
	outcome := validate.Stack(d.chosen.program.Catalog, d.chosen.blueprint, d.chosen.program.Stack, rules)
	if err := d.showFindings(outcome.Findings); err != nil {
		return err
	}
	if finding.HasErrors(outcome.Findings) {
		return refuse("the blueprint is not valid, so nothing was run")
	}
	if len(outcome.NeedsConfig) > 0 {
		return refuse("the stack has no file, and so no value for %s\nWrite %s, with the values under config.",
			report.Escape(strings.Join(outcome.NeedsConfig, ", ")), load.StackFileName(d.chosen.program.Stack))
	}
	if len(outcome.NeedsRegion) > 0 && !d.sandbox {
		return refuse("the AWS region of %s would be left to the shell\n"+
			"Set it on the provider, or for the whole stack:\n  blueprint config set aws:region REGION %s",
			report.Escape(strings.Join(outcome.NeedsRegion, ", ")), d.chosen.program.Arguments())
	}
	d.options.Analyzers = analyzers(platformOf(d.cmd), rules)
	return nil
}

func (d *deployment) showFindings(findings []finding.Finding) error {
	if len(findings) == 0 {
		return nil
	}
	defer d.printf("\n")
	return report.Write(d.cmd.OutOrStdout(), report.Text, report.Report{Findings: findings})
}

// showProblems prints a run's policy violations and messages, each once in a command.
func (d *deployment) showProblems(result *engine.Result) error {
	var findings []finding.Finding
	for _, violation := range result.Violations {
		if d.isNews(engine.Diagnostic{URN: violation.URN, Error: violation.Mandatory, Message: violation.Message}) {
			findings = append(findings, findingOf(d.chosen.blueprint, violation, result.Changes))
		}
	}
	diagnostics := slices.DeleteFunc(slices.Clone(result.Diagnostics), func(m engine.Diagnostic) bool { return !d.isNews(m) })
	display.New(d.cmd.ErrOrStderr()).Diagnostics(diagnostics)
	return d.showFindings(finding.Tidy(findings))
}

func (d *deployment) isNews(message engine.Diagnostic) bool {
	defer func() { d.warned[message] = true }()
	return !d.warned[message]
}

// pendingAdvice says which steps were cut off and how to settle them, or is empty.
func (d *deployment) pendingAdvice(pending []engine.Pending) string {
	if len(pending) == 0 {
		return ""
	}
	var text strings.Builder
	fmt.Fprintf(&text, "it holds %s:\n", report.Plural(len(pending), "pending operation"))
	for _, step := range pending {
		verb := "change"
		if step.Create {
			verb = "create"
		}
		fmt.Fprintf(&text, "  %s %s (%s)\n", verb, report.Escape(step.Name), report.Escape(step.Type))
		if id := step.ImportID(d.chosen.program.Catalog); step.Create && id != "" {
			fmt.Fprintf(&text, "    if it exists, its ID is %s\n", report.Escape(id))
		}
	}
	refresh := "  blueprint refresh " + d.chosen.program.Arguments()
	if !hasPendingCreate(pending) {
		return text.String() + "Read back what became of them:\n" + refresh
	}
	return text.String() + "A create that was cut off may yet have made its resource. Look for each in AWS.\n" +
		"Adopt those that exist, by their import ID, and clear the rest:\n" + refresh + " --adopt NAME=ID --clear-pending"
}

func hasPendingCreate(pending []engine.Pending) bool {
	return slices.ContainsFunc(pending, func(step engine.Pending) bool { return step.Create })
}

// warnOfPending tells of steps that an earlier run left unsettled.
func (d *deployment) warnOfPending(pending []engine.Pending) {
	if advice := d.pendingAdvice(pending); advice != "" {
		fmt.Fprintf(d.cmd.ErrOrStderr(), "\nwarning: the state is from a run that was cut off, and %s\n", advice)
	}
}
