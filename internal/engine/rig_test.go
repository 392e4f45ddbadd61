package engine

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/pulumi/pulumi/pkg/v3/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/peer"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/internal/sandbox"
)

// fakeAWS is the sandbox provider on a real connection, with hooks for faults.
type fakeAWS struct {
	plugin.Provider
	server *grpc.Server
	// byConnection keeps the settings of a stack's providers apart, as their own processes would.
	byConnection sync.Map

	mutex    sync.Mutex
	calls    []string // those that change something, such as "delete files-bucket"
	onCreate func(name string)
	onDelete func()
	// refuse names a call that fails, such as "delete files-bucket".
	refuse string
	onDiff func(name string, diff *plugin.DiffResult)
	gone   map[string]bool // by id
	// onLookup answers a read by id alone. Without it nothing is found.
	onLookup func() (outputs property.Map)
	// onRead gives the outputs that a recorded resource has now.
	onRead func(recorded property.Map) property.Map
}

func (*fakeAWS) Attach(string) error { return nil }

func (f *fakeAWS) of(ctx context.Context) plugin.Provider {
	caller, _ := peer.FromContext(ctx)
	provider, _ := f.byConnection.LoadOrStore(caller.Addr.String(), sandbox.New(components.Catalog(), sandbox.Account{}))
	return provider.(plugin.Provider)
}

func (f *fakeAWS) Configure(ctx context.Context, request plugin.ConfigureRequest) (plugin.ConfigureResponse, error) {
	return f.of(ctx).Configure(ctx, request)
}

func (f *fakeAWS) Check(ctx context.Context, request plugin.CheckRequest) (plugin.CheckResponse, error) {
	return f.of(ctx).Check(ctx, request)
}

func (f *fakeAWS) note(verb, name string) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.refuse == verb+" "+name {
		return errors.New("BucketNotEmpty, or the like")
	}
	f.calls = append(f.calls, verb+" "+name)
	return nil
}

func (f *fakeAWS) takeCalls() []string {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	calls := f.calls
	f.calls = nil
	return calls
}

func (f *fakeAWS) Create(ctx context.Context, request plugin.CreateRequest) (plugin.CreateResponse, error) {
	if !request.Preview {
		if err := f.note("create", request.URN.Name()); err != nil {
			return plugin.CreateResponse{}, err
		}
		if f.onCreate != nil {
			f.onCreate(request.URN.Name())
		}
	}
	return f.of(ctx).Create(ctx, request)
}

func (f *fakeAWS) Update(ctx context.Context, request plugin.UpdateRequest) (plugin.UpdateResponse, error) {
	if !request.Preview {
		if err := f.note("update", request.URN.Name()); err != nil {
			return plugin.UpdateResponse{}, err
		}
	}
	return f.of(ctx).Update(ctx, request)
}

func (f *fakeAWS) Delete(ctx context.Context, request plugin.DeleteRequest) (plugin.DeleteResponse, error) {
	if err := f.note("delete", request.URN.Name()); err != nil {
		return plugin.DeleteResponse{}, err
	}
	if f.onDelete != nil {
		f.onDelete()
	}
	return f.of(ctx).Delete(ctx, request)
}

func (f *fakeAWS) Diff(ctx context.Context, request plugin.DiffRequest) (plugin.DiffResponse, error) {
	diff, err := f.of(ctx).Diff(ctx, request)
	if f.onDiff != nil {
		f.onDiff(request.URN.Name(), &diff)
	}
	return diff, err
}

func (f *fakeAWS) Read(ctx context.Context, request plugin.ReadRequest) (plugin.ReadResponse, error) {
	if f.gone[string(request.ID)] {
		return plugin.ReadResponse{}, nil
	}
	switch {
	case request.State.Len() == 0 && request.Inputs.Len() == 0:
		if f.onLookup != nil {
			request.State = f.onLookup()
		}
	case request.State.Len() == 0: // an adoption
		request.State = request.Inputs.Set("arn", property.New("arn:aws:s3:::"+string(request.ID)))
	case f.onRead != nil:
		request.State = f.onRead(request.State)
	}
	return f.of(ctx).Read(ctx, request)
}

// Invoke also knows a VPC that something else manages, whose subnets have no routes.
func (f *fakeAWS) Invoke(ctx context.Context, request plugin.InvokeRequest) (plugin.InvokeResponse, error) {
	answer, known := map[string]map[string]any{
		"getVpc":         {"cidrBlock": "10.9.0.0/16", "mainRouteTableId": "rtb-0123456789abcdef0", "enableDnsSupport": true, "enableDnsHostnames": true},
		"getSubnet":      {"vpcId": "vpc-0123456789abcdef0", "cidrBlock": "10.9.0.0/24", "availabilityZone": "eu-west-1a"},
		"getRouteTables": {},
		"getRouteTable":  {},
	}[request.Tok.Name().String()]
	if !known {
		return f.of(ctx).Invoke(ctx, request)
	}
	return plugin.InvokeResponse{Properties: resource.FromResourcePropertyMap(resource.NewPropertyMapFromMap(answer))}, nil
}

// rig is a blueprint with a file backend and a fake AWS.
type rig struct {
	*testing.T
	aws       *fakeAWS
	dir       string
	stateDir  string
	qualifier string
	sandbox   bool
}

func newRig(t *testing.T) *rig {
	t.Helper()
	r := &rig{T: t, dir: t.TempDir(), stateDir: t.TempDir()}
	t.Setenv("PULUMI_HOME", t.TempDir())
	t.Setenv("PULUMI_BACKEND_URL", "file://"+filepath.ToSlash(r.stateDir))
	t.Setenv("PULUMI_CONFIG_PASSPHRASE", "fixture")
	t.Setenv("PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION", "true")
	// Sharing a salt spares each test the key derivation.
	r.write("Pulumi.dev.yaml", readFile(t, "testdata/deployed/Pulumi.dev.yaml"))
	r.startAWS()
	return r
}

func (r *rig) startAWS() {
	listener, err := new(net.ListenConfig).Listen(r.Context(), "tcp", "127.0.0.1:0")
	require.NoError(r, err)
	r.aws = &fakeAWS{Provider: sandbox.New(components.Catalog(), sandbox.Account{}), server: grpc.NewServer(), gone: map[string]bool{}}
	pulumirpc.RegisterResourceProviderServer(r.aws.server, plugin.NewProviderServer(r.aws))
	go r.aws.server.Serve(listener) //nolint:errcheck // it ends with Stop
	r.Cleanup(r.aws.server.Stop)
	r.Setenv("PULUMI_DEBUG_PROVIDERS", fmt.Sprint("aws:", listener.Addr().(*net.TCPAddr).Port))
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func (r *rig) write(name, content string) {
	require.NoError(r, os.WriteFile(filepath.Join(r.dir, name), []byte(content), 0o600))
}

func (r *rig) checkpointPath() string {
	if r.sandbox {
		return sandboxPath(r.dir, "shop", "dev")
	}
	return filepath.Join(r.stateDir, ".pulumi", "stacks", "shop", "dev.json")
}

// buckets is a blueprint of SecureBuckets. A name may be followed by more of its entry, after a comma.
func buckets(entries ...string) string {
	source := "name: shop\nruntime: yaml\n"
	if len(entries) > 0 {
		source += "resources:\n"
	}
	for _, entry := range entries {
		name, more, _ := strings.Cut(entry, ",")
		source += fmt.Sprintf("  %s: {type: 'secopslog:index:SecureBucket', %s}\n", name, more)
	}
	return source
}

func (r *rig) open(source string) *Stack {
	stackFile := readFile(r.T, filepath.Join(r.dir, "Pulumi.dev.yaml"))
	program := Program{Catalog: components.Catalog(), Dir: r.dir, Project: []byte(source), Qualifier: r.qualifier, Stack: "dev", StackFile: []byte(stackFile)}
	stack, err := Open(r.Context(), program, OpenOptions{Sandbox: r.sandbox})
	require.NoError(r, err)
	return stack
}

func (r *rig) preview(stack *Stack, operation Operation, options Options) *Preview {
	r.Helper()
	preview, err := stack.Preview(r.Context(), operation, options)
	require.NoError(r, err, "%v", preview.Diagnostics)
	return preview
}

func (r *rig) run(source string, operation Operation, options Options) *Result {
	r.Helper()
	stack := r.open(source)
	result, err := stack.Apply(r.Context(), r.preview(stack, operation, options), nil)
	require.NoError(r, err, "%v", result.Diagnostics)
	return result
}

func (r *rig) requireSettled(source string) {
	r.Helper()
	preview := r.preview(r.open(source), Up, Options{})
	require.Empty(r, preview.Pending)
	require.Empty(r, differences(preview.Changes))
}

func differences(changes []Change) []string {
	var found []string
	for _, change := range changes {
		if change.Op != Same {
			found = append(found, string(change.Op)+" "+change.Name)
		}
	}
	return found
}
