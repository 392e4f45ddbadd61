package cli

import (
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/secopslog/blueprint/components/kit"
)

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the versions of blueprint and of the Pulumi inside it",
		Example: "  blueprint version",
		Args:    cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			fmt.Fprintf(cmd.OutOrStdout(), "blueprint    %s\npulumi       %s\npulumi-yaml  %s\npulumi-aws   %s\n", kit.Version,
				linkedVersion("github.com/pulumi/pulumi/pkg/v3"), linkedVersion("github.com/pulumi/pulumi-yaml"), kit.AWSVersion)
			for _, pkg := range platformOf(cmd).catalog.Packages() {
				if pkg.Name != kit.PackageName {
					fmt.Fprintf(cmd.OutOrStdout(), "%-12s %s\n", pkg.Name, pkg.Version)
				}
			}
		},
	}
}

func linkedVersion(module string) string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, dependency := range build.Deps {
			if dependency.Path == module {
				return strings.TrimPrefix(dependency.Version, "v")
			}
		}
	}
	return "unknown"
}
