// Package watchdog ends the plugins of a program that was killed.
//
// A plugin has its own process group and looks for its engine only every five minutes, so it would
// go on changing AWS with nobody to record it. The watchdog is a second copy of the program, which
// acts when the pipe from the first closes.
package watchdog

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"

	ps "github.com/mitchellh/go-ps"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/cmdutil"

	"github.com/secopslog/blueprint/internal/startup"
)

// Serve does a watchdog's work, and reports whether this process is one.
func Serve() bool {
	if os.Getenv(startup.WatchdogVariable) == "" {
		return false
	}
	for line := range strings.FieldsSeq(string(startup.WatchdogInput)) {
		pid, err := strconv.Atoi(line)
		if err != nil {
			continue
		}
		// The number may have passed to another program since.
		if process, _ := ps.FindProcess(pid); process != nil && isPlugin(process) {
			_ = cmdutil.KillChildren(pid) // nobody is left to tell
			if plugin, err := os.FindProcess(pid); err == nil {
				_ = plugin.Kill()
			}
		}
	}
	return true
}

// isPlugin allows for systems that keep only 15 characters of a name.
func isPlugin(process ps.Process) bool {
	return strings.HasPrefix(process.Executable(), "pulumi-resource")
}

// Watchdog is the parent's end. The zero value has started nothing yet.
type Watchdog struct {
	mutex   sync.Mutex
	process *exec.Cmd
	pids    io.Writer
	stopped bool
}

// WatchPlugins tells the watchdog of every plugin that is running, and starts it if need be.
func (w *Watchdog) WatchPlugins() error {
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

func (w *Watchdog) start() error {
	if w.process != nil {
		return nil
	}
	if !startup.Enabled() { // the copy would run the program's main
		return errors.New("this program's main does not import github.com/secopslog/blueprint/cli/startup")
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	process := exec.Command(self) //nolint:noctx // it must outlive this process
	process.Env = []string{startup.WatchdogVariable + "=1"}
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

// Stop follows the plugins' orderly end.
func (w *Watchdog) Stop() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.process != nil && !w.stopped {
		_ = w.process.Process.Kill()
		_ = w.process.Wait() // it reports only that kill
	}
	w.stopped = true
}
