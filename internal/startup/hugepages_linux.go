package startup

import (
	"runtime"
	"syscall"
)

// useHugePages puts the next allocations in huge pages, since a short command otherwise spends a sixth of its
// time on page faults. Go has no setting for that, but it reuses the memory of a slice that it has collected.
func useHugePages(bytes int) {
	_ = syscall.Madvise(make([]byte, bytes), syscall.MADV_HUGEPAGE) // only a hint
	runtime.GC()
}
