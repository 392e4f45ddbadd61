package host

import (
	"context"
	"math"
	"net"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
)

// invokeParenter sends a component's invokes to the providers that its children get. Construct is not told
// of a provider that a YAML program gave to the component's parent. The engine finds it for an invoke that names
// that parent, but Pulumi's Go SDK names none. Naming the component itself would race with its registration.
type invokeParenter struct {
	pulumirpc.ResourceProviderServer
}

func (s invokeParenter) Construct(ctx context.Context, req *pulumirpc.ConstructRequest) (*pulumirpc.ConstructResponse, error) {
	if parent := resource.URN(req.GetParent()); !parent.IsValid() || parent.QualifiedType() == resource.RootStackType {
		return s.ResourceProviderServer.Construct(ctx, req)
	}
	monitor, err := grpc.NewClient(req.GetMonitorEndpoint(), grpc.WithTransportCredentials(insecure.NewCredentials()), rpcutil.GrpcChannelOptions())
	if err != nil {
		return nil, err
	}
	defer monitor.Close()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	proxy := grpc.NewServer(grpc.UnknownServiceHandler(forwardTo(monitor, resource.URN(req.GetParent()))), grpc.MaxRecvMsgSize(math.MaxInt32))
	go proxy.Serve(listener) //nolint:errcheck // It ends with Stop.
	defer proxy.Stop()

	req = proto.CloneOf(req)
	req.MonitorEndpoint = listener.Addr().String()
	return s.ResourceProviderServer.Construct(ctx, req)
}

// forwardTo passes each call on to the monitor, and gives invokes a parent.
func forwardTo(monitor *grpc.ClientConn, parent resource.URN) grpc.StreamHandler {
	return func(_ any, stream grpc.ServerStream) error {
		// An Empty keeps the fields that it does not know, and so can carry any message.
		var request, reply proto.Message = &emptypb.Empty{}, &emptypb.Empty{}
		invoke := &pulumirpc.ResourceInvokeRequest{}
		method, _ := grpc.MethodFromServerStream(stream)
		if method == pulumirpc.ResourceMonitor_Invoke_FullMethodName {
			request = invoke
		}
		if err := stream.RecvMsg(request); err != nil {
			return err
		}
		invoke.Parent = string(parent)
		if err := monitor.Invoke(stream.Context(), method, request, reply); err != nil {
			return err
		}
		return stream.SendMsg(reply)
	}
}
