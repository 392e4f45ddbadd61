package cli

import (
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/spf13/cobra"

	"github.com/secopslog/blueprint/internal/display"
	"github.com/secopslog/blueprint/internal/report"
)

// valueFlags say how to print values that may be secret.
type valueFlags struct {
	format      formatFlag
	showSecrets bool
}

func (f *valueFlags) register(cmd *cobra.Command) {
	f.format.register(cmd, "text", "json")
	addShowSecretsFlag(cmd, &f.showSecrets)
}

func addShowSecretsFlag(cmd *cobra.Command, show *bool) {
	cmd.Flags().BoolVar(show, "show-secrets", false, "decrypt secrets and print them")
}

func (f valueFlags) print(cmd *cobra.Command, values property.Map) error {
	if f.format.name == "json" {
		return report.WriteJSON(cmd.OutOrStdout(), display.Plain(property.New(values), f.showSecrets))
	}
	display.New(cmd.OutOrStdout()).Outputs("", values, f.showSecrets)
	return nil
}

func newOutputCommand() *cobra.Command {
	var target stackFlags
	var values valueFlags
	cmd := &cobra.Command{
		Use:   "output [DIR]",
		Short: "Print a deployed stack's outputs",
		Example: `  blueprint output --stack prod
  blueprint output --stack prod --format json | jq -r .bucketName`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			stack, err := target.open(cmd, args)
			if err != nil {
				return err
			}
			outputs, err := stack.Outputs(cmd.Context(), values.showSecrets)
			if err != nil {
				return err
			}
			return values.print(cmd, outputs)
		},
	}
	target.register(cmd)
	values.register(cmd)
	return cmd
}
