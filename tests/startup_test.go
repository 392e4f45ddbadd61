package tests

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	_ "github.com/secopslog/blueprint/cli/startup" // the scripts run the program as cmd/blueprint does
	"github.com/secopslog/blueprint/internal/startup"
)

func TestAWatchdogNeverReachesMain(t *testing.T) {
	watchdog := exec.CommandContext(t.Context(), "blueprint", "version")
	watchdog.Env, watchdog.Stdin = []string{startup.WatchdogVariable + "=1"}, strings.NewReader("")
	output, err := watchdog.CombinedOutput()
	require.NoError(t, err)
	assert.Empty(t, string(output))
}
