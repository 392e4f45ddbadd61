package engine

import (
	"compress/gzip"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// fakeCloud answers the calls that Pulumi's client makes for one stack. It shows
// that this package drives that client to the end, and nothing about the service.
type fakeCloud struct {
	mutex   sync.Mutex
	exists  bool
	busy    bool
	state   json.RawMessage
	started []string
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
	case !onStack:
		reply(200, `{}`)
	case !c.exists:
		reply(404, `{"code": 404, "message": "not found"}`)
	case rest == "":
		reply(200, `{"orgName": "acme", "projectName": "shop", "stackName": "dev"}`)
	case rest == "/export":
		reply(200, `{"version": 3, "deployment": `+string(c.state)+`}`)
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
		reply(200, `{"updateID": "1"}`)
	default:
		reply(200, `{"version": 1, "token": "lease"}`)
	}
}

func TestPulumiCloudClientIsDriven(t *testing.T) {
	r, source := newRig(t), buckets("files")
	cloud := &fakeCloud{state: json.RawMessage(`{}`)}
	server := httptest.NewServer(cloud)
	defer server.Close()
	t.Setenv("PULUMI_BACKEND_URL", server.URL)
	t.Setenv("PULUMI_ACCESS_TOKEN", "test")
	r.qualifier = "acme/"

	r.preview(r.open(source), Up, Options{})
	require.False(t, cloud.exists, "a preview made the stack")
	r.run(source, Up, Options{Gate: keepBucket})
	r.requireSettled(source)
	assert.Empty(t, differences(r.run(source, Refresh, Options{Gate: keepBucket}).Changes))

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
