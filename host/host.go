// Package host serves the catalog to Pulumi as the package secopslog, for programs in any language.
package host

import (
	"context"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi-go-provider/infer"
	providercontext "github.com/pulumi/pulumi-go-provider/middleware/context"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/schemas"
)

// Options vary a server.
type Options struct {
	// Offline simulates the custom resources that call out, and accepts kit.StandIn values.
	Offline bool
}

// NewServer returns one instance of the provider.
func NewServer(engine *provider.HostClient, catalog *kit.Catalog, packageName string, options Options) (pulumirpc.ResourceProviderServer, error) {
	server, err := p.RawServer(kit.PackageName, kit.Version, newProvider(options))(engine)
	return aliasResolver{invokeParenter{server}}, err
}

func newProvider(options Options) p.Provider {
	var inferred infer.Options
	for _, entry := range components.Catalog().Entries() {
		if entry.IsComponent() {
			inferred.Components = append(inferred.Components, entry.Component)
		} else {
			inferred.Resources = append(inferred.Resources, entry.Resource)
		}
	}
	catalog := infer.Provider(inferred)
	catalog.GetSchema = func(context.Context, p.GetSchemaRequest) (p.GetSchemaResponse, error) {
		return p.GetSchemaResponse{Schema: string(schemas.Package)}, nil
	}
	catalog = withSettings(withCheckedInputs(catalog))
	if options.Offline {
		catalog = providercontext.Wrap(withSimulation(catalog), kit.WithOffline)
	}
	return catalog
}
