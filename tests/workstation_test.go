package tests

import (
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components/workstation/workstationtest"
)

const desk = `name: desks
runtime: yaml
resources:
  desk:
    type: secopslog:index:Workstation
    properties: {employeeName: Sam, department: research}
    options: {replacementTrigger: one}
  # This fails its check unless the address is real or unknown.
  other:
    type: secopslog:index:Workstation
    properties: {employeeName: "${desk.ipAddress}", department: sales}
outputs:
  id: ${desk.id}
`

func TestAWorkstationWhoseReplyIsLostIsMadeOnce(t *testing.T) {
	t.Parallel()
	api, p := workstationtest.NewServer(t), newProject(t)
	p.env = append(p.env, "SECOPSLOG_WORKSTATION_API_URL="+api.URL, "PULUMI_BACKEND_URL=file://"+t.TempDir(), "PULUMI_CONFIG_PASSPHRASE=test")
	p.write("Pulumi.yaml", desk)
	p.write("Pulumi.dev.yaml", "")
	up := func(args ...string) { p.run(append([]string{"up", "--yes"}, args...)...) }
	loseReply := func(args ...string) {
		api.Inject(func(w http.ResponseWriter, r *http.Request, api http.Handler) {
			api.ServeHTTP(httptest.NewRecorder(), r)
			w.WriteHeader(http.StatusNoContent)
		})
		cmd := exec.CommandContext(t.Context(), "blueprint", append([]string{"up", "--yes"}, args...)...)
		cmd.Dir, cmd.Env = p.dir, p.env
		output, err := cmd.CombinedOutput()
		require.Error(t, err)
		require.Contains(t, string(output), "does not create a second one")
	}
	ids := func() (ids []any) {
		for _, made := range api.Workstations() {
			ids = append(ids, made.ID)
		}
		return ids
	}
	destroy := func() {
		p.run("destroy", "--yes", "--stack", "dev")
		require.Empty(t, ids())
	}

	loseReply()
	api.TakeRequests()
	p.run("refresh", "--yes")
	assert.Empty(t, api.TakeRequests(), "a refresh orders nothing")
	up()
	assert.Equal(t, []any{"ws-1", "ws-2"}, ids())
	p.run("preview", "--expect-no-changes")
	up("--refresh")
	assert.Contains(t, p.run("output"), "ws-1")

	p.write("Pulumi.yaml", strings.Replace(desk, "one", "two", 1))
	loseReply("--allow-destroy", "desk")
	up("--allow-destroy", "desk")
	assert.Equal(t, []any{"ws-2", "ws-3"}, ids(), "a replacement with the same inputs is another machine")

	destroy()
	loseReply()
	assert.Equal(t, []any{"ws-4"}, ids())
	destroy()
}
