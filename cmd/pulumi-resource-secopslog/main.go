// Command pulumi-resource-secopslog serves the catalog to stock Pulumi.
package main

import (
	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/host"
)

func main() { host.Main(components.Catalog(), kit.PackageName) }
