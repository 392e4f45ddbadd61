package engine

import (
	"context"
	"path"
	"runtime/debug"
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

// inProcess is a gRPC connection that calls a server's methods directly.
type inProcess struct {
	service *grpc.ServiceDesc
	server  any
}

func (c inProcess) Invoke(ctx context.Context, method string, request, reply any, _ ...grpc.CallOption) (err error) {
	name := path.Base(method)
	index := slices.IndexFunc(c.service.Methods, func(m grpc.MethodDesc) bool { return m.MethodName == name })
	if index < 0 {
		return status.Error(codes.Unimplemented, method)
	}
	// A plugin's crash fails its step. It must not take the engine and the unsaved state along.
	defer func() {
		if crash := recover(); crash != nil {
			err = status.Errorf(codes.Internal, "panic in %s: %v\n%s", method, crash, debug.Stack())
		}
	}()
	// The interceptor hands the server the caller's own request, in place of a decoded copy.
	response, err := c.service.Methods[index].Handler(c.server, ctx, func(any) error { return nil },
		func(ctx context.Context, _ any, _ *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
			return handler(ctx, request)
		})
	if err != nil {
		return status.Convert(err).Err()
	}
	proto.Merge(reply.(proto.Message), response.(proto.Message))
	return nil
}

func (inProcess) NewStream(_ context.Context, _ *grpc.StreamDesc, method string, _ ...grpc.CallOption) (grpc.ClientStream, error) {
	return nil, status.Error(codes.Unimplemented, method)
}
