// Command blueprint validates, plans and deploys Pulumi YAML blueprints.
package main

import (
	"os"

	"github.com/secopslog/blueprint/cli"
)

func main() {
	os.Exit(cli.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
