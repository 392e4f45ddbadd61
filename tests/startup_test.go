package tests

import (
	"os"
	"os/exec"
	"runtime/metrics"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	_ "github.com/secopslog/blueprint/cli/startup" // the scripts run the program as cmd/blueprint does
	"github.com/secopslog/blueprint/internal/startup"
)

func TestStartupTurnsTheCollectorBackOn(t *testing.T) {
	if os.Getenv("GOGC") == "off" {
		t.Skip("it was never on")
	}
	percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	metrics.Read(percent)
	assert.Less(t, percent[0].Value.Uint64(), uint64(1)<<31)
}

func TestAWatchdogNeverReachesMain(t *testing.T) {
	watchdog := exec.CommandContext(t.Context(), "blueprint", "version")
	watchdog.Env, watchdog.Stdin = []string{startup.WatchdogVariable + "=1"}, strings.NewReader("")
	output, err := watchdog.CombinedOutput()
	require.NoError(t, err)
	assert.Empty(t, string(output))
}
