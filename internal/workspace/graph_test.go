package workspace

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/internal/load"
)

func TestWhoReadsAnOutput(t *testing.T) {
	graph := NewGraph(components.Catalog())
	for _, c := range []struct {
		name, use string
		reads     bool
	}{
		{"org/network/${pulumi.stack}", "ref.outputs.vpcId", true},
		{"org/${start}work/prod", "ref.outputs.vpcId", true},
		{"org/network/prod", "ref.outputs", true},
		{"org/${unset}/prod", "ref.outputs.vpcId", true},
		{"${unset}", "ref.outputs.vpcId", true},
		{"${unset}/prod", "ref.outputs.vpcId", true},
		{"org/network/prod", "ref.outputs.other", false},
		{"org/network/dev", "ref.outputs.vpcId", false},
		{"org/network-2/prod", "ref.outputs.vpcId", false},
		{"network/prod", "ref.outputs.vpcId", false},
	} {
		text := fmt.Sprintf(`{name: app, runtime: yaml, config: {start: net, unset: {type: string}}, outputs: {it: "${%s}"},
  resources: {ref: {type: pulumi:pulumi:StackReference, properties: {name: %q}}}}`, c.use, c.name)
		reader := Stack{&load.Blueprint{Project: load.Parse(load.ProjectFile, []byte(text))}, "prod"}
		assert.Equal(t, c.reads, graph.Reads(reader, "network", "prod", []string{"vpcId"}), "%+v", c)
	}
}
