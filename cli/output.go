package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/spf13/cobra"

	"github.com/secopslog/blueprint/components/kit"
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

// printOne prints a string as it is, and anything else as JSON. A script must not get "[secret]" for a value.
func (f valueFlags) printOne(cmd *cobra.Command, outputs property.Map, name string) error {
	value, found := outputs.GetOk(name)
	switch {
	case !found && outputs.Len() == 0:
		return errors.New("the stack has no outputs")
	case !found:
		return fmt.Errorf("the stack has no output %s: %s", kit.Quote(name), kit.Suggest(name, slices.Sorted(outputs.Keys())))
	case value.HasSecrets() && !f.showSecrets:
		return refuse("the output %s is or contains a secret\nAdd --show-secrets to print it.", name)
	case value.HasComputed():
		return fmt.Errorf("the output %s was left unknown by a deployment with --target\nDeploy the whole stack first", name)
	case value.IsString() && f.format.name != "json":
		return printRaw(cmd, value.AsString())
	}
	return report.WriteJSON(cmd.OutOrStdout(), display.Plain(value, true))
}

func newOutputCommand() *cobra.Command {
	var target stackFlags
	var values valueFlags
	var key string
	cmd := &cobra.Command{
		Use:   "output [DIR]",
		Short: "Print a deployed stack's outputs",
		Example: `  blueprint output --stack prod
  blueprint output --stack prod --key bucketName`,
		Annotations: map[string]string{withoutBlueprint: ""},
		Args:        cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			stack, err := target.open(cmd, args)
			if err != nil {
				return err
			}
			outputs, err := stack.Outputs(cmd.Context(), values.showSecrets)
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("key") {
				return values.printOne(cmd, outputs, key)
			}
			return values.print(cmd, outputs)
		},
	}
	target.register(cmd)
	values.register(cmd)
	cmd.Flags().StringVar(&key, "key", "", "print only the value of the output `NAME`")
	return cmd
}
