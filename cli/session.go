package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/secopslog/blueprint/internal/deploy"
	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/stacks"
)

func addYesFlag(cmd *cobra.Command, yes *bool) {
	cmd.Flags().BoolVarP(yes, "yes", "y", false, "do not ask for confirmation")
}

func newSession(cmd *cobra.Command, yes bool) stacks.Session {
	return stacks.Session{Out: cmd.OutOrStdout(), Passphrase: askPassphrase(cmd), Confirm: func(question string) error {
		return confirm(cmd, yes, question+" [y/N] ", deploy.Agrees)
	}}
}

func confirm(cmd *cobra.Command, yes bool, prompt string, agrees func(answer string) bool) error {
	switch {
	case yes:
		return nil
	case !isInteractive(cmd):
		return refuse("cannot ask for confirmation without a terminal, so nothing was changed\nAdd --yes to run `%s` without being asked.", cmd.CommandPath())
	case !agrees(ask(cmd, prompt)):
		return refuse("not confirmed, so nothing was changed")
	}
	return nil
}

// askPassphrase prompts in a terminal. Elsewhere it takes the next line of standard input, or the
// last one again.
func askPassphrase(cmd *cobra.Command) engine.AskPassphrase {
	lines, phrase := bufio.NewScanner(cmd.InOrStdin()), ""
	return func(subject string) (string, error) {
		if !report.IsTerminal(cmd.InOrStdin()) {
			if lines.Scan() {
				phrase = strings.TrimSpace(lines.Text()) // as Pulumi does
			}
			if phrase == "" && subject != engine.NewPassphrase {
				return "", fmt.Errorf("incorrect passphrase\nIf PULUMI_CONFIG_PASSPHRASE is meant for another key, give %s on standard input", subject)
			} else if phrase == "" {
				return "", fmt.Errorf("give %s on standard input", subject)
			}
			return phrase, nil
		}
		typed, err := askHidden(cmd, "Enter "+subject+": ")
		if err != nil || subject != engine.NewPassphrase {
			return typed, err
		}
		if again, err := askHidden(cmd, "Enter it again: "); err != nil || again != typed || typed == "" {
			return "", errors.Join(err, errors.New("the passphrases are empty or differ"))
		}
		return typed, nil
	}
}

// askHidden needs standard input to be a terminal.
func askHidden(cmd *cobra.Command, prompt string) (string, error) {
	fmt.Fprint(cmd.ErrOrStderr(), prompt)
	defer fmt.Fprintln(cmd.ErrOrStderr())
	typed, err := term.ReadPassword(int(cmd.InOrStdin().(*os.File).Fd()))
	return string(typed), err
}

// catchInterrupt makes Ctrl-C at a question a no, so that the command releases its locks. The few
// writes that follow a yes are not interrupted.
func catchInterrupt(cmd *cobra.Command) (release func()) {
	ctx, release := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, release) // a second one ends the process
	cmd.SetContext(ctx)
	return release
}
