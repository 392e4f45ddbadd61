package engine

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/pulumi/pulumi/pkg/v3/backend/diy"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gocloud.dev/blob"
	"gocloud.dev/blob/fileblob"
)

// failWritesAt returns a hook that, the nth time it is called, makes every later write fail.
func (r *rig) failWritesAt(stack *Stack, n int32) func() {
	files, err := fileblob.OpenBucket(r.stateDir, &fileblob.Options{NoTempDir: true})
	require.NoError(r, err)
	stack.store.(*backendStore).bucket.files = files
	var calls atomic.Int32
	return func() {
		if calls.Add(1) == n {
			_ = files.Close()
		}
	}
}

func (r *rig) applyUnsaved(stack *Stack, preview *Preview) string {
	r.Helper()
	require.NoError(r, stack.Lock(r.Context()))
	result, err := stack.Apply(r.Context(), preview, nil)
	stack.Unlock(r.Context())
	r.aws.onCreate, r.aws.onDelete = nil, nil

	require.ErrorAs(r, err, new(UnsavedError))
	require.NotErrorIs(r, err, ErrFailed)
	assert.NotContains(r, fmt.Sprint(result.Diagnostics), "snapshot", "the error is the whole message")
	for _, suffix := range []string{"", ".bak"} {
		require.NoError(r, checkCheckpoint(r.Context(), []byte(readFile(r.T, r.checkpointPath()+suffix))))
	}
	require.Empty(r, r.locks())
	return err.Error()
}

func TestAfterAFailedWriteTheAdviceRecordsEveryCreate(t *testing.T) {
	source := buckets("files", "logs")
	whole := newRig(t)
	whole.run(source, Up, Options{})
	all := whole.aws.takeCalls()

	for n := 1; n <= len(all); n += 2 {
		t.Run(fmt.Sprint("during create ", n), func(t *testing.T) {
			r := newRig(t)
			stack := r.open(source)
			preview, fail := r.preview(stack, Up, Options{}), r.failWritesAt(stack, int32(n))
			r.aws.onCreate = func(string) { fail() }

			message := r.applyUnsaved(stack, preview)

			calls := r.aws.takeCalls()
			if n == 1 {
				assert.LessOrEqual(t, len(calls), 2, "only the buckets can have been under way")
			}
			adopt := map[string]string{}
			for _, match := range regexp.MustCompile(`--adopt (\S+)=(\S+)`).FindAllStringSubmatch(message, -1) {
				adopt[match[1]] = match[2]
				assert.Regexp(t, `created `+match[1]+` \(aws:.*\) with the ID \S`, message)
			}
			require.Contains(t, adopt, strings.TrimPrefix(calls[len(calls)-1], "create "), message)
			r.run(source, Refresh, Options{Adopt: adopt})
			r.run(source, Up, Options{})
			calls = slices.DeleteFunc(append(calls, r.aws.takeCalls()...), func(call string) bool { return strings.HasPrefix(call, "update") })
			assert.ElementsMatch(t, all, calls, "each resource is created once")
			r.requireSettled(source)
		})
	}
}

func TestAFailedWriteStopsADestroy(t *testing.T) {
	r, source := newRig(t), buckets("files")
	r.run(source, Up, Options{})
	r.aws.takeCalls()
	stack := r.open(source)
	preview := r.preview(stack, Destroy, Options{})
	r.aws.onDelete = r.failWritesAt(stack, 1)

	message := r.applyUnsaved(stack, preview)

	calls := r.aws.takeCalls()
	require.NotEmpty(t, calls)
	for _, call := range calls {
		assert.Contains(t, message, strings.Replace(call, "delete", "deleted", 1)+" (")
	}
	assert.True(t, strings.HasSuffix(message, "repeat the command."), message)
	r.run(source, Destroy, Options{})
	assert.True(t, r.preview(r.open(source), Up, Options{}).Empty)
}

// outage fails the calls to a bucket that it is told to.
type outage struct {
	diy.Bucket
	writes atomic.Int32
	reads  atomic.Bool
}

func (o *outage) WriteAll(ctx context.Context, key string, content []byte, options *blob.WriterOptions) error {
	if o.writes.Add(-1) >= 0 {
		return errors.New("service unavailable")
	}
	return o.Bucket.WriteAll(ctx, key, content, options)
}

func (o *outage) ReadAll(ctx context.Context, key string) ([]byte, error) {
	if o.reads.Load() {
		return nil, errors.New("service unavailable")
	}
	return o.Bucket.ReadAll(ctx, key)
}

func TestABriefOutageOfABucketDoesNotStopTheRun(t *testing.T) {
	r, source := newRig(t), buckets("files")
	stack := r.open(source)
	bucket := stack.store.(*backendStore).bucket
	service := &outage{Bucket: bucket.Bucket}
	bucket.Bucket, bucket.files = service, nil
	r.aws.onCreate = func(name string) {
		if name == "files-bucket" {
			service.writes.Store(1)
		}
	}

	_, err := stack.Apply(t.Context(), r.preview(stack, Up, Options{}), nil)

	require.NoError(t, err)
	r.requireSettled(source)
}

func TestIDsAreToldEvenIfTheStateCannotBeRead(t *testing.T) {
	r := newRig(t)
	stack := r.open(buckets(`files, properties: {bucketName: shop-files}`))
	bucket := stack.store.(*backendStore).bucket
	service, fail := &outage{Bucket: bucket.Bucket}, r.failWritesAt(stack, 1)
	bucket.Bucket = service
	r.aws.onCreate = func(string) {
		fail()
		service.reads.Store(true)
	}

	message := r.applyUnsaved(stack, r.preview(stack, Up, Options{}))

	assert.Regexp(t, `may not be recorded:\n  created files-bucket \(.*\) with the ID shop-files`, message)
}
