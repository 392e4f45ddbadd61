package cli

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/secopslog/blueprint/internal/lsp"
)

func newLSPCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lsp",
		Short: "Run the language server for an editor",
		Long: `Run a language server for blueprints, stack config files and .blueprint.yaml.
An editor starts it, and talks to it on standard input and output.

It shows validate's findings as you type. When you save, it marks the lines
that would destroy data or give new access, compared with git's HEAD. It needs
no network or credentials.`,
		Example: "  blueprint lsp",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			options := lsp.Options{
				Catalog: platformOf(cmd).catalog, Policies: platformOf(cmd).policies,
				In: cmd.InOrStdin(), Out: cmd.OutOrStdout(), Log: cmd.ErrOrStderr(),
			}
			// What a component prints must not land among the messages.
			defer func(stdout *os.File) { os.Stdout = stdout }(os.Stdout)
			os.Stdout = os.Stderr
			err := lsp.Serve(cmd.Context(), options)
			if errors.Is(err, lsp.ErrNoShutdown) {
				return errFindings
			}
			return err
		},
	}
	cmd.Flags().Bool("stdio", false, "has no effect; some editors pass it")
	return cmd
}
