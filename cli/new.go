package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/secopslog/blueprint/components/region"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/starter"
)

func newNewCommand() *cobra.Command {
	var blueprint starter.Starter
	var catalog bool
	var module string
	cmd := &cobra.Command{
		Use:   "new [DIR]",
		Short: "Create a starter blueprint, or a catalog of your own",
		Long: `Create a commented blueprint with dev and prod stacks. The blueprints of
a git repository share one JSON Schema for editors: if there is none yet, it is
written at the repository's root. With --catalog, write a Go module that adds
components and policies of your own. Nothing is overwritten.`,
		Example: `  blueprint new shop
  blueprint new --name shop --region eu-west-1
  blueprint new acme --catalog --module github.com/acme/catalog`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			blueprint.Dir, blueprint.Catalog = filepath.Clean(append(args, ".")[0]), platformOf(cmd).catalog
			if blueprint.Settings, err = repoconfig.For(blueprint.Dir, ""); err != nil {
				return err
			}
			write, steps := blueprint.Write, blueprintSteps(blueprint)
			if catalog {
				team := starter.CatalogModule{Starter: blueprint, Module: module, Dependency: starter.OwnDependency()}
				write, steps = team.Write, catalogSteps(team)
			} else if module != "" {
				return errors.New("--module is for a catalog; add --catalog")
			}
			written, err := write()
			if errors.Is(err, starter.ErrOccupied) {
				return refuse("%w, so nothing was written\nUse another folder: blueprint new DIR", err)
			} else if err != nil {
				return err
			}
			if !catalog {
				steps = schemaNote(blueprint, written) + steps
			}
			report.Printf(cmd.OutOrStdout(), "%s%s", summary(blueprint, written), steps)
			return nil
		},
	}
	cmd.Flags().StringVar(&blueprint.Name, "name", "", "the project's or package's `name` (default: the folder's)")
	cmd.Flags().BoolVar(&catalog, "catalog", false, "create a Go module for a catalog")
	cmd.Flags().StringVar(&module, "module", "", "the catalog's import `path` (default: example.com/NAME)")
	cmd.Flags().StringVar(&blueprint.Region, "region", "", "the AWS `region` (default: first allowed, or us-east-1)")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("region", func(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return region.Names(), cobra.ShellCompDirectiveNoFileComp
	}))
	return cmd
}

func summary(blueprint starter.Starter, written []string) string {
	var text strings.Builder
	for _, name := range written {
		fmt.Fprintf(&text, "Wrote %s\n", report.Escape(pathFrom(blueprint.Dir, name)))
	}
	if len(blueprint.Settings.RequiredTags) > 0 {
		text.WriteString("\nThe repository requires tags: replace each change-me in Pulumi.yaml.\n")
	}
	return text.String()
}

// pathFrom is filepath.Join for a name that may start with .., in a folder that may be behind a link.
func pathFrom(dir, name string) string {
	typed, actual := filepath.Join(dir, name), filepath.Join(load.Canonical(dir), name)
	if load.Canonical(typed) != load.Canonical(actual) {
		return actual
	}
	return typed
}

// schemaNote says how to refresh a schema that is new or out of date.
func schemaNote(blueprint starter.Starter, written []string) string {
	relative, _ := blueprint.Schema()
	command := "\n  blueprint schema > " + report.Escape(shellquote.Join(pathFrom(blueprint.Dir, relative))) + "\n"
	switch {
	case slices.Contains(written, relative):
		return "\nThe schema is for editors. After you upgrade blueprint, refresh it:" + command
	case !blueprint.SchemaIsCurrent():
		return "\nThe schema for editors differs from this catalog's. To replace it:" + command
	}
	return ""
}

func blueprintSteps(blueprint starter.Starter) string {
	return tryIt(blueprint.Dir, "blueprint validate", "blueprint plan --stack dev", "blueprint up --stack dev --sandbox")
}

func catalogSteps(team starter.CatalogModule) string {
	note := ""
	if team.Dependency.Version == "" {
		note = "\nThis is a development build of blueprint, so go.mod must point at its source.\n"
	}
	if checkout := team.Dependency.Checkout; checkout != "" {
		note = "\nThis is a development build of blueprint, so go.mod points at " + report.Escape(checkout) + ".\n"
	}
	return note + tryIt(team.Dir, append(team.Dependency.Prepare(),
		"go build -o bin/ ./cmd/...", "make generate", "go test ./...", "bin/blueprint up --sandbox")...)
}

func tryIt(dir string, commands ...string) string {
	place := ""
	if dir != "." {
		place = " in " + report.Escape(dir)
	}
	return "\nTry it" + place + ", with no AWS account:\n  " + strings.Join(commands, "\n  ") + "\n"
}
