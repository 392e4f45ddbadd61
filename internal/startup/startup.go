// Package startup tames the initialisation of the packages that Pulumi brings in. It imports so little
// that Go initialises it before them.
//
//   - bubbletea asks the terminal for its colours, and waits five seconds on one that does not answer,
//     as under docker run -t. It asks nothing of a dumb terminal.
//   - They build large tables that stay alive, so collecting garbage meanwhile only costs time.
package startup

import (
	"os"
	"runtime/debug"
)

var (
	term, hadTerm = os.LookupEnv("TERM")
	gcPercent     = debug.SetGCPercent(-1)
)

func init() { _ = os.Setenv("TERM", "dumb") }

// Finish puts back what was changed. Call it once every other package is initialised.
func Finish() {
	debug.SetGCPercent(gcPercent)
	if hadTerm {
		_ = os.Setenv("TERM", term)
	} else {
		_ = os.Unsetenv("TERM")
	}
}
