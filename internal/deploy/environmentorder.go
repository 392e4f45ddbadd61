package deploy

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/resource"
	"github.com/secopslog/blueprint/internal/workspace"
)

// orderByBlueprints puts each stack after those that it reads. Validation has made sure that their names are known.
func (e *Environment) orderByBlueprints() error {
	graph := workspace.NewGraph(e.members[0].Program.Catalog)
	for _, m := range e.members {
		for _, reference := range graph.References(workspace.Stack{Blueprint: m.Blueprint, Name: m.Program.Stack}) {
			for _, other := range e.members {
				if other != m && reference.MayRead(other.Blueprint.Name(), other.Program.Stack) && !m.waitFor(other) { // the finding was waived
					return refuse("%s and %s read each other's outputs, so neither can be deployed first\nDeploy them without --recursive.", m.label, other.label)
				}
			}
		}
		m.reads = slices.Clone(m.after)
	}
	e.sort()
	return nil
}

// orderByState lets a stack that is deployed go before one that takes away what it reads, whatever
// its blueprint says by now. Deployed stacks may read one another; one of them then goes first.
func (e *Environment) orderByState() {
	for _, reader := range e.members {
		for _, m := range e.readInState(reader) {
			if m.preview == nil || m.operation != engine.Destroy && (m.operation != engine.Up || !removesOutput(m.preview)) {
				continue
			}
			after := reader.after
			if m.operation == engine.Up && onlyRemoves(m.preview) && !reader.readsAllOutputs() {
				reader.skipOver(m)
			}
			if !m.waitFor(reader) {
				reader.after = after
			}
		}
	}
	e.sort()
}

func removesOutput(preview *engine.Preview) bool {
	before, after := preview.Outputs()
	for name := range before.All {
		if _, kept := after.GetOk(name); !kept {
			return true
		}
	}
	return false
}

// skipOver makes m wait for what another member waits for, in place of that member.
func (m *member) skipOver(other *member) {
	if !slices.Contains(m.after, other) {
		return
	}
	m.after = slices.DeleteFunc(slices.Clone(m.after), func(earlier *member) bool { return earlier == other })
	for _, earlier := range other.after {
		if !slices.Contains(earlier.reads, other) { // its readers need not wait for one another
			m.waitFor(earlier)
		}
	}
}

// onlyRemoves reports an update that gives no resource or output anything new.
func onlyRemoves(preview *engine.Preview) bool {
	before, after := preview.Outputs()
	for name, value := range after.All {
		if !before.Get(name).Equals(value) {
			return false
		}
	}
	return !slices.ContainsFunc(preview.Changes, func(change resource.Change) bool {
		return change.IsCloudResource() && change.Op != resource.Same && change.Op != resource.Delete
	})
}

func (m *member) readsAllOutputs() bool {
	return slices.ContainsFunc(m.checked.Evaluation.StackReferences(), func(reference eval.StackReference) bool { return reference.AllOutputs })
}

// readInState lists the other members that a stack reads as it is deployed.
func (e *Environment) readInState(reader *member) (found []*member) {
	if reader.preview == nil {
		return nil
	}
	for _, change := range reader.preview.Changes {
		if change.Type != engine.StackReferenceType || change.Old == nil {
			continue
		}
		for _, m := range e.members {
			if m != reader && m.stack.SharesBackend(reader.stack) && m.stack.IsNamed(kit.Text(change.Old.Inputs, "name"), reader.Blueprint.Name()) {
				found = append(found, m)
			}
		}
	}
	return found
}

// waitFor puts m after another member, unless that one already waits for m.
func (m *member) waitFor(other *member) bool {
	if other.waitsFor(m, map[*member]bool{}) {
		return false
	}
	if !slices.Contains(m.after, other) {
		m.after = append(m.after, other)
	}
	return true
}

func (m *member) waitsFor(other *member, seen map[*member]bool) bool {
	if m == other || seen[m] {
		return m == other
	}
	seen[m] = true
	return slices.ContainsFunc(m.after, func(earlier *member) bool { return earlier.waitsFor(other, seen) })
}

// sort lists the members by the length of the chain that they wait for, and then by name.
func (e *Environment) sort() {
	depths := map[*member]int{}
	var depth func(*member) int
	depth = func(m *member) int {
		if depths[m] == 0 {
			depths[m] = 1
			for _, earlier := range m.after {
				depths[m] = max(depths[m], depth(earlier)+1)
			}
		}
		return depths[m]
	}
	slices.SortFunc(e.members, func(a, b *member) int { return cmp.Or(depth(a)-depth(b), cmp.Compare(a.label, b.label)) })
}

// inOrder runs a step for each member, as soon as those that it waits for have succeeded and fewer than
// Parallel are under way. After a failure it skips only what waits for that member.
func (e *Environment) inOrder(ctx context.Context, step func(*member) error) {
	ended, slots := map[*member]chan struct{}{}, make(chan struct{}, e.Parallel)
	for _, m := range e.members {
		ended[m], m.err, m.skipped = make(chan struct{}), nil, ""
	}
	var all sync.WaitGroup
	for _, m := range e.members {
		all.Go(func() {
			defer close(ended[m])
			for _, earlier := range m.after {
				if <-ended[earlier]; earlier.err != nil {
					m.skipped = cmp.Or(m.skipped, earlier.label+" did not finish")
				}
				m.skipped = cmp.Or(m.skipped, earlier.skipped)
			}
			slots <- struct{}{}
			defer func() { <-slots }()
			if ctx.Err() != nil {
				m.skipped = cmp.Or(m.skipped, "the run was interrupted")
			}
			if m.skipped == "" {
				m.err = step(m)
			}
		})
	}
	all.Wait()
}
