// Package startup holds the changes to the process that a program opts into by importing cli/startup.
// It imports so little that Go can initialise that package before the ones that Pulumi brings in.
package startup

import (
	"io"
	"os"
)

// WatchdogVariable is set in the environment of a copy of the program that is to be a watchdog.
const WatchdogVariable = "BLUEPRINT_PLUGIN_WATCHDOG"

var (
	restore func()
	// WatchdogInput is what a watchdog's parent sent before its pipe closed.
	WatchdogInput []byte
)

// Begin runs before Pulumi's packages are initialised.
func Begin() {
	// Waiting this early, a watchdog that is never needed costs almost nothing.
	if os.Getenv(WatchdogVariable) != "" {
		WatchdogInput, _ = io.ReadAll(os.Stdin) // what did arrive still counts
	}

	prepareHeap()
	// bubbletea asks the terminal for its colours, and waits five seconds on one that does not
	// answer, as under docker run -t. It asks nothing of a dumb terminal.
	term, hadTerm := os.LookupEnv("TERM")
	_ = os.Setenv("TERM", "dumb")
	restore = func() {
		if hadTerm {
			_ = os.Setenv("TERM", term)
		} else {
			_ = os.Unsetenv("TERM")
		}
	}
}

// Enabled reports whether the program has opted in.
func Enabled() bool { return restore != nil }

// Finish puts TERM back, once Pulumi's packages are initialised.
func Finish() { restore() }
