// Command pulumi-analyzer-secopslog serves the policies to stock Pulumi.
package main

import (
	"fmt"
	"os"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/host/analyzer"
	"github.com/secopslog/blueprint/policy"
)

func main() {
	pack := analyzer.Pack{Name: kit.PackageName, Version: kit.Version, Catalog: components.Catalog(), Rules: policy.Default()}
	if err := analyzer.Run(pack, os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(2)
	}
}
