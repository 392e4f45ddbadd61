package startup

import (
	"math"
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASmallMemoryLimitLeavesNoRoomForTheBallast(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
	for limit, want := range map[int64]int{200 << 20: 0, 2 << 30: ballastBytes, math.MaxInt64: ballastBytes} {
		debug.SetMemoryLimit(limit)
		ballast = nil
		prepareHeap()
		assert.Equal(t, want, cap(ballast), limit)
	}
}
