package engine

import (
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/encoding"
	protocodec "google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
)

// OmitStackTraces replaces gRPC's codec for the whole process, which is safe only during initialisation.
//
// Pulumi's SDK sends a Go stack trace with each resource, and the engine stores
// it. Here that is this program's own source paths: useless to a blueprint's
// author, and two thirds of every checkpoint. The SDK has no option for it and
// dials its own connections, so the codec is the one place to leave it out.
func OmitStackTraces() {
	encoding.RegisterCodecV2(withoutStackTraces{encoding.GetCodecV2(protocodec.Name)})
}

type withoutStackTraces struct{ encoding.CodecV2 }

func (c withoutStackTraces) Marshal(message any) (mem.BufferSlice, error) {
	switch request := message.(type) {
	case *pulumirpc.RegisterResourceRequest:
		request.SourcePosition, request.StackTrace = nil, nil
	case *pulumirpc.ReadResourceRequest:
		request.SourcePosition, request.StackTrace = nil, nil
	}
	return c.CodecV2.Marshal(message)
}
