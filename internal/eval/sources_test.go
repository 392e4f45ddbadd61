package eval

import (
	"fmt"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/internal/load"
)

func evaluate(t require.TestingT, blueprint, stack string) *Evaluation {
	b, err := load.Tree{FS: fstest.MapFS{
		"Pulumi.yaml": {Data: []byte("name: app\nruntime: yaml\n" + blueprint)}, "Pulumi.dev.yaml": {Data: []byte(stack)},
	}}.Load(".")
	require.NoError(t, err)
	return Evaluate(components.Catalog(), b, "dev")
}

func TestSourcesFollowAnInputThroughVariablesToConfig(t *testing.T) {
	const blueprint = `config:
  team: {default: a}
  token: {secret: true}
variables:
  name: ${app:team}-${size}-${loop}
  loop: ${name}
  all: {tags: {t: "${token}"}}
resources:
  key: {type: secopslog:index:SecureBucket, name: data, properties: {bucketName: "${name}-${whole.arn}-${nothing}"}}
  whole: {type: secopslog:index:SecureBucket, properties: "${all}"}
`
	places := func(sources []Source) (places []string) {
		for _, source := range sources {
			places = append(places, fmt.Sprintf("%s %s:%d", source.Name, source.File.Name, source.Place().Line))
		}
		return places
	}
	before := evaluate(t, blueprint, "config:\n  size: 1\n  token: {secure: x}")
	after := evaluate(t, blueprint, "config:\n  app:token: {secure: x}\n  app:size: 2")
	assert.Equal(t, []string{"name Pulumi.yaml:7", "team Pulumi.yaml:4", "size Pulumi.dev.yaml:3", "loop Pulumi.yaml:8"},
		places(after.Sources("data", "bucketName")))
	assert.Equal(t, []string{"all Pulumi.yaml:9", "token Pulumi.dev.yaml:2"}, places(after.Sources("whole", "tags")))
	assert.Equal(t, []string{"size Pulumi.dev.yaml:3"}, places(after.ChangedSources("data", "bucketName", before)))
	assert.Empty(t, after.ChangedSources("whole", "tags", before))
	assert.Len(t, after.ChangedSources("whole", "tags", nil), 2)
	assert.Empty(t, after.Sources("key", "bucketName"))
	assert.Equal(t, []string{"token"}, after.EncryptedKeys())
}

func TestWhatIsReadOfOtherStacks(t *testing.T) {
	e := evaluate(t, `variables:
  wrapped: {list: "${net.outputs.subnets}"}
resources:
  net: {type: pulumi:pulumi:StackReference, properties: {name: "org/network/${pulumi.stack}"}}
  other: {type: pulumi:pulumi:StackReference, properties: {name: "org/${net.outputs.project}/prod"}}
  staging: {type: pulumi:pulumi:StackReference}
  draw: {type: secopslog:index:Random, options: {replacementTrigger: "${staging.outputs.round}"}}
outputs:
  a: ${wrapped.list[2].id}
  b: {fn::select: [1, {fn::split: [",", "${net.outputs.csv}"]}]}
  c: {fn::join: [",", "${net.outputs.zones}"]}
  d: {fn::select: ["${staging.outputs.index}", "${net.outputs.zones}"]}
  e: {fn::toJSON: "${other.outputs}"}
`, "")
	require.Empty(t, e.Findings)
	var reads []string
	for _, r := range e.StackReferences() {
		reads = append(reads, fmt.Sprintf("%s/%s %v all=%t", r.Project, r.Stack, slices.Compact(slices.Sorted(slices.Values(r.Outputs))), r.AllOutputs))
	}
	assert.Equal(t, []string{"network/dev [csv project subnets zones] all=false", "/prod [] all=true", "app/staging [index round] all=false"}, reads)
}
