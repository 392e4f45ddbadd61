// Command pulumi-resource-secopslog serves the catalog to stock Pulumi.
package main

import (
	"fmt"
	"os"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/host"
)

func main() {
	err := provider.Main(kit.PackageName, func(engine *provider.HostClient) (pulumirpc.ResourceProviderServer, error) {
		return host.NewServer(engine, components.Catalog(), kit.PackageName, host.Options{})
	})
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}
