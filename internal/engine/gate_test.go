package engine

import (
	"errors"
	"slices"
	"testing"

	"github.com/pulumi/pulumi/pkg/v3/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var errKept = errors.New("the bucket must stay")

// keepBucket objects to nothing but the loss of the bucket itself.
func keepBucket(changes []Change) error {
	if slices.ContainsFunc(changes, func(c Change) bool {
		return c.Name == "files-bucket" && (c.Op == Replace || c.Op == Delete || c.Op == Forget)
	}) {
		return errKept
	}
	return nil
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
			preview := r.preview(stack, Up, Options{Gate: keepBucket})

			surprise(r, stack)
			_, err := stack.Apply(t.Context(), preview, nil)

			require.ErrorIs(t, err, errKept)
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
	preview := r.preview(stack, Up, Options{Gate: keepBucket})
	preview.Changes = nil

	_, err := stack.Apply(t.Context(), preview, nil)

	require.ErrorIs(t, err, errKept)
	assert.Empty(t, r.aws.takeCalls())
}

func TestGateSeesAnUpdatesRealValues(t *testing.T) {
	r := newRig(t)
	r.run(buckets("files, properties: {tags: {a: x}}"), Up, Options{})
	r.aws.takeCalls()
	stack := r.open(buckets("files, properties: {tags: {a: y}}"))
	preview := r.preview(stack, Up, Options{Gate: func(changes []Change) error {
		if slices.ContainsFunc(changes, func(c Change) bool {
			return c.Name == "files-bucket" && c.New.Inputs.Get("forceDestroy").IsBool() && c.New.Inputs.Get("forceDestroy").AsBool()
		}) {
			return errKept
		}
		return nil
	}})
	stack.definition.Project = []byte(buckets("files, properties: {tags: {a: y}, forceDestroy: true}"))

	_, err := stack.Apply(t.Context(), preview, nil)

	require.ErrorIs(t, err, errKept)
	assert.Empty(t, r.aws.takeCalls())
}

func TestGateStopsARefreshFromForgetting(t *testing.T) {
	for name, operation := range map[string]Operation{"refresh": Refresh, "up --refresh": Up} {
		t.Run(name, func(t *testing.T) {
			r, source := newRig(t), buckets("files, properties: {bucketName: shop-files}")
			r.run(source, Up, Options{})
			r.aws.takeCalls()
			stack, options := r.open(source), Options{Gate: keepBucket, Refresh: operation == Up}
			preview := r.preview(stack, operation, options)

			r.aws.gone["shop-files"] = true
			_, err := stack.Apply(t.Context(), preview, nil)

			require.ErrorIs(t, err, errKept)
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
