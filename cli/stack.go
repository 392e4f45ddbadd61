package cli

import (
	"fmt"
	"maps"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/report"
)

func newStackCommand() *cobra.Command {
	return commandGroup("stack", "Create and remove stacks, and manage their state", "  blueprint stack init prod",
		newStackInitCommand(), newStackListCommand(), newStackExportCommand(), newStackUnlockCommand(),
		newStackHistoryCommand(), newStackRestoreCommand(), newStackMoveCommand(), newStackRekeyCommand(), newStackRemoveCommand())
}

func newStackInitCommand() *cobra.Command {
	var target stackFlags
	var secretsProvider, configFrom string
	cmd := &cobra.Command{
		Use:   "init NAME [DIR]",
		Short: "Create a stack in the backend, and its config file",
		Example: `  blueprint stack init dev
  blueprint stack init pr-42 --copy-config-from dev
  blueprint stack init prod \
    --secrets-provider 'awskms://alias/pulumi?region=eu-west-1'`,
		Args: cobra.MaximumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			args, err := target.takeName(cmd, args)
			if err != nil {
				return err
			}
			return asRefusal(initStack(cmd, target, args, secretsProvider, configFrom))
		},
	}
	addStackFlag(cmd, &target.stack)
	cmd.Flags().Lookup("stack").Usage = "the same as NAME"
	cmd.Flags().StringVar(&secretsProvider, "secrets-provider", "", "passphrase, or a key's `URL` (awskms://...)")
	cmd.Flags().StringVar(&configFrom, "copy-config-from", "", "start with the config of this `STACK`")
	return cmd
}

func initStack(cmd *cobra.Command, target stackFlags, args []string, secretsProvider, configFrom string) error {
	chosen, err := target.choose(cmd, args)
	if err != nil {
		return err
	}
	file, err := engine.OpenStackFile(chosen.program, chosen.options)
	if err != nil {
		return err
	}
	options := engine.InitOptions{SecretsProvider: secretsProvider, Ask: askPassphrase(cmd)}
	if configFrom != "" {
		source, err := stackFlags{stack: configFrom}.openConfig(cmd, args)
		if err != nil {
			return err
		}
		options.ConfigFrom = source.File
	}
	location, existed, err := file.Init(cmd.Context(), options)
	if err != nil {
		return err
	}
	name, verb := chosen.program.Stack, "Created"
	if existed {
		verb = "Found"
	}
	report.Printf(cmd.OutOrStdout(), "%s stack %s in %s\nIts config is in %s: commit that file.\n",
		verb, name, report.Escape(location), load.StackFileName(name))
	return nil
}

// listedStack is a stack that has a file, a state, or both.
type listedStack struct {
	Name      string    `json:"name"`
	HasFile   bool      `json:"hasFile"`
	HasState  bool      `json:"hasState"`
	Resources int       `json:"resources"`
	Updated   time.Time `json:"updated,omitzero"`
}

func newStackListCommand() *cobra.Command {
	target := stackFlags{stack: "any"} // all of a project's stacks share one backend
	var format formatFlag
	cmd := &cobra.Command{
		Use:     "ls [DIR]",
		Aliases: []string{"list"},
		Short:   "List the stacks that have a config file or a state",
		Example: "  blueprint stack ls",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			stacks, err := listStacks(cmd, target, args)
			if err != nil {
				return asRefusal(err)
			}
			if format.name == "json" {
				return report.WriteJSON(cmd.OutOrStdout(), stacks)
			}
			return printStacks(cmd, stacks)
		},
	}
	addSandboxFlag(cmd, &target.sandbox)
	format.register(cmd, "text", "json")
	return cmd
}

func listStacks(cmd *cobra.Command, target stackFlags, args []string) ([]listedStack, error) {
	chosen, err := target.choose(cmd, args)
	if err != nil {
		return nil, err
	}
	stack, err := engine.Open(cmd.Context(), chosen.program, chosen.options)
	if err != nil {
		return nil, err
	}
	stored, err := stack.List(cmd.Context())
	if err != nil {
		return nil, err
	}
	byName := map[string]listedStack{}
	for _, name := range chosen.blueprint.StackNames() {
		byName[name] = listedStack{Name: name, HasFile: true}
	}
	for _, summary := range stored {
		byName[summary.Name] = listedStack{summary.Name, byName[summary.Name].HasFile, true, summary.Resources, summary.Updated}
	}
	stacks := make([]listedStack, 0, len(byName))
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		stacks = append(stacks, byName[name])
	}
	return stacks, nil
}

func printStacks(cmd *cobra.Command, stacks []listedStack) error {
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "STACK\tRESOURCES\tUPDATED")
	for _, stack := range stacks {
		updated := "never"
		if !stack.Updated.IsZero() {
			updated = stack.Updated.UTC().Format("2006-01-02 15:04 UTC")
		}
		if !stack.HasFile {
			updated += " (no config file)"
		}
		fmt.Fprintf(table, "%s\t%d\t%s\n", report.Escape(stack.Name), stack.Resources, updated)
	}
	return table.Flush()
}

func newStackExportCommand() *cobra.Command {
	var target stackFlags
	cmd := &cobra.Command{
		Use:         "export [DIR]",
		Short:       "Print a stack's state, with its secrets encrypted",
		Example:     "  blueprint stack export --stack prod > prod.json",
		Annotations: map[string]string{withoutBlueprint: ""},
		Args:        cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			state, err := target.exportState(cmd, args)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\n", state)
			return err
		},
	}
	target.register(cmd)
	return cmd
}

func newStackUnlockCommand() *cobra.Command {
	var target stackFlags
	var recursive bool
	cmd := &cobra.Command{
		Use:         "unlock [DIR]",
		Short:       "Release a lock left by a run that crashed",
		Long:        "Release a lock left by a run that crashed or was killed.\nFirst make sure that it has stopped: two runs at once can damage the state.",
		Example:     "  blueprint stack unlock --stack prod",
		Annotations: map[string]string{withoutBlueprint: ""},
		Args:        cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if recursive {
				return target.unlockAll(cmd, args)
			}
			stack, err := target.open(cmd, args)
			if err != nil {
				return err
			}
			if err := stack.ForceUnlock(cmd.Context()); err != nil {
				return err
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), "The stack is unlocked.")
			return err
		},
	}
	addRecursiveFlag(cmd, &recursive)
	addStackFlag(cmd, &target.stack)
	return cmd
}
