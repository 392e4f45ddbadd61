package engine

import (
	"context"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components"
)

const namedBucket = "files, properties: {bucketName: shop-files}"

func TestInterruptLetsTheStepUnderWayFinish(t *testing.T) {
	r, source := newRig(t), buckets(namedBucket)
	stack := r.open(source)
	preview := r.preview(stack, Up, Options{})
	ctx, interrupt := context.WithCancel(t.Context())
	r.aws.onCreate = func(string) {
		interrupt()
		time.Sleep(100 * time.Millisecond) // stay under way while the engine stops
	}

	_, err := stack.Apply(ctx, preview, nil)

	require.ErrorIs(t, err, ErrInterrupted)
	r.aws.onCreate = nil
	assert.Contains(t, r.aws.takeCalls(), "create files-bucket")
	r.run(source, Up, Options{})
	assert.NotContains(t, r.aws.takeCalls(), "create files-bucket")
	r.requireSettled(source)
}

func TestAnInterruptWhileDeletingIsNoSuccess(t *testing.T) {
	for _, operation := range []Operation{Destroy, Up} {
		r := newRig(t)
		r.run(buckets("files", "logs"), Up, Options{})
		stack := r.open(buckets("logs"))
		preview := r.preview(stack, operation, Options{})
		ctx, interrupt := context.WithCancel(t.Context())
		r.aws.onDelete = interrupt

		_, err := stack.Apply(ctx, preview, nil)

		require.ErrorIs(t, err, ErrInterrupted, operation)
	}
}

func TestACreateThatIsCutOffStaysPending(t *testing.T) {
	for name, cutOff := range map[string]func(r *rig, interrupt func(), abandon chan struct{}){
		"the provider dies":  func(r *rig, _ func(), _ chan struct{}) { go r.aws.server.Stop() },
		"a second interrupt": func(_ *rig, interrupt func(), abandon chan struct{}) { interrupt(); close(abandon) },
	} {
		t.Run(name, func(t *testing.T) {
			if name == "a second interrupt" && underRaceDetector() {
				t.Skip("on this path Pulumi closes its event channel under running senders, on purpose")
			}
			r, source := newRig(t), buckets(namedBucket)
			stack, abandon := r.open(source), make(chan struct{})
			preview := r.preview(stack, Up, Options{Abandon: abandon})
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			r.aws.onCreate = func(string) {
				cutOff(r, interrupt, abandon)
				<-t.Context().Done()
			}

			_, err := stack.Apply(ctx, preview, nil)

			require.Error(t, err)
			r.startAWS()
			pending, err := r.open(source).Pending(t.Context())
			require.NoError(t, err)
			require.Len(t, pending, 1)
			assert.Equal(t, "files-bucket", pending[0].Name)
			assert.Equal(t, "shop-files", pending[0].ImportID(components.Catalog()))
			testSettling(r, source)
		})
	}
}

func underRaceDetector() bool {
	build, _ := debug.ReadBuildInfo()
	return slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func testSettling(r *rig, source string) {
	r.aws.gone["elsewhere"] = true
	_, err := r.open(source).Preview(r.Context(), Refresh, Options{Adopt: map[string]string{"files-bucket": "elsewhere"}})
	require.ErrorContains(r, err, `with the id "elsewhere"`)
	_, err = r.open(source).Preview(r.Context(), Refresh, Options{Adopt: map[string]string{"logs-bucket": "x"}})
	require.ErrorContains(r, err, "it has no pending create operation")
	cutOff := readFile(r.T, r.checkpointPath())

	r.run(source, Refresh, Options{Adopt: map[string]string{"files-bucket": "shop-files"}})
	r.run(source, Up, Options{})
	assert.NotContains(r, r.aws.takeCalls(), "create files-bucket")
	r.requireSettled(source)

	r.writeState(cutOff)
	r.run(source, Refresh, Options{ClearPending: true})
	r.run(source, Up, Options{})
	assert.Contains(r, r.aws.takeCalls(), "create files-bucket")
	r.requireSettled(source)
}
