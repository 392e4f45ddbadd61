package cli

import (
	"bytes"
	"errors"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/secopslog/blueprint/internal/audit"
	"github.com/secopslog/blueprint/internal/export"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/policy"
)

func auditCommands() []*cobra.Command { return []*cobra.Command{newAuditCommand()} }

type auditFlags struct {
	stackFlags
	reportFlags
	state string
}

func newAuditCommand() *cobra.Command {
	var flags auditFlags
	cmd := &cobra.Command{
		Use:   "audit [DIR]",
		Short: "Check a stack's state against the policies",
		Long: `Check a stack's state against the policies, and show which of its resources
do not come from the catalog's components.

With --state, check an export or checkpoint from a Pulumi program in any
language. That needs no passphrase and no cloud credentials.`,
		Example: `  blueprint audit --stack prod
  pulumi stack export | blueprint audit --state -
  blueprint audit --state state.json --format sarif`,
		Args: cobra.MaximumNArgs(1),
		RunE: flags.run,
	}
	flags.stackFlags.register(cmd)
	flags.reportFlags.register(cmd)
	cmd.Flags().StringVar(&flags.state, "state", "", "audit the exported state in `FILE` (- for stdin)")
	return cmd
}

func (f *auditFlags) run(cmd *cobra.Command, args []string) error {
	dir := "."
	if len(args) > 0 {
		dir = args[0]
	}
	rules, err := repoconfig.For(dir, f.settingsFile)
	if err != nil {
		return err
	}
	state, file, err := f.read(cmd, dir)
	if err != nil {
		return err
	}
	result := audit.Run(state, policy.Options{Catalog: platformOf(cmd).catalog, Rules: platformOf(cmd).policies, Settings: rules}, file)
	if f.format.name == "text" {
		if err := result.WriteTree(cmd.OutOrStdout()); err != nil {
			return err
		}
	}
	return f.write(cmd, report.Report{
		Findings: result.Findings, Checked: []string{file}, Summary: result.Summary(),
		Rules: reportRules(slices.Concat(policy.Rules(platformOf(cmd).policies), repoconfig.SharedRules())),
		Extra: map[string]any{"share": result.Share},
	})
}

// read returns the state, and the file that stands for it in reports.
func (f *auditFlags) read(cmd *cobra.Command, dir string) (*export.State, string, error) {
	if !cmd.Flags().Changed("state") {
		return f.readLive(cmd, dir)
	}
	switch {
	case f.stack != "" || f.sandbox:
		return nil, "", errors.New("--state cannot be combined with --stack or --sandbox")
	case f.state == "":
		return nil, "", errors.New("--state needs a file, or - for standard input")
	}
	state, err := export.Load(f.state, cmd.InOrStdin())
	return state, filepath.ToSlash(export.Name(f.state)), err
}

func (f *auditFlags) readLive(cmd *cobra.Command, dir string) (*export.State, string, error) {
	exported, err := f.exportState(cmd, []string{dir})
	if err != nil {
		return nil, "", err
	}
	state, err := export.Load(export.Stdin, bytes.NewReader(exported))
	return state, filepath.ToSlash(filepath.Join(dir, "Pulumi.yaml")), err
}
