// Command pulumi-analyzer-secopslog serves the policies to stock Pulumi.
package main

import (
	"fmt"
	"os"

	"github.com/secopslog/blueprint/host/analyzer"
)

func main() {
	if err := analyzer.Run(os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(2)
	}
}
