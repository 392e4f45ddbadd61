package cli

import (
	"fmt"
	"maps"
	"os"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"

	"github.com/secopslog/blueprint/internal/export"
	"github.com/secopslog/blueprint/internal/plan"
	"github.com/secopslog/blueprint/internal/plan/render"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/startup"
)

func planCommands() []*cobra.Command { return []*cobra.Command{newPlanCommand(), newAccessCommand()} }

type planFlags struct {
	plan.Request
	format       formatFlag
	settingsFile string
}

func newPlanCommand() *cobra.Command {
	var f planFlags
	cmd := &cobra.Command{
		Use:   "plan [DIR]",
		Short: "Show what a change would create, update and delete, offline",
		Long: `Show what blueprints would create, or what a change to them would do.
It needs no credentials, state, plugin or network, and writes nothing.

DIR is a blueprint, or a folder that is searched for blueprints. With --base or
--state, the command exits with status 1 if a change would lose data or an
address, unless you name the resource in --allow-destroy or --allow-harm.`,
		Example: `  blueprint plan
  blueprint plan blueprints --base origin/main --format markdown
  blueprint plan --base main --stack prod --allow-destroy old-reports
  blueprint plan --state prod-export.json`,
		Args: cobra.MaximumNArgs(1),
		RunE: f.run,
	}
	f.format.register(cmd, slices.Sorted(maps.Keys(render.Formats))...)
	addConsentFlags(cmd, &f.Consent)
	addSettingsFlag(cmd, &f.settingsFile)
	addStackFlag(cmd, &f.Stack)
	addVerboseFlag(cmd, &f.Verbose)
	flags := cmd.Flags()
	flags.Lookup("stack").Usage = "plan only this stack (default: all)"
	flags.StringVar(&f.Base, "base", "", "compare with a git `REF`, such as main")
	flags.StringVar(&f.StateName, "state", "", "compare with an exported state `FILE` (- for stdin)")
	flags.BoolVarP(&f.Recursive, "recursive", "r", false, "search subfolders even if DIR is a blueprint")
	cmd.MarkFlagsMutuallyExclusive("base", "state")
	return cmd
}

func addVerboseFlag(cmd *cobra.Command, verbose *bool) {
	cmd.Flags().BoolVar(verbose, "verbose", false, "show all child resources, values and access rules")
}

func (f *planFlags) run(cmd *cobra.Command, args []string) error {
	if err := f.complete(cmd, args); err != nil {
		return err
	}
	collectLessOften()
	made, err := plan.Run(cmd.Context(), f.Request)
	if err != nil {
		return asRefusal(err)
	}
	if err := render.Formats[f.format.name](cmd.OutOrStdout(), made); err != nil {
		return err
	}
	if f.format.name == "mermaid" { // a picture has no room for them
		if err := report.Write(cmd.ErrOrStderr(), report.Text, report.Report{Findings: made.Findings}); err != nil {
			return err
		}
		for _, stack := range made.Stacks {
			stack.Verdict.Write(cmd.ErrOrStderr())
		}
	}
	if made.Unmatched == nil && made.Failed() {
		return errFindings
	}
	return made.Unmatched
}

// collectLessOften trades memory for time, since the engine copies its values at every step.
func collectLessOften() {
	if startup.Enabled() && os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200)
	}
}

// complete reads the files that the flags name.
func (f *planFlags) complete(cmd *cobra.Command, args []string) (err error) {
	// An unset variable in a script must not turn a comparison into a plan that passes.
	for name, value := range map[string]string{"base": f.Base, "state": f.StateName} {
		if cmd.Flags().Changed(name) && value == "" {
			return fmt.Errorf("--%s is empty", name)
		}
	}
	f.Catalog, f.Policies = platformOf(cmd).catalog, platformOf(cmd).policies
	f.Dir = append(args, ".")[0]
	if f.Settings, err = repoconfig.For(f.Dir, f.settingsFile); err != nil || f.StateName == "" {
		return err
	}
	f.State, err = export.LoadDeployment(f.StateName, cmd.InOrStdin())
	f.StateName = export.Name(f.StateName)
	return err
}
