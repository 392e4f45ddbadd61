package startup

import (
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheCollectorIsOffOnlyWhileTheHeapIsPrepared(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(80))
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	prepareHeap()
	runtime.ReadMemStats(&after)
	assert.Equal(t, before.NumGC-before.NumForcedGC, after.NumGC-after.NumForcedGC)
	assert.Equal(t, 80, debug.SetGCPercent(80))
}

func TestASmallMemoryLimitLeavesNoRoomForTheBallast(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(200 << 20))
	ballast = nil
	prepareHeap()
	assert.Zero(t, cap(ballast))
}
