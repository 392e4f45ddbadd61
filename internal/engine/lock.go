package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	"github.com/pulumi/pulumi/pkg/v3/backend"
	"github.com/pulumi/pulumi/pkg/v3/backend/backenderr"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
)

// locker is a backend whose lock can be taken ahead of a run. Pulumi Cloud is not one.
type locker interface {
	Lock(ctx context.Context, stack backend.StackReference) error
	Unlock(ctx context.Context, stack backend.StackReference)
}

// checkLockFile reads a lock as Pulumi will, which crashes on "null".
func checkLockFile(content []byte) error {
	var holder *struct {
		Pid                int
		Username, Hostname string
		Timestamp          time.Time
	}
	if err := json.Unmarshal(content, &holder); err != nil || holder != nil {
		return err
	}
	return errors.New("it does not say who holds the lock")
}

// unreadableLockError is a lock all the same: its holder may be writing it.
type unreadableLockError struct{ error }

// lock takes Pulumi's own lock, and holds it without a gap until unlock. Each call of the backend
// that writes takes that same lock again, and the bucket ignores its release.
func (b *backendStore) lock(ctx context.Context) error {
	if b.bucket == nil {
		return nil
	}
	files := b.backend.(locker)
	ctx = context.WithoutCancel(ctx) // an interrupted attempt would leave its lock file behind
	err := files.Lock(ctx, b.reference)
	if len(lockHolders(err)) > 0 {
		// Two runs that ask at the same moment both back off.
		time.Sleep(rand.N(300 * time.Millisecond)) //nolint:gosec // jitter
		err = files.Lock(ctx, b.reference)
	}
	if err == nil {
		b.bucket.keepLock.Store(true)
		return nil
	}
	if len(lockHolders(err)) > 0 {
		return b.explainLock(err)
	}
	files.Unlock(ctx, b.reference) // a write can arrive although its reply does not
	return fmt.Errorf("cannot lock stack %s, so nothing was changed: %w", b.definition.Stack, err)
}

func (b *backendStore) unlock(ctx context.Context) {
	if b.bucket != nil && b.bucket.keepLock.Swap(false) {
		b.backend.(locker).Unlock(ctx, b.reference)
	}
}

// ForceUnlock releases the stack's lock, whoever holds it. A first run can die holding the lock of
// a stack that has no state, so a stack file is enough to show that the name is not mistyped.
func (s *Stack) ForceUnlock(ctx context.Context) error {
	if s.definition.StackFile == nil {
		if _, err := s.existingState(ctx); err != nil {
			return err
		}
	}
	return s.store.breakLock(ctx)
}

func (b *backendStore) breakLock(ctx context.Context) error {
	b.unlock(ctx)
	return b.backend.CancelCurrentUpdate(ctx, b.reference)
}

func (b *backendStore) explainLock(err error) error {
	holders := lockHolders(err)
	if len(holders) == 0 {
		return err
	}
	return RefusedError{fmt.Sprintf("stack %s is locked by another run:\n  %s\n"+
		"Wait for that run to finish. If it is no longer running, release the lock:\n  blueprint stack unlock %s",
		b.definition.Stack, strings.Join(holders, "\n  "), b.definition.Arguments())}
}

// lockHolders reads who holds the lock from a backend's error, if it is about that.
func lockHolders(err error) []string {
	if unreadable, ok := errors.AsType[unreadableLockError](err); ok {
		return []string{unreadable.Error()}
	}
	if conflict, ok := errors.AsType[backenderr.ConflictingUpdateError](err); ok {
		return []string{conflict.Err.Error()}
	}
	if response, ok := errors.AsType[*apitype.ErrorResponse](err); ok && response.Code == http.StatusConflict {
		return []string{response.Message}
	}
	if err == nil || !strings.Contains(err.Error(), "the stack is currently locked") {
		return nil
	}
	var holders []string
	for line := range strings.Lines(err.Error()) {
		if _, holder, found := strings.Cut(line, ": created by "); found {
			holders = append(holders, strings.TrimSpace(holder))
		}
	}
	return holders
}
