package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/access"
	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/internal/resource"
	"github.com/secopslog/blueprint/internal/workspace"
)

// ownAccounts lists the accounts that the stack's AWS providers name as theirs, or run in.
func (r *stackRun) ownAccounts() []string {
	return append(access.AccountsOf(r.Steps, cmp.Or(r.headChecked.Evaluation, r.baseChecked.Evaluation).WrittenSettings()), r.update.Callers...)
}

// neighbours lists the resources of the planned stacks that this one reads.
func (r *stackRun) neighbours(others plannedOutputs) (resources []*resource.Resource) {
	for _, step := range r.Steps {
		if step.Type == engine.StackReferenceType && step.New != nil {
			resources = append(resources, others.resources[engine.ParseReference(kit.Text(step.New.Inputs, "name"), r.Project)]...)
		}
	}
	return resources
}

// Standing is the access that blueprints allow once they are deployed.
type Standing struct {
	// Resources names the resources of the stacks that were asked about.
	Resources []string
	// Entries are those in which one of them has a part.
	Entries []access.Entry
	// Findings say why a stack could not be run. Its access is then missing.
	Findings []finding.Finding
}

// Access deploys stacks in memory, each after those that it reads, together with those
// elsewhere in the repository that read them or that they read.
func Access(ctx context.Context, request Request) (*Standing, error) {
	pairs, err := new(Plan).choose(ctx, request)
	if err != nil {
		return nil, err
	}
	asked, graph := len(pairs), workspace.NewGraph(request.Catalog)
	if pairs, err = withNeighbours(pairs, graph, request); err != nil {
		return nil, err
	}
	runs, err := runInOrder(ctx, pairs, graph, request)
	if err != nil {
		return nil, err
	}
	standing, options := &Standing{}, access.Options{Catalog: request.Catalog, Qualify: len(runs) > 1, AccountsByURN: map[string][]string{}}
	var resources []*resource.Resource
	for i, r := range runs {
		if r.failure != nil {
			r.reportFailure()
		}
		if r.Status == Failed {
			standing.Findings = append(standing.Findings, r.findings...)
		}
		own := r.ownAccounts()
		for _, made := range r.after {
			resources, options.AccountsByURN[made.URN] = append(resources, made), own
		}
		if i < asked {
			standing.Resources = append(standing.Resources, access.Owners(r.after, options)...)
		}
	}
	standing.Findings = finding.Tidy(standing.Findings)
	standing.Entries = slices.DeleteFunc(access.List(resources, options), func(e access.Entry) bool {
		return len(runs) > asked && !slices.ContainsFunc(standing.Resources, e.Involves)
	})
	return standing, nil
}

func (s *source) reads(other *source, graph *workspace.Graph) bool {
	return s.identity() != other.identity() && slices.ContainsFunc(graph.References(workspace.Stack{Blueprint: s.Blueprint, Name: s.stack}),
		func(r eval.StackReference) bool { return r.MayRead(other.Name(), other.stack) })
}

// withNeighbours adds the repository's stacks that read any of these, and then all that any of them reads.
func withNeighbours(pairs []pair, graph *workspace.Graph, request Request) ([]pair, error) {
	dir, err := filepath.Abs(request.Dir)
	root := repoconfig.GitRoot(dir)
	if err != nil || root == "" {
		return pairs, err
	}
	blueprints, _, err := workspace.Blueprints(root, true)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot look for the stacks that read those in %s", request.Dir), err)
	}
	listed := map[identity]bool{}
	for _, p := range pairs {
		listed[p.head.identity()] = true
	}
	others, asked := stacksOf(blueprints, ""), len(pairs)
	for i := 0; i < len(pairs); i++ {
		for _, other := range others {
			if !listed[other.identity()] && (pairs[i].head.reads(other, graph) || i < asked && other.reads(pairs[i].head, graph)) {
				listed[other.identity()], pairs = true, append(pairs, pair{head: other})
			}
		}
	}
	return pairs, nil
}

// runInOrder gives each stack the outputs of those that it reads. In a cycle they stay placeholders.
func runInOrder(ctx context.Context, pairs []pair, graph *workspace.Graph, request Request) ([]*stackRun, error) {
	runs, outputs := make([]*stackRun, len(pairs)), plannedOutputs{after: map[identity]property.Map{}}
	for i, p := range pairs {
		runs[i] = newStackRun(p, request)
	}
	for waiting := slices.Clone(runs); len(waiting) > 0; {
		ready := slices.DeleteFunc(slices.Clone(waiting), func(r *stackRun) bool {
			return slices.ContainsFunc(waiting, func(other *stackRun) bool { return r.head.reads(other.head, graph) })
		})
		if len(ready) == 0 {
			ready = slices.Clone(waiting)
		}
		if err := simulateAll(ctx, ready, outputs); err != nil {
			return nil, err
		}
		for _, r := range ready {
			if r.Status != Failed {
				_, outputs.after[r.head.identity()] = r.update.Outputs()
			}
		}
		waiting = slices.DeleteFunc(waiting, func(r *stackRun) bool { return slices.Contains(ready, r) })
	}
	return runs, nil
}
