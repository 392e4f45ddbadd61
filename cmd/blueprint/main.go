// Command blueprint validates, plans and deploys Pulumi YAML blueprints.
package main

import (
	"os"

	"github.com/secopslog/blueprint/cli"
	_ "github.com/secopslog/blueprint/cli/startup"
	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/policy"
)

func main() {
	os.Exit(cli.Run(components.Catalog(), policy.Default(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
