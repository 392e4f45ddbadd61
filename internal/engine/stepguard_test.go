package engine

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pulumi/pulumi/pkg/v3/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/internal/guard"
)

// guarded has the real guard, with consent to these losses.
func guarded(destroy ...string) Options {
	return Options{Gate: guard.Guard{Catalog: components.Catalog(), Consent: guard.Consent{Destroy: destroy}}.Gate}
}

func requireVetoed(t *testing.T, err error, flags string) {
	t.Helper()
	var refusal *guard.Refusal
	require.ErrorAs(t, err, &refusal)
	assert.Equal(t, flags, strings.Join(refusal.Flags(), " "))
}

// Each case makes the update differ from a preview that showed no changes.
func TestGateStopsWhatThePreviewDidNotShow(t *testing.T) {
	replace := func(deleteFirst bool) func(*rig, *Stack) {
		return func(r *rig, _ *Stack) {
			r.aws.onDiff = func(name string, diff *plugin.DiffResult) {
				if name == "files-bucket" {
					*diff = plugin.DiffResult{
						Changes: plugin.DiffSome, ReplaceKeys: []resource.PropertyKey{"bucket"}, DeleteBeforeReplace: deleteFirst,
					}
				}
			}
		}
	}
	becomes := func(source string) func(*rig, *Stack) {
		return func(_ *rig, stack *Stack) { stack.definition.Project = []byte(source) }
	}
	for name, surprise := range map[string]func(*rig, *Stack){
		"replacement":             replace(false),
		"delete before replace":   replace(true),
		"deletion, with children": becomes(buckets("logs")),
	} {
		t.Run(name, func(t *testing.T) {
			r, source := newRig(t), buckets("files", "logs")
			r.run(source, Up, Options{})
			r.aws.takeCalls()
			stack := r.open(source)
			preview := r.preview(stack, Up, guarded())

			surprise(r, stack)
			_, err := stack.Apply(t.Context(), preview, nil)

			requireVetoed(t, err, "--allow-destroy files-bucket")
			assert.Empty(t, r.aws.takeCalls())
			r.aws.onDiff = nil
			r.requireSettled(source) // no child has left the state either
		})
	}
}

func TestGateStopsAReplacementThatNoDiffAnnounces(t *testing.T) {
	r, source := newRig(t), buckets("files")
	r.run(source, Up, Options{})
	r.aws.takeCalls()
	r.editState(`"type":"aws:s3/bucketV2:BucketV2",`, `"type":"aws:s3/bucketV2:BucketV2","taint":true,`)
	stack := r.open(source)
	preview := r.preview(stack, Up, guarded())
	preview.Changes = nil

	_, err := stack.Apply(t.Context(), preview, nil)

	requireVetoed(t, err, "--allow-destroy files-bucket")
	assert.Empty(t, r.aws.takeCalls())
}

// Each case is previewed with one value and deployed with another, as when another stack's output changes.
func TestGateSeesTheRealValuesOfEveryStep(t *testing.T) {
	for name, c := range map[string]struct{ previewed, real, flags, call string }{
		"update": {"tags: {a: y}", "tags: {a: y}, forceDestroy: true", "--allow-harm files-bucket", "update files-bucket"},
		"update of a setting": {
			"lifecycle: {transitions: [{afterDays: 90, storageClass: GLACIER}]}", "lifecycle: {expireAfterDays: 1}",
			"--allow-harm files-lifecycle", "update files-lifecycle",
		},
		"create": {
			"objectLock: {mode: GOVERNANCE, days: 1}", "objectLock: {mode: COMPLIANCE, days: 1}",
			"--allow-harm files-lock", "create files-lock",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.run(buckets("files"), Up, Options{})
			r.aws.takeCalls()
			stack := r.open(buckets("files, properties: {" + c.previewed + "}"))
			preview := r.preview(stack, Up, guarded())
			require.NoError(t, guarded().Gate(preview.Changes))
			stack.definition.Project = []byte(buckets("files, properties: {" + c.real + "}"))

			_, err := stack.Apply(t.Context(), preview, nil)

			requireVetoed(t, err, c.flags)
			assert.NotContains(t, r.aws.takeCalls(), c.call)
		})
	}
}

func TestGateStopsACreateUnderANameThatIsInUse(t *testing.T) {
	r := newRig(t)
	r.run(buckets(namedBucket), Up, Options{})
	r.aws.takeCalls()
	stack := r.open(buckets("other, properties: {bucketName: shop-other}"))
	preview := r.preview(stack, Up, guarded("files"))
	stack.definition.Project = []byte(buckets("other, properties: {bucketName: shop-files}"))

	_, err := stack.Apply(t.Context(), preview, nil)

	requireVetoed(t, err, "")
	assert.Empty(t, r.aws.takeCalls())
}

func TestGateStopsARefreshFromForgetting(t *testing.T) {
	for name, operation := range map[string]Operation{"refresh": Refresh, "up --refresh": Up} {
		t.Run(name, func(t *testing.T) {
			r, source := newRig(t), buckets("files, properties: {bucketName: shop-files}")
			r.run(source, Up, Options{})
			r.aws.takeCalls()
			stack, options := r.open(source), Options{Gate: guarded().Gate, Refresh: operation == Up}
			preview := r.preview(stack, operation, options)

			r.aws.gone["shop-files"] = true
			_, err := stack.Apply(t.Context(), preview, nil)

			requireVetoed(t, err, "--allow-destroy files-bucket")
			assert.Empty(t, r.aws.takeCalls())
			r.requireSettled(source)
			assert.Contains(t, differences(r.preview(r.open(source), operation, options).Changes), "forget files-bucket")
		})
	}
}

func TestApplyRefusesAStateThatChangedSinceThePreview(t *testing.T) {
	r := newRig(t)
	r.run(buckets("logs"), Up, Options{})
	stack := r.open(buckets("logs"))
	preview := r.preview(stack, Up, Options{})
	r.run(buckets("logs", "files"), Up, Options{})
	r.aws.takeCalls()

	_, err := stack.Apply(t.Context(), preview, nil)

	require.ErrorContains(t, err, "changed after the preview")
	assert.Empty(t, r.aws.takeCalls())
}

// With Pulumi's ParallelDiff, a target whose diff is under way also gets a step that leaves it unchanged.
func TestPreviewAndUpdateDiffOneResourceAtATime(t *testing.T) {
	r, source := newRig(t), buckets("files", "logs", "media")
	r.run(source, Up, Options{})
	var underWay atomic.Int32
	r.aws.onDiff = func(name string, _ *plugin.DiffResult) {
		defer underWay.Add(-1)
		assert.EqualValues(t, 1, underWay.Add(1), "diffs under way with that of %s", name)
		if strings.HasSuffix(name, "-bucket") {
			time.Sleep(50 * time.Millisecond)
		}
	}

	r.run(source, Up, Options{})
	r.run(source, Up, Options{Targets: []string{"files", "logs"}})
}
