// Package validate finds every mistake in a blueprint that can be known offline.
package validate

import (
	"cmp"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/settings"
)

// Outcome is what validation learnt of one stack.
type Outcome struct {
	// Findings are sorted, with waivers applied.
	Findings []finding.Finding
	// Region is the default AWS provider's region, or "" if the files do not set it.
	Region string
	// NeedsRegion lists the resources whose AWS region is left to the shell.
	NeedsRegion []string
}

// Stack validates a blueprint with the values of one stack, which need not have a file.
func Stack(b *load.Blueprint, stack string, s settings.Settings) Outcome {
	outcome := Outcome{Findings: slices.Concat(s.Findings, b.Project.Findings)}
	if file := b.Stack(stack); file != nil {
		outcome.Region = load.Text(load.Get(file.Root, "config", "aws:region"))
	}
	return outcome
}

// Locate returns where a resource's input is written, or the resource itself if
// input is "" or not written. The name is the one in the resource's URN.
func Locate(b *load.Blueprint, name, input string) (place finding.Place, found bool) {
	for key, resource := range load.Pairs(load.Get(b.Project.Root, "resources")) {
		if logicalName(key, resource) != name {
			continue
		}
		if written, _ := load.Entry(load.Get(resource, "properties"), input); written != nil {
			key = written
		}
		return b.Project.At(key), true
	}
	return place, false
}

func logicalName(key, resource *yaml.Node) string {
	return cmp.Or(load.Text(load.Get(resource, "name")), key.Value)
}
