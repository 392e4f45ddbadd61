// Package lifeline is where the engine's watchdog waits for its parent to die. It imports so little that Go
// initialises it before Pulumi's packages, so a watchdog that is never needed costs almost nothing.
package lifeline

import (
	"bufio"
	"os"
	"strconv"
)

// Variable is set in the environment of a watchdog.
const Variable = "BLUEPRINT_PLUGIN_WATCHDOG"

// Orphans are the process ids that a watchdog's parent sent before its pipe closed.
var Orphans []int

func init() {
	if os.Getenv(Variable) == "" {
		return
	}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		if pid, err := strconv.Atoi(lines.Text()); err == nil {
			Orphans = append(Orphans, pid)
		}
	}
}
