package validate

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/internal/load"
)

// sample is a blueprint with a stack file and the given number of networks, each with a bucket.
func sample(name string, networks int) load.Tree {
	var text strings.Builder
	fmt.Fprintf(&text, "name: %s\nruntime: yaml\nconfig:\n  zones: {type: integer}\nvariables:\n  common: {team: a}\nresources:\n", name)
	for i := range networks {
		fmt.Fprintf(&text, `  net%[1]d:
    type: secopslog:index:Vpc
    properties: {cidrBlock: 10.%[2]d.%[3]d.0/24, azCount: "${zones}", tags: "${common}"}
  data%[1]d:
    type: secopslog:index:SecureBucket
    properties:
      bucketName: %[4]s-%[1]d-${pulumi.stack}
      tags: {vpc: "${net%[1]d.vpcId}"}
`, i, i/256, i%256, name)
	}
	return load.Tree{FS: fstest.MapFS{
		"Pulumi.yaml":     {Data: []byte(text.String())},
		"Pulumi.dev.yaml": {Data: []byte("config:\n  aws:region: eu-west-1\n  zones: 3\n")},
	}}
}

// The time per resource should be the same at each size.
func BenchmarkRun(b *testing.B) {
	for _, size := range []struct{ blueprints, resources int }{{1, 2}, {1000, 2}, {10_000, 2}, {1, 500}, {1, 5000}} {
		b.Run(fmt.Sprintf("blueprints=%d/resources=%d", size.blueprints, size.resources), func(b *testing.B) {
			run := Run{Catalog: components.Catalog()}
			for i := range size.blueprints {
				tree := sample(fmt.Sprint("app", i), size.resources/2)
				tree.Shown = fmt.Sprint(i)
				run.Blueprints = append(run.Blueprints, func() (*load.Blueprint, error) { return tree.Load(".") })
			}
			for b.Loop() {
				summary, err := run.Check()
				require.NoError(b, err)
				require.Empty(b, summary.Findings)
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*size.blueprints*size.resources), "µs/resource")
		})
	}
}
