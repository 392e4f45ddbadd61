package engine

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnOutputThatGoesAfterThePreviewStopsTheUpdate(t *testing.T) {
	const other = "name: other\nruntime: yaml\noutputs: {team: a}\n"
	source := buckets("unrelated", "tagged, properties: {tags: {team: 'x-${other.outputs.team}'}}") +
		"  other: {type: 'pulumi:pulumi:StackReference', properties: {name: organization/other/dev}}\n"
	r := newRig(t)
	r.run(other, Up, Options{})
	stack := r.open(source)
	preview := r.preview(stack, Up, Options{})

	r.run(strings.Replace(other, "team", "owner", 1), Up, Options{})
	result, err := stack.Apply(t.Context(), preview, nil)
	require.ErrorIs(t, err, ErrFailed)
	require.Len(t, result.Diagnostics, 1)
	assert.Contains(t, result.Diagnostics[0].Message, "the output team of the stack organization/other/dev does not exist")
	assert.Empty(t, r.aws.takeCalls())
}
