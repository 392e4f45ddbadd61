package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/pkg/v3/resource/deploy"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/secopslog/blueprint/components/kit"
)

// resolveTargets turns names into the URNs of those resources and all their
// children, old and new. Pulumi's own targeting of a component leaves its
// children out, and only a preview of everything says what they will be.
func (s *Stack) resolveTargets(ctx context.Context, whole Preview) (deploy.UrnTargets, error) {
	whole.options.Analyzers = nil
	// A failure elsewhere is a common reason to narrow a run.
	if err := s.preview(ctx, &whole); err != nil && !errors.Is(err, ErrFailed) {
		return deploy.UrnTargets{}, err
	}
	known := whole.before
	for _, change := range whole.Changes {
		if change.New != nil {
			known = append(known, change.New)
		}
	}

	chosen := map[string]bool{}
	for _, target := range whole.options.Targets {
		if err := choose(chosen, known, target); err != nil {
			return deploy.UrnTargets{}, err
		}
	}
	for _, change := range whole.Changes {
		if change.Old != nil && chosen[change.URN] {
			chosen[change.Old.URN] = true // its name before a rename
		}
	}
	var urns []resource.URN
	for _, candidate := range known { // parents come before their children
		if chosen[candidate.URN] || chosen[candidate.Parent] {
			chosen[candidate.URN] = true
			urns = append(urns, resource.URN(candidate.URN))
		}
	}
	return deploy.NewUrnTargetsFromUrns(slices.Compact(slices.Sorted(slices.Values(urns)))), nil
}

func choose(chosen map[string]bool, known []*Resource, target string) error {
	var names []string
	found := false
	for _, candidate := range known {
		names = append(names, candidate.Name)
		if candidate.Name == target || candidate.URN == target {
			chosen[candidate.URN], found = true, true
		}
	}
	if found {
		return nil
	}
	if nearest := kit.Nearest(target, names); nearest != "" {
		return fmt.Errorf("--target %q matches no resource; did you mean %q?", target, nearest)
	}
	return fmt.Errorf("--target %q matches no resource; give a resource's name or URN", target)
}
