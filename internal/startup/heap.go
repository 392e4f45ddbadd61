package startup

import (
	"runtime"
	"runtime/debug"
)

// ballast counts as live memory, so the collector waits for at least that much garbage, and most
// commands end before it first runs. It is never touched, so it takes no memory itself.
var ballast []byte

const ballastBytes = 48 << 20

func prepareHeap() {
	runtime.MemProfileRate = 0
	// The ballast would use up a small GOMEMLIMIT, and keep the collector running.
	if debug.SetMemoryLimit(-1) >= 8*ballastBytes {
		ballast = make([]byte, ballastBytes)
	}
}
