package rig

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Process is a running command. It leads a session, by which its descendants are known.
type Process struct {
	t              *testing.T
	command        *exec.Cmd
	started        time.Time
	stdout, stderr stream
	done           chan struct{}
}

// stream is output that can be read while it is written.
type stream struct {
	mutex sync.Mutex
	text  strings.Builder
}

func (s *stream) Write(data []byte) (int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.text.Write(data)
}

func (s *stream) String() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.text.String()
}

// Start runs a program, given by its path, in the project.
func (p *Project) Start(program string, args ...string) *Process {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	command := exec.CommandContext(ctx, program, args...)
	process := &Process{t: p.t, command: command, started: time.Now(), done: make(chan struct{})}
	command.Dir, command.Stdout, command.Stderr = p.Dir, &process.stdout, &process.stderr
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
	command.WaitDelay = time.Minute
	command.Env = p.environment()
	p.t.Cleanup(cancel)
	require.NoError(p.t, command.Start())
	go func() {
		_ = command.Wait()
		close(process.done)
	}()
	return process
}

func (p *Project) environment() (variables []string) {
	for name, value := range p.Env {
		variables = append(variables, name+"="+value)
	}
	return variables
}

// ID is the process id.
func (p *Process) ID() int { return p.command.Process.Pid }

// Signal signals the command's process group, as a terminal does.
func (p *Process) Signal(signal syscall.Signal) {
	assert.NoError(p.t, syscall.Kill(-p.ID(), signal))
}

// AwaitOutput returns once the command has printed the text.
func (p *Process) AwaitOutput(text string) {
	p.t.Helper()
	printed := func() bool { return strings.Contains(p.stdout.String()+p.stderr.String(), text) }
	require.Eventually(p.t, printed, 2*time.Minute, 20*time.Millisecond, "it never printed %q", text)
}

// Descendants gives the names, cut to 15 bytes, of the living processes that the command started, by id.
func (p *Process) Descendants() map[int]string {
	found := map[int]string{}
	leader := p.ID()
	paths, _ := filepath.Glob("/proc/[0-9]*")
	for _, path := range paths {
		id, _ := strconv.Atoi(filepath.Base(path))
		if session, _, _ := syscall.RawSyscall(syscall.SYS_GETSID, uintptr(id), 0, 0); int(session) != leader || id == leader {
			continue
		}
		stat, _ := os.ReadFile(path + "/stat")
		var name, state string
		if _, err := fmt.Sscan(string(stat), &id, &name, &state); err == nil && state != "Z" {
			found[id] = strings.Trim(name, "()")
		}
	}
	return found
}

// AwaitExit returns once the command itself has ended.
func (p *Process) AwaitExit() { <-p.done }

// Wait waits for the command. The test fails if it leaves a process behind or prints the Secret.
func (p *Process) Wait() Result {
	p.t.Helper()
	<-p.done
	result := Result{
		t:       p.t,
		command: filepath.Base(p.command.Path) + " " + strings.Join(p.command.Args[1:], " "),
		Status:  p.command.ProcessState.ExitCode(),
		Stdout:  p.stdout.String(),
		Stderr:  p.stderr.String(),
	}
	p.t.Logf("%s: status %d after %.1f s", result.command, result.Status, time.Since(p.started).Seconds())
	if os.Getenv("BLUEPRINT_E2E_SHOW") != "" {
		p.t.Log(result.Output())
	}
	if !slices.Contains(p.command.Args, "--show-secrets") {
		assertHidesSecret(p.t, "the output of "+result.command, result.Output())
	}
	p.assertNoDescendants(result.command)
	return result
}

func (p *Process) assertNoDescendants(command string) {
	p.t.Helper()
	deadline := time.Now().Add(30 * time.Second)
	for len(p.Descendants()) > 0 && time.Now().Before(deadline) {
		time.Sleep(100 * time.Millisecond)
	}
	for id, name := range p.Descendants() {
		p.t.Errorf("%s left %s running", command, name)
		_ = syscall.Kill(id, syscall.SIGKILL)
	}
}

// Result is what a command did. Its checks stop the test and show the command's output.
type Result struct {
	Status         int
	Stdout, Stderr string

	t       *testing.T
	command string
}

// Output is both streams.
func (r Result) Output() string { return r.Stdout + r.Stderr }

// OK requires success.
func (r Result) OK() Result {
	r.t.Helper()
	return r.Exits(0)
}

// Exits requires this status.
func (r Result) Exits(status int) Result {
	r.t.Helper()
	if r.Status != status {
		r.t.Fatalf("%s: status %d, want %d:\n%s", r.command, r.Status, status, r.Output())
	}
	return r
}

// Fails requires any status but success.
func (r Result) Fails() Result {
	r.t.Helper()
	if r.Status == 0 {
		r.t.Fatalf("%s succeeded:\n%s", r.command, r.Output())
	}
	return r
}

// Says requires each phrase in the output, however its lines were wrapped.
func (r Result) Says(phrases ...string) Result {
	r.t.Helper()
	said := strings.Join(strings.Fields(r.Output()), " ")
	for _, phrase := range phrases {
		if !strings.Contains(said, phrase) {
			r.t.Fatalf("%s did not say %q:\n%s", r.command, phrase, r.Output())
		}
	}
	return r
}

// JSON decodes standard output.
func (r Result) JSON(into any) {
	r.t.Helper()
	require.NoError(r.t, json.Unmarshal([]byte(r.Stdout), into), "%s:\n%s", r.command, r.Output())
}
