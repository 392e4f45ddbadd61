package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/secopslog/blueprint/components/region"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/settings"
	"github.com/secopslog/blueprint/internal/starter"
)

func newNewCommand() *cobra.Command {
	var blueprint starter.Starter
	cmd := &cobra.Command{
		Use:   "new [DIR]",
		Short: "Write a starter blueprint with dev and prod stacks",
		Long: `Write a commented blueprint, its dev and prod stack files, and the schema for
your editor unless the repository has one. Nothing is overwritten.`,
		Example: `  blueprint new shop
  blueprint new --name shop --region eu-west-1`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			blueprint.Dir = filepath.Clean(append(args, ".")[0])
			if blueprint.Settings, err = settings.For(blueprint.Dir, ""); err != nil {
				return err
			}
			written, err := blueprint.Write()
			if errors.Is(err, starter.ErrOccupied) {
				return refuse("%w, so nothing was written\nname a new folder: blueprint new DIR", err)
			} else if err != nil {
				return err
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), nextSteps(blueprint, written))
			return err
		},
	}
	cmd.Flags().StringVar(&blueprint.Name, "name", "", "the project's `name` (default: the folder's)")
	cmd.Flags().StringVar(&blueprint.Region, "region", "", "the AWS `region` (default: first allowed, or us-east-1)")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("region", func(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return region.Names(), cobra.ShellCompDirectiveNoFileComp
	}))
	return cmd
}

func nextSteps(blueprint starter.Starter, written []string) string {
	var text strings.Builder
	for _, name := range written {
		fmt.Fprintf(&text, "Wrote %s\n", report.Escape(filepath.Join(blueprint.Dir, name)))
	}
	if len(blueprint.Settings.RequiredTags) > 0 {
		text.WriteString("\nThe repository requires tags: replace each change-me in Pulumi.yaml.\n")
	}
	text.WriteString("\nTry it")
	if blueprint.Dir != "." {
		text.WriteString(" in " + report.Escape(blueprint.Dir))
	}
	text.WriteString(`, with no AWS account:
  blueprint validate
  blueprint plan --stack dev
  blueprint up --stack dev --sandbox
`)
	return text.String()
}
