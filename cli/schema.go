package cli

import (
	"github.com/spf13/cobra"

	"github.com/secopslog/blueprint/internal/schema"
)

func newSchemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema [blueprint|stack|settings]",
		Short: "Print a JSON Schema for your editor",
		Long: `Print the JSON Schema of Pulumi.yaml (the default), of a stack config file, or
of .blueprint.yaml. Editors use it for completion and hover text.`,
		Example: `  blueprint schema > blueprint.schema.json
  blueprint schema settings`,
		ValidArgs: schema.Kinds(),
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			_, err := cmd.OutOrStdout().Write(schema.For(platformOf(cmd).catalog).JSON(append(args, "blueprint")[0]))
			return err
		},
	}
}
