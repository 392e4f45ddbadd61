package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/report"
)

func newConfigCommand() *cobra.Command {
	return commandGroup("config", "Read and write a stack's settings", "  blueprint config set aws:region eu-west-1 --stack prod",
		newConfigSetCommand(), newConfigGetCommand(), newConfigListCommand())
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

func (f stackFlags) openSettings(cmd *cobra.Command, args []string) (*engine.Settings, error) {
	chosen, err := f.choose(cmd, args)
	if err != nil {
		return nil, err
	}
	// With no stack file and no --stack, there is no name to have mistyped.
	if f.stack != "" {
		if err := chosen.requireFile(); err != nil {
			return nil, err
		}
	}
	return engine.OpenSettings(chosen.program, chosen.options)
}

func addPathFlag(cmd *cobra.Command, setting *engine.Setting) {
	cmd.Flags().BoolVar(&setting.Path, "path", false, "read KEY as a path, such as tags.team or zones[0]")
}

func newConfigSetCommand() *cobra.Command {
	var target stackFlags
	var setting engine.Setting
	var secret bool
	cmd := &cobra.Command{
		Use:   "set KEY [VALUE [DIR]]",
		Short: "Write one setting to the stack file",
		Long:  "Write one setting to the stack file.\nWith no VALUE, or with -, it is read from standard input.",
		Example: `  blueprint config set aws:region eu-west-1
  blueprint config set --path tags.team payments
  blueprint config set --secret apiToken < token.txt`,
		Args: cobra.RangeArgs(1, 3),
		RunE: func(cmd *cobra.Command, args []string) error {
			settings, err := target.openSettings(cmd, args[min(len(args), 2):])
			if err != nil {
				return err
			}
			setting.Key = args[0]
			value, err := valueToSet(cmd, args, secret)
			if err != nil {
				return err
			}
			return asRefusal(settings.Set(cmd.Context(), setting, value, secret))
		},
	}
	addStackFlag(cmd, &target.stack)
	addPathFlag(cmd, &setting)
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
	fmt.Fprint(cmd.ErrOrStderr(), "Value (hidden): ")
	defer fmt.Fprintln(cmd.ErrOrStderr())
	typed, err := term.ReadPassword(int(input.(*os.File).Fd()))
	return string(typed), err
}

func newConfigGetCommand() *cobra.Command {
	var target stackFlags
	var setting engine.Setting
	var showSecrets bool
	cmd := &cobra.Command{
		Use:     "get KEY [DIR]",
		Short:   "Print one setting",
		Example: "  blueprint config get aws:region --stack prod",
		Args:    cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			settings, err := target.openSettings(cmd, args[1:])
			if err != nil {
				return err
			}
			setting.Key = args[0]
			value, err := settings.Get(cmd.Context(), setting, showSecrets)
			if err != nil {
				return asRefusal(err)
			}
			if report.IsTerminal(cmd.OutOrStdout()) { // a script gets the exact text
				value = report.Escape(value)
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), value)
			return err
		},
	}
	addStackFlag(cmd, &target.stack)
	addPathFlag(cmd, &setting)
	addShowSecretsFlag(cmd, &showSecrets)
	return cmd
}

func newConfigListCommand() *cobra.Command {
	var target stackFlags
	var values valueFlags
	cmd := &cobra.Command{
		Use:     "list [DIR]",
		Aliases: []string{"ls"},
		Short:   "Print every setting, defaults included",
		Example: "  blueprint config list --stack prod",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			settings, err := target.openSettings(cmd, args)
			if err != nil {
				return err
			}
			listed, err := settings.List(cmd.Context(), values.showSecrets)
			if err != nil {
				return asRefusal(err)
			}
			texts := make(map[string]property.Value, len(listed))
			for key, text := range listed {
				texts[key] = property.New(text)
			}
			return values.print(cmd, property.NewMap(texts))
		},
	}
	addStackFlag(cmd, &target.stack)
	values.register(cmd)
	return cmd
}
