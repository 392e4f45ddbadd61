package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/deploy"
	"github.com/secopslog/blueprint/internal/importer"
	"github.com/secopslog/blueprint/internal/schema"
)

func newImportCommand() *cobra.Command {
	var (
		f   stackFlags
		run importer.Run
		yes bool
	)
	cmd := &cobra.Command{
		Use:   "import TYPE NAME ID [DIR]",
		Short: "Import an existing resource into a blueprint and its stack",
		Long: `Read an existing resource, write it into the blueprint as NAME, and record it in
the stack's state. If the blueprint already has NAME, its inputs are kept.

Nothing in AWS is changed. The command lists the settings that are kept, those
that the next deployment makes stricter, and those that have no input.`,
		Example: `  blueprint import SecureBucket uploads acme-uploads --stack prod
  blueprint import EncryptionKey key alias/orders --stack prod`,
		Args:              cobra.RangeArgs(3, 4),
		ValidArgsFunction: completeImportable,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if run.Entry, err = importable(platformOf(cmd).catalog, args[0]); err != nil {
				return err
			}
			if run.Name, run.ID = args[1], args[2]; run.Name == "" || run.ID == "" {
				return errors.New("NAME and ID cannot be empty")
			}
			chosen, err := f.choose(cmd, args[3:])
			if err != nil {
				return err
			}
			if err := chosen.requireFile(); err != nil {
				return err
			}
			defer catchInterrupt(cmd)()
			run.Blueprint, run.Program, run.Open = chosen.blueprint, chosen.program, chosen.options
			run.Out, run.Err = cmd.OutOrStdout(), cmd.ErrOrStderr()
			run.Confirm = func(question string) error { return confirm(cmd, yes, question+" [y/N] ", deploy.Agrees) }
			return asRefusal(run.Import(cmd.Context()))
		},
	}
	addStackFlag(cmd, &f.stack)
	addYesFlag(cmd, &yes)
	addSettingsFlag(cmd, &run.SettingsFile)
	return cmd
}

func importables(catalog *kit.Catalog) (entries []*kit.Entry) {
	for _, entry := range catalog.Entries() {
		if entry.Import != nil && entry.IsComponent() && catalog.Offers(entry.Token) {
			entries = append(entries, entry)
		}
	}
	return entries
}

// importable finds a component by its token, or by the last part of it.
func importable(catalog *kit.Catalog, typed string) (*kit.Entry, error) {
	var matches []*kit.Entry
	var names, tokens []string
	spelt := schema.For(catalog).Lookup(typed)
	for _, entry := range importables(catalog) {
		if names = append(names, entry.Name()); strings.EqualFold(typed, entry.Name()) || spelt != nil && spelt.Token == entry.Token {
			matches, tokens = append(matches, entry), append(tokens, entry.Token)
		}
	}
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return nil, fmt.Errorf("several components are named %s\nGive the full type: %s", typed, strings.Join(tokens, " or "))
	case names == nil:
		return nil, errors.New("no component of this catalog can be imported")
	}
	return nil, fmt.Errorf("%s is not a component that can be imported\nThese can be imported: %s", kit.Quote(typed), strings.Join(names, ", "))
}

func completeImportable(cmd *cobra.Command, args []string, _ string) (choices []cobra.Completion, _ cobra.ShellCompDirective) {
	if len(args) == 3 {
		return nil, cobra.ShellCompDirectiveFilterDirs
	}
	for _, entry := range importables(platformOf(cmd).catalog) {
		if len(args) == 0 {
			choices = append(choices, entry.Name())
		}
	}
	return choices, cobra.ShellCompDirectiveNoFileComp
}
