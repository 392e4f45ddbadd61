package cli

import (
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/policy"
)

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestLostOutputFailsEveryCommandButStopsNone(t *testing.T) {
	t.Chdir(t.TempDir())
	lose := func(command string) {
		var stderr strings.Builder
		status := Run(components.Catalog(), policy.Default(), strings.Fields(command), strings.NewReader(""), fullDisk{}, &stderr)
		assert.Equal(t, 2, status, command)
		assert.Equal(t, 1, strings.Count(stderr.String(), "error:"), "%s: %s", command, &stderr)
		assert.Contains(t, stderr.String(), "cannot write to standard output: no space left", command)
	}
	lose("new shop")
	t.Chdir("shop")
	for _, command := range []string{
		"--help", "version", "completion bash", "explain", "validate", "plan", "config list --stack dev",
		"preview --sandbox --stack dev", "up --sandbox --yes --stack dev", "output --sandbox --stack dev",
		"stack ls --sandbox", "stack export --sandbox --stack dev", "refresh --sandbox --yes --stack dev",
	} {
		lose(command)
	}

	status, output := run("preview", "--sandbox", "--stack", "dev", "--expect-no-changes")
	require.Zero(t, status, output)
}
