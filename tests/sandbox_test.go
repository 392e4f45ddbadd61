package tests

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"
)

// project is a folder in which a test runs blueprint, as isolated as a script.
type project struct {
	*testing.T
	dir string
	env []string
}

func newProject(t *testing.T) project {
	env := testscript.Env{WorkDir: t.TempDir()}
	require.NoError(t, isolate(&env))
	return project{t, env.WorkDir, env.Vars}
}

func (p project) write(name, text string) {
	require.NoError(p, os.WriteFile(filepath.Join(p.dir, name), []byte(text), 0o600))
}

// run requires the command to succeed, and returns what it printed.
func (p project) run(args ...string) string {
	p.Helper()
	cmd := exec.CommandContext(p.Context(), "blueprint", args...)
	cmd.Dir, cmd.Env = p.dir, p.env
	output, err := cmd.CombinedOutput()
	if err != nil {
		blueprint, _ := os.ReadFile(filepath.Join(p.dir, "Pulumi.yaml"))
		stack, _ := os.ReadFile(filepath.Join(p.dir, "Pulumi.dev.yaml"))
		p.Fatalf("blueprint %v: %v\n%s\nPulumi.yaml:\n%s\nPulumi.dev.yaml:\n%s", args, err, output, blueprint, stack)
	}
	return string(output)
}

func (p project) up(args ...string) string {
	p.Helper()
	return p.run(slices.Concat([]string{"up", "--sandbox", "--yes"}, args)...)
}

func (p project) state() []apitype.ResourceV3 {
	var export struct{ Deployment apitype.DeploymentV3 }
	require.NoError(p, json.Unmarshal([]byte(p.run("stack", "export", "--sandbox")), &export))
	return export.Deployment.Resources
}
