// Command standin serves the sandbox as an AWS plugin, so that a benchmark times the tools and not the cloud.
package main

import (
	"log"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/internal/sandbox"
)

func main() {
	err := provider.Main("aws", func(*provider.HostClient) (pulumirpc.ResourceProviderServer, error) {
		return sandbox.NewServer(components.Catalog(), sandbox.Account{}), nil
	})
	if err != nil {
		log.Fatal(err)
	}
}
