// Package cli is the command line: flags in, streams out, and an exit status.
package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/startup"
	"github.com/secopslog/blueprint/internal/watchdog"
	"github.com/secopslog/blueprint/policy"
)

// This does nothing unless the program imports cli/startup. Pulumi's packages are initialised by now.
func init() {
	if !startup.Enabled() {
		return
	}
	startup.Finish()
	if watchdog.Serve() {
		os.Exit(0)
	}
	engine.OmitStackTraces()
}

// Run executes one command line and returns its exit status. A main that does only this should
// also import cli/startup.
func Run(catalog *kit.Catalog, policies []*policy.Rule, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	setPulumiVersion()
	checked := &checkedWriter{writer: stdout}
	if !report.IsTerminal(stdout) { // commands must see that it is one
		stdout = checked
	}
	root := newRootCommand()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	addCompletionCommand(root)
	ctx := context.WithValue(context.Background(), platformKey{}, platform{catalog, policies})
	status := exitStatus(root.ExecuteContext(context.WithValue(ctx, argumentsKey{}, args)), stderr)
	if err := checked.failure(); err != nil {
		return exitStatus(fmt.Errorf("cannot write to standard output: %w\nThe command ran to its end, but its output is incomplete", err), stderr)
	}
	return status
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "blueprint",
		Short: "Validate, plan and deploy Pulumi YAML blueprints",
		Example: `  blueprint new shop && cd shop
  blueprint validate
  blueprint up --sandbox --stack dev`,
		Version:       kit.Version,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(slices.Concat(
		validateCommands(), planCommands(), deployCommands(), auditCommands(), explainCommands(),
	)...)
	root.AddCommand(newLSPCommand(), newVersionCommand())
	root.Flags().Bool("version", false, "print the version") // cobra's own would take -v too
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(), "for more information about a command", "for more", 1))
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nSee %s --help", err, cmd.CommandPath())
	})
	explainArguments(root)
	return root
}

// explainArguments shows which arguments a command takes, where cobra only counts them.
func explainArguments(cmd *cobra.Command) {
	if check := cmd.Args; check != nil {
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			err := check(cmd, args)
			if err != nil && strings.Contains(err.Error(), "arg(s)") {
				return fmt.Errorf("wrong number of arguments\nUsage: %s", cmd.UseLine())
			}
			return err
		}
	}
	for _, child := range cmd.Commands() {
		explainArguments(child)
	}
}

// addCompletionCommand must follow SetOut, since cobra's command keeps the stream that it finds.
func addCompletionCommand(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	completion.Short = "Print the completion script for a shell"
	completion.Long = "Print a script that makes a shell complete commands, stacks, types and rules."
	completion.Example = "  source <(blueprint completion bash)\n  blueprint completion zsh --help"
	bash, _, _ := completion.Find([]string{"bash"})
	bash.Long = strings.Replace(bash.Long, "you can install it via", "install it with", 1) // to fit 80 columns
}
