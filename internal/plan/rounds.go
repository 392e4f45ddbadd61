package plan

import (
	"bytes"
	"context"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/finding"
)

// runAll plans the stacks whose files changed, then those that may read an output that changed,
// and so on until no further output does. Of several stacks, it leaves out the unchanged.
func runAll(ctx context.Context, pairs []pair, request Request) ([]*stackRun, error) {
	untouched := func(p pair) bool { return len(pairs) > 1 && p.untouched() }
	runs, changedOutputs := make([]*stackRun, len(pairs)), map[string][]string{}
	for due := func(p pair) bool { return !untouched(p) }; due != nil; {
		var round []*stackRun
		for i, p := range pairs {
			if due(p) {
				runs[i] = newStackRun(p, request)
				round = append(round, runs[i])
			}
		}
		if err := runRound(ctx, round, changedOutputs); err != nil {
			return nil, err
		}
		due = nil
		if projects := addChangedOutputs(changedOutputs, round); projects != nil && len(pairs) > 1 {
			due = func(p pair) bool { return p.base != nil && p.head != nil && p.head.mayRead(projects) }
		}
	}
	return slices.DeleteFunc(runs, func(r *stackRun) bool {
		return r == nil || len(pairs) > 1 && r.Status == Unchanged && (untouched(r.pair) || !finding.HasErrors(r.findings))
	}), nil
}

// runRound runs only the engine in parallel, since stacks share their blueprint's files.
func runRound(ctx context.Context, round []*stackRun, changedOutputs map[string][]string) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, run := range round {
		group.Go(func() error {
			run.rehearse(ctx, changedOutputs)
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, run := range round {
		run.explain()
	}
	return nil
}

// addChangedOutputs returns the projects that have one that was not yet listed.
func addChangedOutputs(listed map[string][]string, round []*stackRun) []string {
	projects := map[string]bool{}
	for _, run := range round {
		key := run.Project + "/" + run.Location.Stack
		for _, output := range run.changedOutputs() {
			if !slices.Contains(listed[key], output) {
				listed[key], projects[run.Project] = append(listed[key], output), true
			}
		}
	}
	return slices.Collect(maps.Keys(projects))
}

// mayRead goes by the text, since a reference's name is known only when the blueprint runs.
func (s *source) mayRead(projects []string) bool {
	return bytes.Contains(s.Project.Text, []byte(engine.StackReferenceType)) && slices.ContainsFunc(projects, func(project string) bool {
		return bytes.Contains(s.Project.Text, []byte(project)) || bytes.Contains(s.stackFile(), []byte(project))
	})
}
