package cli

import (
	"fmt"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/version"
	"github.com/spf13/cobra"

	"github.com/secopslog/blueprint/components/kit"
)

const pulumiModule = "github.com/pulumi/pulumi/pkg/v3"

// setPulumiVersion does what Pulumi's own build does with a linker flag. The engine records that version
// in the state, sends it to Pulumi Cloud, and checks plugins against it.
var setPulumiVersion = sync.OnceFunc(func() {
	if linked := linkedVersion(pulumiModule); version.Version == "" && linked != "unknown" {
		version.Version = "v" + linked
	}
})

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the versions of blueprint and its Pulumi libraries",
		Example: "  blueprint version",
		Args:    cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			fmt.Fprintf(cmd.OutOrStdout(), "blueprint    %s\npulumi       %s\npulumi-yaml  %s\npulumi-aws   %s\n", kit.Version,
				linkedVersion(pulumiModule), linkedVersion("github.com/pulumi/pulumi-yaml"), kit.AWSVersion)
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
