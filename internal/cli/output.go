package cli

import (
	"errors"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/spf13/cobra"

	"github.com/secopslog/blueprint/internal/display"
	"github.com/secopslog/blueprint/internal/report"
)

// valueFlags say how to print values that may be secret.
type valueFlags struct {
	format      textOrJSON
	showSecrets bool
}

func (f *valueFlags) register(cmd *cobra.Command) {
	f.format.register(cmd)
	addShowSecretsFlag(cmd, &f.showSecrets)
}

func addShowSecretsFlag(cmd *cobra.Command, show *bool) {
	cmd.Flags().BoolVar(show, "show-secrets", false, "decrypt secrets and print them")
}

func (f valueFlags) print(cmd *cobra.Command, values property.Map) error {
	if f.format == "json" {
		return report.WriteJSON(cmd.OutOrStdout(), display.Plain(property.New(values), f.showSecrets))
	}
	display.New(cmd.OutOrStdout()).Outputs("", values, f.showSecrets)
	return nil
}

// textOrJSON is the value of a --format flag.
type textOrJSON string

func (f *textOrJSON) register(cmd *cobra.Command) {
	*f = "text"
	cmd.Flags().Var(f, "format", "text or json")
	_ = cmd.RegisterFlagCompletionFunc("format", // fails only if the flag is missing
		cobra.FixedCompletions([]string{"text", "json"}, cobra.ShellCompDirectiveNoFileComp))
}

func (f *textOrJSON) String() string { return string(*f) }
func (*textOrJSON) Type() string     { return "format" }

func (f *textOrJSON) Set(name string) error {
	if name != "text" && name != "json" {
		return errors.New("choose text or json")
	}
	*f = textOrJSON(name)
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
