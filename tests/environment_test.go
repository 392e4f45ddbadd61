package tests

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/cli"
	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/policy"
)

func writeEnvironment(t *testing.T, stacks int, program string) (dir string) {
	dir = t.TempDir()
	for i := range stacks {
		folder := filepath.Join(dir, fmt.Sprint("app", i))
		require.NoError(t, os.Mkdir(folder, 0o700))
		require.NoError(t, os.WriteFile(folder+"/Pulumi.yaml", fmt.Appendf(nil, "name: app%d\nruntime: yaml\n%s\n", i, program), 0o600))
		require.NoError(t, os.WriteFile(folder+"/Pulumi.dev.yaml", []byte("config: {aws:region: eu-west-1}\n"), 0o600))
	}
	return dir
}

// It is not parallel, so that no other test's goroutines are counted.
func TestRunsLeaveNoGoroutinesBehind(t *testing.T) {
	const stacks = 5
	dir := writeEnvironment(t, stacks, "resources: {key: {type: 'secopslog:index:EncryptionKey'}}")
	up := func() {
		var output strings.Builder
		args := []string{"up", dir, "--recursive", "--stack", "dev", "--sandbox", "--yes"}
		require.Zero(t, cli.Run(components.Catalog(), policy.Default(), args, nil, &output, &output), output.String())
	}
	up() // Some libraries start a goroutine once.
	before := runtime.NumGoroutine()
	up()
	assert.Eventually(t, func() bool { return runtime.NumGoroutine() < before+stacks }, time.Minute, 10*time.Millisecond)
}

func TestOnePassphraseIsAskedForAllStacks(t *testing.T) {
	t.Parallel()
	dir := writeEnvironment(t, 2, "outputs: {token: {fn::secret: hunter2}}")
	// A dialogue alternates between prompts and answers. Any other prompt goes unanswered, and so fails the command.
	converse := func(args string, dialogue ...string) {
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
		defer cancel()
		command := exec.CommandContext(ctx, "blueprint", strings.Fields(args+" --recursive --stack dev")...)
		command.Dir, command.Env = dir, []string{"TERM=screen", "USER=test", "HOME=" + t.TempDir(), "PULUMI_BACKEND_URL=file://" + dir}
		terminal, err := pty.StartWithSize(command, &pty.Winsize{Rows: 40, Cols: 200})
		require.NoError(t, err)
		defer terminal.Close()
		screen, shown := bufio.NewReader(terminal), ""
		for ; len(dialogue) > 0; dialogue = dialogue[2:] {
			for !strings.HasSuffix(shown, dialogue[0]) {
				next, _, err := screen.ReadRune()
				require.NoError(t, err, shown)
				shown += string(next)
			}
			fmt.Fprint(terminal, dialogue[1]+"\r")
		}
		rest, _ := io.ReadAll(screen) // A terminal ends with an error, not with EOF.
		require.NoError(t, command.Wait(), shown+string(rest))
		assert.NotContains(t, shown+string(rest), "sesame")
	}
	converse("up --yes", "New passphrase", "sesame", "Enter it again", "sesame")
	converse("preview --expect-no-changes", "Passphrase of app0/dev", "wrong", "Try again", "sesame")
}
