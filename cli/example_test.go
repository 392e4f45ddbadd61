package cli_test

import (
	"os"

	"github.com/secopslog/blueprint/cli"
	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/components/workstation"
	"github.com/secopslog/blueprint/policy"
)

// A platform team's main passes its own catalog and policies. It also imports cli/startup.
func ExampleRun() {
	catalog := components.Catalog().Without(workstation.Entry)
	os.Exit(cli.Run(catalog, policy.Default(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
