package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/spf13/cobra"

	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/export"
	"github.com/secopslog/blueprint/internal/guard"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/stacks"
)

// editing wraps the work of a command that takes locks.
func editing(work func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		defer catchInterrupt(cmd)()
		return asRefusal(work(cmd, args))
	}
}

// openSide opens a stack to write to, whose name must not be mistyped. If it may do without its
// file, it keeps the key that its state names.
func (f stackFlags) openSide(cmd *cobra.Command, args []string, needsFile bool) (stacks.Side, error) {
	chosen, err := f.choose(cmd, args)
	if err != nil {
		return stacks.Side{}, err
	}
	stack, err := engine.Open(cmd.Context(), chosen.program, chosen.options)
	switch {
	case err != nil || f.sandbox || chosen.program.StackFile != nil:
	case needsFile:
		err = chosen.requireFile()
	default:
		_, err = stack.UseStoredKey(cmd.Context())
	}
	return stacks.Side{Stack: stack, Blueprint: chosen.blueprint, FileIsGone: !f.sandbox && chosen.program.StackFile == nil}, err
}

func newStackHistoryCommand() *cobra.Command {
	var target stackFlags
	var format formatFlag
	var limit int
	cmd := &cobra.Command{
		Use:         "history [DIR]",
		Short:       "List a stack's updates, newest first",
		Example:     "  blueprint stack history --stack prod",
		Args:        cobra.MaximumNArgs(1),
		Annotations: map[string]string{withoutBlueprint: ""},
		RunE: func(cmd *cobra.Command, args []string) error {
			if limit < 1 {
				return errors.New("--limit must be at least 1")
			}
			stack, err := target.open(cmd, args)
			if err != nil {
				return err
			}
			versions, err := stack.History(cmd.Context(), limit)
			if err != nil {
				return err
			}
			if format.name == "json" {
				return report.WriteJSON(cmd.OutOrStdout(), versions)
			}
			printHistory(cmd, versions)
			return nil
		},
	}
	target.register(cmd)
	format.register(cmd, "text", "json")
	cmd.Flags().IntVar(&limit, "limit", 20, "list at most `N` updates")
	return cmd
}

func printHistory(cmd *cobra.Command, versions []engine.Version) {
	out := cmd.OutOrStdout()
	row := func(number any, started, kind, result, changes string) {
		columns := fmt.Sprintf("%-7v  %-20s  %-7s  %-9s  ", number, started, report.Escape(kind), report.Escape(result))
		margin := strings.Repeat(" ", len(columns)) // the last column wraps below itself
		fmt.Fprintln(out, columns+strings.TrimPrefix(report.StyleFor(out).Wrap(margin+report.Escape(changes), len(margin)), margin))
	}
	row("VERSION", "STARTED", "KIND", "RESULT", "CHANGES")
	for _, version := range versions {
		var what []string
		for _, step := range slices.Sorted(maps.Keys(version.Changes)) {
			if count := version.Changes[step]; count > 0 && step != "same" {
				what = append(what, fmt.Sprint(step, " ", count))
			}
		}
		if version.Message != "" {
			what = append(what, version.Message)
		}
		row(version.Number, version.Started.Format("2006-01-02 15:04 UTC"), version.Kind, version.Result, cmp.Or(strings.Join(what, ", "), "no resource changed"))
	}
}

func newStackRestoreCommand() *cobra.Command {
	var target stackFlags
	var yes bool
	var consent guard.Consent
	cmd := &cobra.Command{
		Use:   "restore VERSION|FILE [DIR]",
		Short: "Restore an earlier or exported state",
		Long:  "Restore an earlier or exported state. The differences are shown first, and the\ncurrent state is kept in the history. Nothing in AWS is changed.",
		Example: `  blueprint stack restore 12 --stack prod
  blueprint stack restore prod.json --stack prod`,
		Args: cobra.RangeArgs(1, 2),
		RunE: editing(func(cmd *cobra.Command, args []string) error {
			side, err := target.openSide(cmd, args[1:], true)
			if err != nil {
				return err
			}
			var state *apitype.UntypedDeployment
			name := export.Name(args[0])
			if version, notNumber := strconv.Atoi(args[0]); notNumber == nil {
				name = fmt.Sprint("version ", version)
				state, err = side.StateAt(cmd.Context(), version)
			} else {
				state, err = export.LoadDeployment(args[0], cmd.InOrStdin())
			}
			if err != nil {
				return err
			}
			return newSession(cmd, yes).Restore(cmd.Context(), side.Stack, state, name, consent)
		}),
	}
	target.register(cmd)
	addAllowDestroyFlag(cmd, &consent)
	cmd.Flags().Lookup(guard.DestroyFlag).Usage = "allow removing outputs.`NAME`, even if it is in use"
	addYesFlag(cmd, &yes)
	return cmd
}

func newStackMoveCommand() *cobra.Command {
	var source, destination stackFlags
	var toDir string
	var yes bool
	cmd := &cobra.Command{
		Use:   "move NAME [DIR]",
		Short: "Move a resource and its children to another stack",
		Long: "Move a resource and its children to another stack, changing nothing in AWS.\n" +
			"Edit both blueprints first. If the move is interrupted, run it again.",
		Example: `  blueprint stack move uploads shop --to storage --stack prod
  blueprint stack move uploads --stack staging --to-stack prod`,
		Args:        cobra.RangeArgs(1, 2),
		Annotations: map[string]string{withoutBlueprint: ""},
		RunE: editing(func(cmd *cobra.Command, args []string) error {
			from, err := source.openSide(cmd, args[1:], false)
			if err != nil {
				return err
			}
			destination.sandbox, destination.stack = source.sandbox, cmp.Or(destination.stack, sameStackElsewhere(source.stack), from.ID().Stack)
			toDir = cmp.Or(toDir, append(args, ".")[1])
			to, err := destination.openSide(cmd, []string{toDir}, true)
			if err != nil {
				return err
			}
			return newSession(cmd, yes).Move(cmd.Context(), stacks.MoveRequest{
				Catalog: platformOf(cmd).catalog, Name: args[0], From: from, To: to,
				Command: cmd.CommandPath() + " " + shellquote.Join(args[0]) + " " + from.Arguments() + " " + shellquote.Join("--to", toDir, "--to-stack", destination.stack),
			})
		}),
	}
	source.register(cmd)
	cmd.Flags().StringVar(&toDir, "to", "", "the other blueprint's `DIR` (default: this one's)")
	cmd.Flags().StringVar(&destination.stack, "to-stack", "", "the other `STACK` (default: the same name)")
	addYesFlag(cmd, &yes)
	return cmd
}

// sameStackElsewhere takes the project out of ORGANIZATION/PROJECT/STACK.
func sameStackElsewhere(stack string) string {
	if parts := strings.Split(stack, "/"); len(parts) == 3 {
		return parts[0] + "/" + parts[2]
	}
	return stack
}

func newStackRekeyCommand() *cobra.Command {
	var target stackFlags
	cmd := &cobra.Command{
		Use:   "change-secrets-provider PROVIDER [DIR]",
		Short: "Encrypt a stack's secrets with a new key",
		Long: "Encrypt the secrets in a stack's state and config file with a new key.\n" +
			"PROVIDER is passphrase, default or a key's URL. When changing from one\npassphrase to another, the new one is asked for, or read from standard input.",
		Example: `  blueprint stack change-secrets-provider passphrase --stack dev
  blueprint stack change-secrets-provider --stack prod \
    'awskms://alias/pulumi?region=eu-west-1'`,
		Args: cobra.RangeArgs(1, 2),
		RunE: editing(func(cmd *cobra.Command, args []string) error {
			side, err := target.openSide(cmd, args[1:], true)
			if err != nil {
				return err
			}
			if err := side.ChangeSecretsProvider(cmd.Context(), args[0], askPassphrase(cmd)); err != nil {
				return err
			}
			report.Printf(cmd.OutOrStdout(), "The state and %s now use the new key: commit that file.\n"+
				"Earlier versions of both can still be decrypted with the old key, so if it leaked, change the secrets too.\n", load.StackFileName(side.ID().Stack))
			return nil
		}),
	}
	addStackFlag(cmd, &target.stack)
	return cmd
}

func newStackRemoveCommand() *cobra.Command {
	var target stackFlags
	var yes, preserveConfig bool
	cmd := &cobra.Command{
		Use:         "rm NAME [DIR]",
		Aliases:     []string{"remove"},
		Short:       "Remove an empty stack, its history and config file",
		Example:     "  blueprint stack rm pr-42 --yes",
		Args:        cobra.MaximumNArgs(2),
		Annotations: map[string]string{withoutBlueprint: ""},
		RunE: editing(func(cmd *cobra.Command, args []string) error {
			args, err := target.takeName(cmd, args)
			if err != nil {
				return err
			}
			chosen, err := target.choose(cmd, args)
			if err != nil {
				return err
			}
			// The file belongs to the real stack.
			return removeStack(cmd, chosen, yes, !preserveConfig && !target.sandbox && chosen.program.StackFile != nil)
		}),
	}
	target.register(cmd)
	cmd.Flags().Lookup("stack").Usage = "the same as NAME"
	addYesFlag(cmd, &yes)
	cmd.Flags().BoolVar(&preserveConfig, "preserve-config", false, "keep the stack config file")
	return cmd
}

func removeStack(cmd *cobra.Command, chosen *chosenStack, yes, withFile bool) error {
	stack, err := engine.Open(cmd.Context(), chosen.program, chosen.options)
	if err != nil {
		return err
	}
	name := stack.ID().String()
	err = stack.Remove(cmd.Context(), func() error {
		return confirm(cmd, yes, "Type the stack's name, "+name+", to remove it: ", func(answer string) bool { return answer == name })
	})
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Removed stack %s from %s\n", name, report.Escape(stack.Location()))
	if !withFile {
		return nil
	}
	file := filepath.Join(chosen.program.Dir, load.StackFileName(chosen.program.Stack))
	if err := os.Remove(file); err != nil {
		return err
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), "Removed", report.Escape(file))
	return err
}

// takeName takes the stack's name from the first argument, unless --stack gave it.
func (f *stackFlags) takeName(cmd *cobra.Command, args []string) (rest []string, err error) {
	switch {
	case f.stack != "" && len(args) > 1:
		return nil, errors.New("the stack is named twice: leave out NAME or --stack")
	case f.stack != "":
		return args, nil
	case len(args) == 0 || args[0] == "":
		return nil, fmt.Errorf("name the stack: %s NAME", cmd.CommandPath())
	}
	f.stack = args[0]
	return args[1:], nil
}
