package lsp

import (
	"context"
	"sync"
)

// latest hands the newest of a series of values from one goroutine to others. A value never changes once it is set.
type latest[T any] struct {
	mutex    sync.Mutex
	value    *T
	replaced chan struct{}
}

// get also returns a channel that closes when the value is no longer the newest.
func (l *latest[T]) get() (*T, <-chan struct{}) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.value, l.replaced
}

func (l *latest[T]) set(value *T) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.replaced != nil {
		close(l.replaced)
	}
	l.value, l.replaced = value, make(chan struct{})
}

// await returns the newest value once it is wanted, or nil if the context ends first.
func (l *latest[T]) await(ctx context.Context, wanted func(*T) bool) *T {
	for ctx.Err() == nil {
		value, replaced := l.get()
		if wanted(value) {
			return value
		}
		select {
		case <-replaced:
		case <-ctx.Done():
		}
	}
	return nil
}
