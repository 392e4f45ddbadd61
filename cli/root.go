// Package cli is the command line: flags in, streams out, and an exit status.
package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/startup"
	"github.com/secopslog/blueprint/policy"
)

// Every package that this one imports has been initialised by now.
func init() { startup.Finish() }

// Run executes one command line and returns its exit status.
func Run(catalog *kit.Catalog, policies []*policy.Rule, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRootCommand()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	addCompletionCommand(root)
	return exitStatus(root.ExecuteContext(context.WithValue(context.Background(), platformKey{}, platform{catalog, policies})), stderr)
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "blueprint",
		Short: "Validate, plan and deploy Pulumi YAML blueprints",
		Example: `  blueprint new shop && cd shop
  blueprint validate
  blueprint up --sandbox --stack dev`,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(slices.Concat(
		validateCommands(), planCommands(), deployCommands(), auditCommands(), explainCommands(),
	)...)
	root.AddCommand(newVersionCommand())
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(), "for more information about a command", "for more", 1))
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nSee %s --help", err, cmd.CommandPath())
	})
	return root
}

// addCompletionCommand must follow SetOut, since cobra's command keeps the stream that it finds.
func addCompletionCommand(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	completion.Short = "Print the completion script for a shell"
	completion.Long = "Print a script that makes a shell complete commands, stacks, types and rules."
	completion.Example = "  source <(blueprint completion bash)\n  blueprint completion zsh --help"
}
