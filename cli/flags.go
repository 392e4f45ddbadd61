package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/secopslog/blueprint/internal/guard"
	"github.com/secopslog/blueprint/internal/report"
)

// formatFlag is the value of --format.
type formatFlag struct {
	name    string
	choices []string
}

func (f *formatFlag) register(cmd *cobra.Command, choices ...string) {
	f.name, f.choices = "text", choices
	cmd.Flags().Var(f, "format", strings.Join(choices, ", "))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}

func (f *formatFlag) String() string { return f.name }
func (*formatFlag) Type() string     { return "FORMAT" }

func (f *formatFlag) Set(name string) error {
	if !slices.Contains(f.choices, name) {
		return fmt.Errorf("choose one of %s", strings.Join(f.choices, ", "))
	}
	f.name = name
	return nil
}

// reportFlags are those of a command whose result is a list of findings.
type reportFlags struct {
	format       formatFlag
	strict       bool
	settingsFile string
}

func (f *reportFlags) register(cmd *cobra.Command) {
	f.format.register(cmd, report.Formats()...)
	cmd.Flags().BoolVar(&f.strict, "strict", false, "fail on warnings too")
	addSettingsFlag(cmd, &f.settingsFile)
}

// write prints the report, and returns errFindings if it is a failure.
func (f *reportFlags) write(cmd *cobra.Command, outcome report.Report) error {
	outcome.Strict = f.strict
	if err := report.Write(cmd.OutOrStdout(), report.Format(f.format.name), outcome); err != nil || !outcome.Failed() {
		return err
	}
	return errFindings
}

func addSettingsFlag(cmd *cobra.Command, file *string) {
	cmd.Flags().StringVar(file, "settings", "", "read `FILE` instead of .blueprint.yaml")
}

func addAllowDestroyFlag(cmd *cobra.Command, consent *guard.Consent) {
	cmd.Flags().StringArrayVar(&consent.Destroy, guard.DestroyFlag, nil, "allow deleting or replacing `NAME`, losing its data")
}

func addConsentFlags(cmd *cobra.Command, consent *guard.Consent) {
	addAllowDestroyFlag(cmd, consent)
	cmd.Flags().StringArrayVar(&consent.Harm, guard.HarmFlag, nil, "allow an update of `NAME` to delete or lock data")
}
