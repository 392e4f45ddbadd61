//go:build unix

package yamledit

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner gives a replaced file back to its owner, who would lose it to root in a container.
func keepOwner(path string, was fs.FileInfo) {
	if owner, known := was.Sys().(*syscall.Stat_t); known {
		_ = os.Chown(path, int(owner.Uid), int(owner.Gid)) // only root may give a file away
	}
}
