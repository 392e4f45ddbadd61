package engine

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"

	ps "github.com/mitchellh/go-ps"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/cmdutil"

	"github.com/secopslog/blueprint/internal/engine/lifeline"
)

// A plugin has its own process group and looks for its engine only every five
// minutes. If this process is killed, the plugin would go on changing AWS with
// nobody to record it. The watchdog is a second copy of this program that ends
// the plugins when the pipe from this process closes.

func init() {
	if os.Getenv(lifeline.Variable) != "" {
		killPlugins(lifeline.Orphans)
		os.Exit(0)
	}
}

func killPlugins(pids []int) {
	for _, pid := range pids {
		// The number may have passed to another program since.
		if process, _ := ps.FindProcess(pid); process != nil && isPlugin(process) {
			_ = cmdutil.KillChildren(pid) // nobody is left to tell
			if plugin, err := os.FindProcess(pid); err == nil {
				_ = plugin.Kill()
			}
		}
	}
}

// isPlugin allows for systems that keep only 15 characters of a name.
func isPlugin(process ps.Process) bool {
	return strings.HasPrefix(process.Executable(), "pulumi-resource")
}

type watchdog struct {
	mutex   sync.Mutex
	process *exec.Cmd
	pids    io.Writer
	stopped bool
}

// watchPlugins tells the watchdog of every plugin that is running, and starts it if need be.
func (w *watchdog) watchPlugins() error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.stopped {
		return nil
	}
	processes, err := ps.Processes()
	if err != nil {
		return err
	}
	for _, process := range processes {
		if process.PPid() != os.Getpid() || !isPlugin(process) {
			continue
		}
		if err := w.start(); err != nil {
			return err
		}
		if _, err := fmt.Fprintln(w.pids, process.Pid()); err != nil {
			return err
		}
	}
	return nil
}

func (w *watchdog) start() error {
	if w.process != nil {
		return nil
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	process := exec.Command(self) //nolint:noctx // it must outlive this process
	process.Env = []string{lifeline.Variable + "=1"}
	cmdutil.RegisterProcessGroup(process)
	if w.pids, err = process.StdinPipe(); err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	w.process = process
	return nil
}

// stop follows the plugins' orderly end.
func (w *watchdog) stop() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.process != nil && !w.stopped {
		_ = w.process.Process.Kill()
		_ = w.process.Wait() // it reports only that kill
	}
	w.stopped = true
}
