package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/spf13/cobra"

	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/stackconfig"
)

func newConfigCommand() *cobra.Command {
	return commandGroup("config", "Read and write a stack's config", "  blueprint config set aws:region eu-west-1 --stack prod",
		newConfigSetCommand(), newConfigGetCommand(), newConfigListCommand(), newConfigRemoveCommand())
}

// commandGroup makes a command that only holds others. Cobra would take a
// mistyped one for a request for help, and exit 0.
func commandGroup(name, short, example string, commands ...*cobra.Command) *cobra.Command {
	group := &cobra.Command{
		Use: name, Short: short, Example: example, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	group.AddCommand(commands...)
	return group
}

func (f stackFlags) openConfig(cmd *cobra.Command, args []string) (stackconfig.StackConfig, error) {
	chosen, err := f.choose(cmd, args)
	if err != nil {
		return stackconfig.StackConfig{}, err
	}
	// With no stack file and no --stack, there is no name to have mistyped.
	if f.stack != "" {
		if err := chosen.requireFile(); err != nil {
			return stackconfig.StackConfig{}, err
		}
	}
	file, err := engine.OpenStackFile(chosen.program, chosen.options)
	return stackconfig.StackConfig{File: file}, err
}

func addPathFlag(cmd *cobra.Command, key *stackconfig.Key) {
	cmd.Flags().BoolVar(&key.Path, "path", false, "read KEY as a path, such as tags.team or zones[0]")
}

func newConfigSetCommand() *cobra.Command {
	var target stackFlags
	var key stackconfig.Key
	var secret bool
	cmd := &cobra.Command{
		Use:   "set KEY [VALUE [DIR]]",
		Short: "Set a value in the stack config file",
		Long:  "Set a value in the stack config file.\nIf VALUE is missing or is -, the value is read from standard input.",
		Example: `  blueprint config set aws:region eu-west-1
  blueprint config set --path tags.team payments
  blueprint config set --secret apiToken < token.txt`,
		Args: cobra.RangeArgs(1, 3),
		RunE: func(cmd *cobra.Command, args []string) error {
			config, err := target.openConfig(cmd, args[min(len(args), 2):])
			if err != nil {
				return err
			}
			key.Name = args[0]
			value, err := valueToSet(cmd, args, secret)
			if err != nil {
				return err
			}
			warning, err := config.Set(cmd.Context(), key, value, secret)
			if err == nil && warning != "" {
				report.Printf(cmd.ErrOrStderr(), "warning: %s\n", report.Escape(warning))
			}
			return asRefusal(err)
		},
	}
	addStackFlag(cmd, &target.stack)
	addPathFlag(cmd, &key)
	cmd.Flags().BoolVar(&secret, "secret", false, "encrypt the value")
	return cmd
}

func valueToSet(cmd *cobra.Command, args []string, secret bool) (string, error) {
	if len(args) > 1 && args[1] != "-" {
		return args[1], nil
	}
	input := cmd.InOrStdin()
	if !report.IsTerminal(input) {
		piped, err := io.ReadAll(input)
		if err != nil {
			return "", err
		}
		if len(piped) == 0 {
			return "", fmt.Errorf("no value for %s was given, and standard input is empty", args[0])
		}
		text, err := load.Decode(piped)
		return strings.TrimSuffix(strings.TrimSuffix(string(text), "\n"), "\r"), err
	}
	if !secret {
		return ask(cmd, "Value: "), nil
	}
	return askHidden(cmd, "Value (hidden): ")
}

func newConfigRemoveCommand() *cobra.Command {
	var target stackFlags
	var key stackconfig.Key
	cmd := &cobra.Command{
		Use:     "rm KEY [DIR]",
		Aliases: []string{"remove"},
		Short:   "Remove a value from the stack config file",
		Example: "  blueprint config rm --path tags.team --stack prod",
		Args:    cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			config, err := target.openConfig(cmd, args[1:])
			if err != nil {
				return err
			}
			key.Name = args[0]
			return config.Remove(key)
		},
	}
	addStackFlag(cmd, &target.stack)
	addPathFlag(cmd, &key)
	return cmd
}

// printRaw gives a script the exact text, and a terminal nothing that it would obey.
func printRaw(cmd *cobra.Command, text string) error {
	if report.IsTerminal(cmd.OutOrStdout()) {
		text = report.Escape(text)
	}
	_, err := fmt.Fprintln(cmd.OutOrStdout(), text)
	return err
}

func newConfigGetCommand() *cobra.Command {
	var target stackFlags
	var key stackconfig.Key
	var showSecrets bool
	cmd := &cobra.Command{
		Use:     "get KEY [DIR]",
		Short:   "Print a config value",
		Example: "  blueprint config get aws:region --stack prod",
		Args:    cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			config, err := target.openConfig(cmd, args[1:])
			if err != nil {
				return err
			}
			key.Name = args[0]
			value, err := config.Get(cmd.Context(), key, showSecrets)
			if err != nil {
				return asRefusal(err)
			}
			return printRaw(cmd, value)
		},
	}
	addStackFlag(cmd, &target.stack)
	addPathFlag(cmd, &key)
	addShowSecretsFlag(cmd, &showSecrets)
	return cmd
}

func newConfigListCommand() *cobra.Command {
	var target stackFlags
	var values valueFlags
	cmd := &cobra.Command{
		Use:     "list [DIR]",
		Aliases: []string{"ls"},
		Short:   "Print all config values, including defaults",
		Example: "  blueprint config list --stack prod",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			config, err := target.openConfig(cmd, args)
			if err != nil {
				return err
			}
			listed, err := config.List(cmd.Context(), values.showSecrets)
			if err != nil {
				return asRefusal(err)
			}
			properties := make(map[string]property.Value, len(listed))
			for key, text := range listed {
				properties[key] = property.New(text)
			}
			return values.print(cmd, property.NewMap(properties))
		},
	}
	addStackFlag(cmd, &target.stack)
	values.register(cmd)
	return cmd
}
