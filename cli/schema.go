package cli

import (
	"github.com/spf13/cobra"

	"github.com/secopslog/blueprint/schemas"
)

func newSchemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema [blueprint|stack|settings]",
		Short: "Print a JSON Schema for your editor",
		Long: `Print the JSON Schema of Pulumi.yaml (the default), of a stack file, or of
.blueprint.yaml. An editor gives completion and hover text from it.`,
		Example: `  blueprint schema > blueprint.schema.json
  blueprint schema settings`,
		ValidArgs: []string{"blueprint", "stack", "settings"},
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			schema, err := schemas.JSON.ReadFile(append(args, "blueprint")[0] + ".schema.json")
			if err == nil {
				_, err = cmd.OutOrStdout().Write(schema)
			}
			return err
		},
	}
}
