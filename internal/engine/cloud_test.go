package engine

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
)

// fakeCloud answers the calls that Pulumi's client makes for one stack. It shows
// that this package drives that client to the end, and nothing about the service.
type fakeCloud struct {
	mutex   sync.Mutex
	exists  bool
	busy    bool
	state   json.RawMessage
	started []string
	// beginUpdate offers the endpoint that starts an update and returns the state in one call.
	beginUpdate bool
	policies    string
	full        bool
}

func (c *fakeCloud) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	reply := func(status int, body string) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
	rest, onStack := strings.CutPrefix(r.URL.Path, "/api/stacks/acme/shop/dev")
	switch {
	case r.URL.Path == "/api/user":
		reply(200, `{"githubLogin": "ada"}`)
	case r.URL.Path == "/api/stacks/acme/shop":
		c.exists = true
		reply(200, `{}`)
	case r.URL.Path == "/api/capabilities" && c.beginUpdate:
		reply(200, `{"capabilities": [{"capability": "begin-update", "version": 1}]}`)
	case !onStack:
		reply(200, `{}`)
	case !c.exists:
		reply(404, `{"code": 404, "message": "not found"}`)
	case rest == "":
		reply(200, `{"orgName": "acme", "projectName": "shop", "stackName": "dev"}`)
	case rest == "/export":
		reply(200, `{"version": 3, "deployment": `+string(c.state)+`}`)
	case rest == "/begin-update":
		var state any
		_ = json.Unmarshal(c.state, &state)
		respelled, _ := json.MarshalIndent(state, "", " ")
		c.started = append(c.started, rest[1:])
		reply(200, `{"updateID": "1", "version": 1, "token": "lease", "deployment": {"version": 3, "deployment": `+string(respelled)+`}}`)
	case strings.HasSuffix(rest, "/checkpoint") && c.full:
		reply(403, `{"code": 403, "message": "over quota"}`)
	case strings.HasSuffix(rest, "/checkpoint"):
		var saved struct{ Deployment json.RawMessage }
		if body, err := gzip.NewReader(r.Body); err != nil || json.NewDecoder(body).Decode(&saved) != nil {
			reply(400, `{}`)
			return
		}
		c.state = saved.Deployment
	case strings.Count(rest, "/") == 1 && c.busy:
		reply(409, `{"code": 409, "message": "Another update is currently in progress."}`)
	case strings.Count(rest, "/") == 1:
		c.started = append(c.started, rest[1:])
		reply(200, `{"updateID": "1", "requiredPolicies": [`+c.policies+`]}`)
	default:
		reply(200, `{"version": 1, "token": "lease"}`)
	}
}

func (r *rig) startCloud(cloud *fakeCloud) *fakeCloud {
	if underRaceDetector() {
		r.Skip("Pulumi's journal for Cloud edits dependency lists that its engine is still reading")
	}
	cloud.state = json.RawMessage(`{}`)
	server := httptest.NewServer(cloud)
	r.Cleanup(server.Close)
	r.Setenv("PULUMI_BACKEND_URL", server.URL)
	r.Setenv("PULUMI_ACCESS_TOKEN", "test")
	r.qualifier = "acme/"
	return cloud
}

func TestPulumiCloudClientIsDriven(t *testing.T) {
	r, source := newRig(t), buckets("files")
	cloud := r.startCloud(&fakeCloud{})

	r.preview(r.open(source), Up, Options{})
	require.False(t, cloud.exists, "a preview made the stack")
	r.run(source, Up, guarded())
	r.requireSettled(source)
	assert.Empty(t, differences(r.run(source, Refresh, guarded()).Changes))

	stack := r.open(source)
	preview := r.preview(stack, Destroy, Options{})
	assert.Contains(t, differences(preview.Changes), "delete files-bucket")
	cloud.busy = true
	_, err := stack.Apply(t.Context(), preview, nil)
	require.ErrorContains(t, err, "locked by another run")
	cloud.busy = false
	_, err = stack.Apply(t.Context(), preview, nil)
	require.NoError(t, err)

	assert.Contains(t, r.aws.takeCalls(), "delete files-bucket")
	assert.NotContains(t, string(cloud.state), "files-bucket")
	assert.Subset(t, cloud.started, []string{"update", "preview", "refresh", "destroy"})
}

func TestCloudDoesNotPreviewAStateThatWasEditedForTheRun(t *testing.T) {
	r, source := newRig(t), buckets("files")
	cloud := r.startCloud(&fakeCloud{})
	r.run(source, Up, Options{})
	cloud.state = bytes.Replace(cloud.state, []byte("{"), []byte(`{"pending_operations": [{"type": "creating", "resource":
		{"urn": "urn:pulumi:dev::shop::aws:s3/bucketV2:BucketV2::lost", "type": "aws:s3/bucketV2:BucketV2", "custom": true}}],`), 1)

	cloud.started = nil
	require.Len(t, r.preview(r.open(source), Up, Options{ClearPending: true}).Settled, 1)
	assert.Empty(t, cloud.started)
	r.preview(r.open(source), Up, Options{})
	assert.Equal(t, []string{"preview"}, cloud.started)
}

func TestCloudStatesAreComparedByMeaning(t *testing.T) {
	r := newRig(t)
	cloud := r.startCloud(&fakeCloud{beginUpdate: true})
	r.run(buckets("files"), Up, Options{})
	r.run(buckets("files", "logs"), Up, Options{})
	require.Contains(t, cloud.started, "begin-update")

	stack := r.open(buckets("files", "logs"))
	preview := r.preview(stack, Destroy, Options{})
	cloud.state = bytes.Replace(cloud.state, []byte(`"custom":true`), []byte(`"custom":true,"retainOnDelete":true`), 1)
	_, err := stack.Apply(t.Context(), preview, nil)
	require.ErrorContains(t, err, "changed after the preview")
}

func TestACheckpointThatCloudRefusesIsNotCalledSaved(t *testing.T) {
	r := newRig(t)
	cloud := r.startCloud(&fakeCloud{})
	stack := r.open(buckets("files"))
	r.aws.onCreate = func(string) {
		cloud.mutex.Lock()
		defer cloud.mutex.Unlock()
		cloud.full = true
	}

	_, err := stack.Apply(t.Context(), r.preview(stack, Up, Options{}), nil)

	require.ErrorAs(t, err, new(UnsavedError))
	require.ErrorContains(t, err, "over quota")
	require.ErrorContains(t, err, "--adopt files-bucket=")
}

// fakeNode is a Node.js language host, and the policy pack that it runs.
type fakeNode struct {
	pulumirpc.UnimplementedLanguageRuntimeServer
	port   int
	loaded atomic.Bool
}

func (n *fakeNode) Handshake(context.Context, *pulumirpc.LanguageHandshakeRequest) (*pulumirpc.LanguageHandshakeResponse, error) {
	n.loaded.Store(true)
	return &pulumirpc.LanguageHandshakeResponse{}, nil
}

func (*fakeNode) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{}, nil
}

func (n *fakeNode) RunPlugin(_ *pulumirpc.RunPluginRequest, stream pulumirpc.LanguageRuntime_RunPluginServer) error {
	err := stream.Send(&pulumirpc.RunPluginResponse{Output: &pulumirpc.RunPluginResponse_Stdout{Stdout: fmt.Appendln(nil, n.port)}})
	<-stream.Context().Done()
	return err
}

type fakePack struct {
	pulumirpc.UnimplementedAnalyzerServer
}

func (fakePack) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{}, nil
}

func (fakePack) GetAnalyzerInfo(context.Context, *emptypb.Empty) (*pulumirpc.AnalyzerInfo, error) {
	return &pulumirpc.AnalyzerInfo{Name: "rules"}, nil
}

func (fakePack) Analyze(context.Context, *pulumirpc.AnalyzeRequest) (*pulumirpc.AnalyzeResponse, error) {
	return &pulumirpc.AnalyzeResponse{Diagnostics: []*pulumirpc.AnalyzeDiagnostic{{PolicyName: "be-kind", Message: "please"}}}, nil
}

func TestOnlyAnOrganizationsPolicyPackRunsInAnotherRuntime(t *testing.T) {
	r := newRig(t)
	r.startCloud(&fakeCloud{exists: true, policies: `{"name": "rules", "version": 1, "versionTag": "1"}`})
	pack := filepath.Join(os.Getenv("PULUMI_HOME"), "policies", "acme", "pulumi-analyzer-rules-v1")
	require.NoError(t, os.MkdirAll(pack, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(pack, "PulumiPolicy.yaml"), []byte("runtime: nodejs\n"), 0o600))
	node, stop := &fakeNode{}, make(chan bool)
	defer close(stop)
	server, err := rpcutil.ServeWithOptions(rpcutil.ServeOptions{Cancel: stop, Init: func(server *grpc.Server) error {
		pulumirpc.RegisterLanguageRuntimeServer(server, node)
		pulumirpc.RegisterAnalyzerServer(server, fakePack{})
		return nil
	}})
	require.NoError(t, err)
	node.port = server.Port
	t.Setenv("PULUMI_DEBUG_LANGUAGES", fmt.Sprint("nodejs:", server.Port))

	_, err = r.open("name: shop\nruntime: nodejs\n").Preview(t.Context(), Up, Options{})
	require.ErrorContains(t, err, "a blueprint needs runtime: yaml")
	require.False(t, node.loaded.Load())

	result := r.run(buckets("files"), Up, Options{})
	require.NotEmpty(t, result.Violations)
	assert.Equal(t, "be-kind", result.Violations[0].Policy)
}
