package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pulumi/pulumi/pkg/v3/backend/diy"
	"gocloud.dev/blob"
	"gocloud.dev/gcerrors"
)

// stateBucket stands between a file or bucket backend and its storage. Left alone, the backend
// puts a half-written file in place of the state, retries a full disk for minutes, releases the
// lock after each of its calls, and takes a state file of "{}" for an empty stack.
type stateBucket struct {
	diy.Bucket
	files *blob.Bucket // nil unless the storage is a folder
	root  string       // that folder, or else the URL without credentials

	keepLock atomic.Bool

	mutex   sync.Mutex
	failure error  // of a state write; nothing more is written until the backend's call ends
	giveUp  func() // ends the backend's own retries
}

// interposeBucket sets a private field, since Pulumi has no option for it. The types are checked,
// so a Pulumi upgrade that changes them fails every test that opens a backend.
func interposeBucket(backend diy.Backend) (*stateBucket, error) {
	storage, address := privateField[diy.Bucket](backend, "bucket"), privateField[string](backend, "url")
	if storage == nil || address == nil || privateField[*blob.Bucket](*storage, "bucket") == nil {
		return nil, errors.New("this program was built with a version of Pulumi that it does not support")
	}
	location, err := url.Parse(*address)
	if err != nil {
		return nil, err
	}
	location.User, location.RawQuery = nil, ""
	b := &stateBucket{Bucket: *storage, root: location.String()}
	if location.Scheme == "file" {
		b.files, b.root = *privateField[*blob.Bucket](*storage, "bucket"), location.Path
	}
	*storage = b
	return b, nil
}

func privateField[T any](owner any, name string) *T {
	field := reflect.ValueOf(owner).Elem().FieldByName(name)
	if !field.IsValid() || field.Type() != reflect.TypeFor[T]() {
		return nil
	}
	return (*T)(field.Addr().UnsafePointer())
}

func (b *stateBucket) pathOf(key string) string {
	return strings.TrimSuffix(b.root, "/") + "/" + filepath.ToSlash(key)
}

func isLockKey(key string) bool { return strings.HasPrefix(filepath.ToSlash(key), ".pulumi/locks/") }

func isStateKey(key string) bool {
	return strings.HasPrefix(filepath.ToSlash(key), ".pulumi/stacks/") && path.Ext(uncompressedName(key)) == ".json"
}

func uncompressedName(key string) string {
	return strings.TrimSuffix(strings.TrimSuffix(key, ".gz"), ".zst")
}

// watchWrites returns the context for one call of the backend, which cannot be interrupted, and a
// function that ends the call and says why the state could not be written. A nil bucket sees no failure.
func (b *stateBucket) watchWrites(ctx context.Context) (_ context.Context, end func() error) {
	ctx = context.WithoutCancel(ctx)
	if b == nil {
		return ctx, func() error { return nil }
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	ctx, b.giveUp = context.WithCancel(ctx)
	return ctx, func() error {
		b.mutex.Lock()
		defer b.mutex.Unlock()
		b.giveUp()
		failure := b.failure
		b.failure = nil
		return failure
	}
}

func (b *stateBucket) failed() error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.failure
}

func (b *stateBucket) WriteAll(ctx context.Context, key string, content []byte, options *blob.WriterOptions) error {
	if err := b.failed(); err != nil {
		return err
	}
	err := b.write(ctx, key, content, options)
	if err == nil || !isStateKey(key) {
		return err
	}
	// A service may be back in a moment. A disk stays full.
	for delay := time.Second; err != nil && b.files == nil && delay <= 4*time.Second; delay *= 2 {
		time.Sleep(delay)
		err = b.write(ctx, key, content, options)
	}
	if err != nil {
		b.mutex.Lock()
		defer b.mutex.Unlock()
		b.failure = err
		b.giveUp()
	}
	return err
}

func (b *stateBucket) write(ctx context.Context, key string, content []byte, options *blob.WriterOptions) error {
	if b.files == nil {
		return b.Bucket.WriteAll(ctx, key, content, options)
	}
	// Closing a writer moves its file into place even after a failed write, unless it is cancelled first.
	ctx, discard := context.WithCancel(ctx)
	defer discard()
	writer, err := b.files.NewWriter(ctx, filepath.ToSlash(key), &blob.WriterOptions{ContentType: "application/octet-stream"})
	if err != nil {
		return err
	}
	if _, err := writer.Write(content); err != nil {
		discard()
		_ = writer.Close() // it reports only the cancellation
		if cause, ok := errors.AsType[*fs.PathError](err); ok {
			return fmt.Errorf("write %s: %w", b.pathOf(key), cause.Err) // without the temporary name
		}
		return err
	}
	return writer.Close()
}

func (b *stateBucket) Copy(ctx context.Context, to, from string, options *blob.CopyOptions) error {
	if err := b.failed(); err != nil {
		return err
	}
	return b.Bucket.Copy(ctx, to, from, options)
}

func (b *stateBucket) Delete(ctx context.Context, key string) error {
	if !isLockKey(key) {
		return b.Bucket.Delete(ctx, key)
	}
	if b.keepLock.Load() {
		return nil
	}
	err := b.Bucket.Delete(context.WithoutCancel(ctx), key)
	if gcerrors.Code(err) == gcerrors.NotFound {
		return nil
	}
	return err
}

func (b *stateBucket) Exists(ctx context.Context, key string) (bool, error) {
	exists, err := b.Bucket.Exists(ctx, key)
	// In a folder, the only JSON that this reads is the file of attributes beside each object.
	if b.files != nil && (errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.As(err, new(*json.SyntaxError))) {
		return false, damagedError{b.pathOf(key) + ".attrs", errors.New("is damaged"), "Delete that file: it holds nothing that is needed."}
	}
	return exists, err
}

func (b *stateBucket) ReadAll(ctx context.Context, key string) ([]byte, error) {
	content, err := b.Bucket.ReadAll(ctx, key)
	switch {
	case isLockKey(key):
		if err == nil {
			err = checkLockFile(content)
		}
		if err != nil {
			return nil, unreadableLockError{fmt.Errorf("its lock file %s cannot be read: %w", b.pathOf(key), err)}
		}
	case err == nil && isStateKey(key):
		if damage := checkOutline(content); damage != nil {
			return nil, b.damaged(ctx, key, damage)
		}
	}
	return content, err
}

func (b *stateBucket) list(ctx context.Context, prefix string) (objects []*blob.ListObject) {
	for listing := b.List(&blob.ListOptions{Prefix: prefix}); ; {
		object, err := listing.Next(ctx)
		if err != nil { // it serves only to explain another error
			return objects
		}
		objects = append(objects, object)
	}
}
