package main

import (
	"context"
	"maps"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-mux/tf5to6server"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/pulumi/pulumi-terraform-bridge/v3/dynamic/internal/shim/protov5"
	protoshim "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/proto"
	shim "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/vendored/tfplugin5"
)

// startUpstream runs terraform-provider-aws for as long as this process lives.
func startUpstream(dir string) tfplugin5.ProviderClient {
	// The kernel sends Pdeathsig when the starting thread ends, so that thread has to stay.
	runtime.LockOSThread()
	command := exec.Command(filepath.Join(dir, "terraform-provider-aws"))
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	command.Env = []string{"TF_LOG_SDK=off", "TF_LOG_SDK_PROTO=off", "TF_LOG_PROVIDER=off"}
	client := plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig: plugin.HandshakeConfig{
			MagicCookieKey:   "TF_PLUGIN_MAGIC_COOKIE",
			MagicCookieValue: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
		},
		VersionedPlugins: map[int]plugin.PluginSet{5: {}},
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		Logger:           hclog.NewNullLogger(),
		Cmd:              command,
	})
	return tfplugin5.NewProviderClient(must(client.Client()).(*plugin.GRPCClient).Conn)
}

// mappedSchema is the provider's own schema, less the types that have no token.
func mappedSchema(ctx context.Context, upstream tfplugin5.ProviderClient) []byte {
	schema := must(upstream.GetSchema(ctx, &tfplugin5.GetProviderSchema_Request{}))
	maps.DeleteFunc(schema.ResourceSchemas, func(name string, _ *tfplugin5.Schema) bool { return resourceTokens[name] == "" })
	maps.DeleteFunc(schema.DataSourceSchemas, func(name string, _ *tfplugin5.Schema) bool { return functionTokens[name] == "" })
	schema.EphemeralResourceSchemas, schema.Functions = nil, nil
	return must(proto.Marshal(schema))
}

// bridge presents upstream to the bridge, with a schema that mappedSchema gave earlier.
func bridge(ctx context.Context, upstream tfplugin5.ProviderClient, schema []byte) shim.Provider {
	client := savedSchemaClient{upstream, &tfplugin5.GetProviderSchema_Response{}}
	check(proto.Unmarshal(schema, client.schema))
	server := must(tf5to6server.UpgradeServer(ctx, func() tfprotov5.ProviderServer { return protov5.New(client) }))
	return protoshim.New(ctx, server)
}

type savedSchemaClient struct {
	tfplugin5.ProviderClient
	schema *tfplugin5.GetProviderSchema_Response
}

func (c savedSchemaClient) GetSchema(
	context.Context, *tfplugin5.GetProviderSchema_Request, ...grpc.CallOption,
) (*tfplugin5.GetProviderSchema_Response, error) {
	return c.schema, nil
}
