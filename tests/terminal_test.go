package tests

import (
	"io"
	"os"
	"os/exec"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// onTerminal validates a faulty blueprint on a terminal that answers nothing, and returns what it shows.
func onTerminal(t *testing.T, env ...string) string {
	command := exec.CommandContext(t.Context(), "blueprint", "validate")
	command.Dir, command.Env = t.TempDir(), append([]string{"TERM=xterm-256color"}, env...)
	require.NoError(t, os.WriteFile(command.Dir+"/Pulumi.yaml", []byte("name: a\nruntime: yaml\nresourcs: {}\n"), 0o600))
	terminal, err := pty.Start(command)
	require.NoError(t, err)
	defer terminal.Close()
	shown, _ := io.ReadAll(terminal) // A terminal ends with an error, not with EOF.
	require.Error(t, command.Wait())
	require.Contains(t, string(shown), "resources")
	return string(shown)
}

func TestATerminalGetsColourAndNoQuestions(t *testing.T) {
	assert.Contains(t, onTerminal(t), "\x1b[1;31m")
	assert.NotContains(t, onTerminal(t, "NO_COLOR=1"), "\x1b")
}
