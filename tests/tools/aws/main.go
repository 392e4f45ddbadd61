// Command pulumi-resource-aws stands in for pulumi-aws v6 in the end-to-end tests.
// Like that plugin, it is terraform-provider-aws behind Pulumi's Terraform bridge.
// Unlike it, it knows only the types in tokens.go and carries none of Pulumi's patches.
package main

import (
	"context"
	"encoding/json"
	"io"
	"log"
	"os"
	"path/filepath"

	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	pfbridge "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfgen"
)

const (
	terraformSchemaFile = "terraform-schema.pb"
	pulumiSchemaFile    = "pulumi-schema.json"
)

func main() {
	run := serve
	if len(os.Args) == 2 && os.Args[1] == "save-schemas" {
		run = saveSchemas
	}
	self := must(os.Executable())
	run(context.Background(), filepath.Dir(self))
}

func serve(ctx context.Context, dir string) {
	upstream := startUpstream(dir)
	schema := must(os.ReadFile(filepath.Join(dir, terraformSchemaFile)))
	mapping := providerInfo(bridge(ctx, upstream, schema))
	metadata := pfbridge.ProviderMetadata{PackageSchema: must(os.ReadFile(filepath.Join(dir, pulumiSchemaFile)))}
	check(provider.Main("aws", func(host *provider.HostClient) (pulumirpc.ResourceProviderServer, error) {
		server, err := pfbridge.NewProviderServer(ctx, host, mapping, metadata)
		return namingServer{server, autoNamedInputs(mapping)}, err
	}))
}

// saveSchemas works out both schemas once, since that takes seconds and the tests start hundreds of plugins.
func saveSchemas(ctx context.Context, dir string) {
	upstream := startUpstream(dir)
	schema := mappedSchema(ctx, upstream)
	check(os.WriteFile(filepath.Join(dir, terraformSchemaFile), schema, 0o600))

	quiet := diag.DefaultSink(io.Discard, io.Discard, diag.FormatOptions{Color: colors.Never})
	spec := must(tfgen.GenerateSchema(providerInfo(bridge(ctx, upstream, schema)), quiet))
	spec.Version = version
	check(os.WriteFile(filepath.Join(dir, pulumiSchemaFile), must(json.Marshal(spec)), 0o600))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
