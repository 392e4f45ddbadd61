package rig

import (
	"context"
	"fmt"
	"os/exec"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/types/known/emptypb"
)

// Serve runs a gRPC server on loopback until the test ends, and returns its port.
func (p *Project) Serve(register func(*grpc.Server)) int {
	stop := make(chan bool)
	p.t.Cleanup(func() { close(stop) })
	return Must(rpcutil.ServeWithOptions(rpcutil.ServeOptions{Cancel: stop, Init: func(server *grpc.Server) error {
		register(server)
		return nil
	}}))(p.t).Port
}

// DialProvider connects to a provider on a loopback port.
func (p *Project) DialProvider(port int) pulumirpc.ResourceProviderClient {
	options := []grpc.DialOption{grpc.WithTransportCredentials(insecure.NewCredentials()), rpcutil.GrpcChannelOptions()}
	connection := Must(grpc.NewClient(loopback(port), options...))(p.t)
	p.t.Cleanup(func() { _ = connection.Close() })
	return pulumirpc.NewResourceProviderClient(connection)
}

// StartAWSPlugin runs the AWS plugin until the test ends, with no engine to drive it, and returns its port.
func (p *Project) StartAWSPlugin() (port int) {
	engine := p.Serve(func(server *grpc.Server) { pulumirpc.RegisterEngineServer(server, deafEngine{}) })
	plugin := exec.CommandContext(p.t.Context(), awsPlugin(), loopback(engine))
	plugin.Env = p.environment()
	stdout := Must(plugin.StdoutPipe())(p.t)
	require.NoError(p.t, plugin.Start())
	p.t.Cleanup(func() { _ = plugin.Wait() })
	Must(fmt.Fscanln(stdout, &port))(p.t)
	return port
}

func loopback(port int) string { return fmt.Sprintf("127.0.0.1:%d", port) }

type deafEngine struct {
	pulumirpc.UnimplementedEngineServer
}

func (deafEngine) Log(context.Context, *pulumirpc.LogRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, nil
}
