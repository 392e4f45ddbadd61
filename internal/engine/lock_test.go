package engine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/pulumi/pulumi/pkg/v3/backend/diy"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/cmdutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (r *rig) lockDir() string {
	return filepath.Join(r.stateDir, ".pulumi", "locks", "organization", "shop", "dev")
}

func (r *rig) locks() []os.DirEntry {
	entries, _ := os.ReadDir(r.lockDir())
	return entries
}

type deleteCounter struct {
	diy.Bucket
	deletes *atomic.Int32
}

func (c deleteCounter) Delete(ctx context.Context, key string) error {
	c.deletes.Add(1)
	return c.Bucket.Delete(ctx, key)
}

func TestTheLockHasNoGap(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	stack := r.open(buckets("files"))
	var deletes atomic.Int32
	bucket := stack.store.(*backendStore).bucket
	bucket.Bucket = deleteCounter{bucket.Bucket, &deletes}
	stock, err := diy.New(ctx, cmdutil.Diag(), "file://"+r.stateDir, nil)
	require.NoError(t, err)
	reference, err := stock.ParseStackReference("organization/shop/dev")
	require.NoError(t, err)

	require.NoError(t, stack.Lock(ctx))
	for _, operation := range []Operation{Up, Refresh, Destroy} { // the first creates the stack
		_, err := stack.Apply(ctx, r.preview(stack, operation, Options{}), nil)
		require.NoError(t, err)
		state, err := stack.store.load(ctx)
		require.NoError(t, err)
		require.NoError(t, stack.store.save(ctx, state))
		require.ErrorContains(t, stock.Lock(ctx, reference), "the stack is currently locked")
	}
	assert.Zero(t, deletes.Load())

	stack.Unlock(ctx)
	assert.Empty(t, r.locks())
	history, err := stock.GetHistory(ctx, reference, 0, 0)
	require.NoError(t, err)
	assert.Len(t, history, 3)
}

func TestTheLockDoesNotLeak(t *testing.T) {
	for name, fail := range map[string]func(*rig, *Stack) error{
		"the backend refuses a call before it locks": func(r *rig, stack *Stack) error {
			project := *stack.definition.project
			project.Name = "other"
			stack.store.(*backendStore).backend.SetCurrentProject(&project)
			_, err := stack.store.(*backendStore).ensureStack(r.Context())
			return err
		},
		"the state is damaged": func(r *rig, stack *Stack) error {
			preview := r.preview(stack, Up, Options{})
			r.writeState("{")
			_, err := stack.Apply(r.Context(), preview, nil)
			return err
		},
		"the run is interrupted": func(r *rig, stack *Stack) error {
			ctx, interrupt := context.WithCancel(r.Context())
			r.aws.onCreate = func(string) { interrupt() }
			_, err := stack.Apply(ctx, r.preview(stack, Up, Options{}), nil)
			return err
		},
	} {
		for _, locked := range []bool{true, false} {
			t.Run(fmt.Sprint(name, " ", locked), func(t *testing.T) {
				r := newRig(t)
				stack := r.open(buckets("files"))
				if locked {
					require.NoError(t, stack.Lock(t.Context()))
				}
				require.Error(t, fail(r, stack))
				stack.Unlock(t.Context())
				assert.Empty(t, r.locks())
			})
		}
	}
}

func TestADamagedLockCanBeReleased(t *testing.T) {
	r := newRig(t)
	require.NoError(t, os.MkdirAll(r.lockDir(), 0o700))
	for _, content := range []string{"", `{"pid": 1`, "null", "[]", `{"timestamp": "x"}`} {
		require.NoError(t, os.WriteFile(filepath.Join(r.lockDir(), "other.json"), []byte(content), 0o600))
		stack := r.open(buckets("files")) // it has no state yet

		err := stack.Lock(t.Context())

		require.ErrorAs(t, err, new(RefusedError), content)
		require.ErrorContains(t, err, "blueprint stack unlock")
		require.NoError(t, stack.ForceUnlock(t.Context()))
		require.NoError(t, stack.Lock(t.Context()))
		stack.Unlock(t.Context())
	}
}
