package cli

import (
	"github.com/spf13/cobra"

	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/plan"
	"github.com/secopslog/blueprint/internal/plan/render"
)

func newAccessCommand() *cobra.Command {
	var request plan.Request
	var format formatFlag
	cmd := &cobra.Command{
		Use:   "access [DIR]",
		Short: "Show who can reach each resource, and what it can reach",
		Long: `Show who can reach each resource, and what it can reach, from the policies and
rules that would be deployed. It needs no credentials, state or network.

DIR is a blueprint, or a folder that is searched for blueprints. Other stacks in
the git repository are included if a StackReference links them to these.`,
		Example: `  blueprint access
  blueprint access apps/shop --stack prod --format json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Catalog, request.Dir = platformOf(cmd).catalog, append(args, ".")[0]
			collectLessOften()
			standing, err := plan.Access(cmd.Context(), request)
			if err != nil {
				return err
			}
			write := render.StandingText
			if format.name == "json" {
				write = render.StandingJSON
			}
			if err := write(cmd.OutOrStdout(), standing); err != nil || !finding.HasErrors(standing.Findings) {
				return err
			}
			return errFindings
		},
	}
	format.register(cmd, "text", "json")
	addStackFlag(cmd, &request.Stack)
	cmd.Flags().Lookup("stack").Usage = "show only this stack (default: all)"
	cmd.Flags().BoolVarP(&request.Recursive, "recursive", "r", false, "search subfolders even if DIR is a blueprint")
	return cmd
}
