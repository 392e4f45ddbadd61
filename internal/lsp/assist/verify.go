package assist

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/plan"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/resource"
	"github.com/secopslog/blueprint/internal/validate"
	"github.com/secopslog/blueprint/internal/yamledit"
)

// verify tries a rename's edits: validate must find no new error, and a plan must delete and replace nothing.
// Only the plan can tell what a component makes of its name.
func (a *Assistant) verify(ctx context.Context, s symbol, edits []finding.Edit) error {
	apply := func(file *load.File) *load.File {
		own := slices.DeleteFunc(slices.Clone(edits), func(edit finding.Edit) bool { return edit.File != file.Name })
		return load.Parse(file.Name, []byte(yamledit.Apply(string(file.Text), own)))
	}
	after, settings := withFiles(s.Blueprint, apply), a.settings(s.Dir)
	for _, stack := range s.stacks() {
		before := a.errorsOf(s.Blueprint, stack, settings)
		if i := slices.IndexFunc(before, func(f finding.Finding) bool { return f.Unwaivable }); i >= 0 && s.changesURN() {
			return fmt.Errorf("a blueprint with errors cannot be planned, so fix this one first: %s:%d: %s",
				path.Base(before[i].File), before[i].Line, report.Escape(before[i].Message))
		}
		if added := newError(before, a.errorsOf(after, stack, apply(settings))); added != nil {
			return errors.New(report.Escape(added.Message) + s.otherWay())
		}
	}
	if !s.changesURN() {
		return nil
	}
	planned, err := plan.Compare(ctx, a.catalog.Components, s.Blueprint, after)
	if err != nil {
		return err
	}
	if loss := firstLoss(planned); loss != "" {
		return errors.New(report.Escape(loss) + s.otherWay())
	}
	for _, output := range changedOutputs(planned) {
		if readers := a.readers(symbol{blueprint: s.blueprint, section: "outputs", key: output}); readers != nil {
			return fmt.Errorf("the output %s would change, which could replace resources of the blueprint %s%s", kit.Quote(output), kit.Quote(readers[0].Name()), s.otherWay())
		}
	}
	return nil
}

// changedOutputs leaves out placeholders, which may be named after a resource while the real values are not.
func changedOutputs(p *plan.Plan) (names []string) {
	var known func(_ any, v property.Value) property.Value
	known = func(_ any, v property.Value) property.Value {
		if v.IsString() && kit.HasStandIn(v.AsString()) {
			return property.Value{}
		}
		return kit.MapElements(v, known)
	}
	for _, stack := range p.Stacks {
		before, after := (&engine.Result{Changes: stack.Steps}).Outputs()
		for name, was := range before.AllStable {
			if !kit.Equal(known(nil, was), known(nil, after.Get(name))) {
				names = append(names, name)
			}
		}
	}
	return names
}

// otherWay is the advice for a resource whose name in the state has to stay.
func (s symbol) otherWay() string {
	if !s.changesURN() || s.inState {
		return ""
	}
	return fmt.Sprintf(". To change only the key, add name: %s to the resource and rename it again", kit.Quote(s.key))
}

func (a *Assistant) errorsOf(b *load.Blueprint, stack string, settings *load.File) []finding.Finding {
	rules := repoconfig.Parse(settings)
	rules.Findings = nil
	found := validate.Stack(a.catalog.Components, b, stack, rules).Findings
	return slices.DeleteFunc(found, func(f finding.Finding) bool { return f.Severity != finding.Error })
}

// newError counts by rule, since a rename changes messages and places.
func newError(before, after []finding.Finding) *finding.Finding {
	spare := map[string]int{}
	for _, f := range before {
		spare[f.Rule]++
	}
	for _, f := range after {
		spare[f.Rule]--
	}
	for _, f := range after {
		if spare[f.Rule] < 0 && !slices.ContainsFunc(before, func(earlier finding.Finding) bool { return earlier.Message == f.Message && earlier.Line == f.Line }) {
			return &f
		}
	}
	return nil
}

func firstLoss(p *plan.Plan) string {
	for _, stack := range p.Stacks {
		const would = "even with an alias, the stack %s would %s the %s %s"
		if losses := stack.Verdict.Losses; len(losses) > 0 {
			return fmt.Sprintf(would, stack.Stack, losses[0].Op, kit.LastPart(losses[0].Type), kit.Quote(losses[0].Name)) + " (" + losses[0].Why + ")"
		}
		for _, change := range stack.Changes {
			if change.Op == resource.Delete || change.Op == resource.Replace {
				return fmt.Sprintf(would, stack.Stack, change.Op, kit.LastPart(change.Type), kit.Quote(change.Name))
			}
		}
		if stack.Status == plan.Failed || stack.Status == plan.Incomparable || stack.Impossible > 0 {
			why := "see blueprint plan"
			if i := slices.IndexFunc(p.Findings, func(f finding.Finding) bool { return f.Severity == finding.Error }); i >= 0 {
				why = p.Findings[i].Message
			}
			return fmt.Sprintf("the plan of the stack %s fails: %s", stack.Stack, why)
		}
	}
	return ""
}
