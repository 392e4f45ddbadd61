package engine

import (
	"context"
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

func (b *backendStore) lock(ctx context.Context) error {
	files, ok := b.backend.(locker)
	if !ok {
		return nil
	}
	ctx = context.WithoutCancel(ctx) // an interrupted attempt would leave its lock file behind
	err := files.Lock(ctx, b.reference)
	if len(lockHolders(err)) > 0 {
		// Two runs that ask at the same moment both back off.
		time.Sleep(rand.N(300 * time.Millisecond)) //nolint:gosec // jitter
		err = files.Lock(ctx, b.reference)
	}
	b.locked = err == nil
	return b.explainLock(err)
}

func (b *backendStore) unlock(ctx context.Context) {
	if b.locked {
		b.backend.(locker).Unlock(ctx, b.reference)
		b.locked = false
	}
}

// handOverLock follows a backend call that takes the lock, ours if we hold it,
// and releases it when done.
func (b *backendStore) handOverLock(err error) error {
	if len(lockHolders(err)) == 0 {
		b.locked = false
	}
	return b.explainLock(err)
}

func (b *backendStore) breakLock(ctx context.Context) error {
	return b.backend.CancelCurrentUpdate(ctx, b.reference)
}

func (b *backendStore) explainLock(err error) error {
	holders := lockHolders(err)
	if len(holders) == 0 {
		return err
	}
	return RefusedError{fmt.Sprintf("stack %s is locked by another run:\n  %s\n"+
		"Wait for it to end. If it has died, release the lock:\n  blueprint stack unlock %s",
		b.definition.Stack, strings.Join(holders, "\n  "), b.definition.Arguments())}
}

// lockHolders reads who holds the lock from a backend's error, if it is about that.
func lockHolders(err error) []string {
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
