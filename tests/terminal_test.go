package tests

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// show runs a command on a terminal of 80 columns that answers nothing, and returns what it shows.
func show(t *testing.T, dir, line string, env ...string) string {
	command := exec.CommandContext(t.Context(), "blueprint", strings.Fields(line)...)
	command.Dir, command.Env = dir, append([]string{"TERM=xterm-256color", "HOME=" + t.TempDir()}, env...)
	terminal, err := pty.StartWithSize(command, &pty.Winsize{Rows: 24, Cols: 80})
	require.NoError(t, err)
	defer terminal.Close()
	shown, _ := io.ReadAll(terminal) // A terminal ends with an error, not with EOF.
	_ = command.Wait()               // The callers check what it shows.
	return string(shown)
}

// onTerminal validates a faulty blueprint.
func onTerminal(t *testing.T, env ...string) string {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(dir+"/Pulumi.yaml", []byte("name: a\nruntime: yaml\nresourcs: {}\n"), 0o600))
	shown := show(t, dir, "validate", env...)
	require.Contains(t, shown, "resources")
	return shown
}

func TestCommandsFitATerminal(t *testing.T) {
	for line, says := range map[string]string{
		"plan": "Plan: ", "access": "can reach", "preview --sandbox": "Preview: ", "config set a-key-that-the-blueprint-does-not-declare-anywhere x": "warning: ",
	} {
		dir := t.TempDir()
		require.NoError(t, os.CopyFS(dir, os.DirFS("../blueprints/shop")))
		assertFits(t, dir, line, says)
	}
}

func TestStateCommandsFitATerminal(t *testing.T) {
	dir := t.TempDir()
	deploy := func(resources string) {
		require.NoError(t, os.WriteFile(dir+"/Pulumi.yaml", []byte("name: a\nruntime: yaml\nresources: "+resources), 0o600))
		assertFits(t, dir, "up --sandbox --yes", "Done: ")
	}
	require.NoError(t, os.WriteFile(dir+"/Pulumi.dev.yaml", []byte("config: {aws:region: eu-west-1}"), 0o600))
	deploy("{}")
	deploy("{jobs: {type: secopslog:index:Queue}}")
	assertFits(t, dir, "refresh --sandbox --yes", "Done: ")
	assertFits(t, dir, "stack restore 1 --sandbox --yes", "unmanaged")
	assertFits(t, dir, "stack history --sandbox", "restoring")
}

func assertFits(t *testing.T, dir, line, says string) {
	shown := ansi.Strip(show(t, dir, line, "TERM=dumb"))
	assert.Contains(t, shown, says)
	for row := range strings.SplitSeq(shown, "\r\n") {
		if ansi.StringWidth(row) > 80 {
			assert.Len(t, strings.Fields(strings.TrimLeft(row, " │")), 1, "only one long word may stick out")
		}
	}
}

func TestATerminalGetsColourAndNoQuestions(t *testing.T) {
	assert.Contains(t, onTerminal(t), "\x1b[1;31m")
	assert.NotContains(t, onTerminal(t, "NO_COLOR=1"), "\x1b")
}
