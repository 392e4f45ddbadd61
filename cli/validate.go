package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/validate"
	"github.com/secopslog/blueprint/internal/workspace"
	"github.com/secopslog/blueprint/policy"
)

func validateCommands() []*cobra.Command {
	return []*cobra.Command{newValidateCommand(), newSchemaCommand()}
}

func newValidateCommand() *cobra.Command {
	var flags reportFlags
	var fixing bool
	cmd := &cobra.Command{
		Use:   "validate [PATH...]",
		Short: "Check blueprints and all their stacks, offline",
		Long: `Check blueprints and all their stacks, with no network, credentials or plugins.

A folder is searched for blueprints. Naming a Pulumi.yaml or a stack config file
checks its whole blueprint. Any other file, or - for stdin, is checked alone.

--fix edits the files, and keeps comments and layout. It applies only fixes that
are unambiguous and cannot delete, replace or give access to a resource.`,
		Example: `  blueprint validate
  blueprint validate --fix
  blueprint validate blueprints --strict --format github
  git show main:Pulumi.yaml | blueprint validate -`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				paths = []string{"."}
			}
			if err := checkFixable(paths); fixing && err != nil {
				return err
			}
			selection, err := workspace.Select(paths, cmd.InOrStdin(), flags.settingsFile)
			if err != nil {
				return err
			}
			run := validate.Run{Catalog: platformOf(cmd).catalog, Selection: selection, OtherRules: policy.Rules(platformOf(cmd).policies)}
			var summary validate.Summary
			var fixed []finding.Finding
			if fixing {
				summary, fixed, err = fixFiles(run)
			} else {
				summary, err = run.Check()
			}
			if err != nil {
				return err
			}
			if summary.Blueprints == 0 {
				return errors.New("no blueprint found in " + report.Escape(strings.Join(paths, ", ")) +
					"; a blueprint is a Pulumi.yaml with runtime: yaml, and `blueprint new` creates one")
			}
			outcome := report.Report{
				Findings: summary.Findings, Checked: summary.Files, Summary: summarize(summary, len(fixed)), Rules: reportRules(validate.Rules(run.Catalog)),
			}
			if fixing {
				outcome.Extra = map[string]any{"fixed": fixed}
			}
			printFixed(notesOf(cmd, flags.format.name), fixed)
			err = flags.write(cmd, outcome)
			if report.Format(flags.format.name) == report.Text && checkFixable(paths) == nil {
				fmt.Fprint(cmd.OutOrStdout(), fixAdvice(summary.Findings, fixing))
			}
			return err
		},
	}
	flags.register(cmd)
	cmd.Flags().BoolVar(&fixing, "fix", false, "apply the fixes that are safe and unambiguous")
	return cmd
}

func summarize(summary validate.Summary, fixed int) string {
	checked := report.Plural(summary.Blueprints, "blueprint")
	if stacks := len(summary.Files) - summary.Blueprints; stacks > 0 {
		checked += " and " + report.Plural(stacks, "stack")
	}
	if fixed > 0 {
		return fmt.Sprintf("Checked %s: %d fixed, %s left.", checked, fixed, report.Tally(summary.Findings))
	}
	return fmt.Sprintf("Checked %s: %s.", checked, report.Tally(summary.Findings))
}

func reportRules(rules []kit.Rule) []report.Rule {
	converted := make([]report.Rule, len(rules))
	for i, rule := range rules {
		converted[i] = report.Rule{Name: rule.Name, Why: rule.Why, Fix: rule.Fix}
	}
	return converted
}
