//go:build unix

package yamledit

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSaveKeepsTheOwner(t *testing.T) {
	path := filepath.Join(t.TempDir(), "Pulumi.yaml")
	require.NoError(t, os.WriteFile(path, []byte("a"), 0o644))
	if os.Chown(path, 1234, 5678) != nil {
		t.Skip("only root can give a file away")
	}
	require.NoError(t, Save(path, []byte("b")))
	var saved syscall.Stat_t
	require.NoError(t, syscall.Stat(path, &saved))
	require.Equal(t, []uint32{1234, 5678}, []uint32{saved.Uid, saved.Gid})
}
