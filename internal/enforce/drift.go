package enforce

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/resource"
	"github.com/secopslog/blueprint/policy"
)

// Drift is the security group rules that no resource of the stack manages. Pulumi's diff misses them,
// since each of a component's rules is a resource of its own. A group's outputs do list all its rules,
// but as of the last refresh, so only a list that has just been read counts as evidence.
type Drift []finding.Finding

// FindDrift looks at the preview of an update or a refresh, and adds the drift to its changes.
func (p *Policies) FindDrift(ctx context.Context, stack *engine.Stack, operation engine.Operation, options engine.Options, preview *engine.Preview) (Drift, error) {
	if operation == engine.Destroy {
		return nil, nil
	}
	values := afterRun
	if operation == engine.Up {
		values = beforeUpdate
	}
	drift := p.unmanaged(preview.Changes, preview.Pending, values)
	if justRead := (operation == engine.Refresh || options.Refresh) && len(options.Targets) == 0; len(drift) > 0 && !justRead {
		read, err := stack.Preview(ctx, engine.Refresh, engine.Options{LookOnly: true, Abandon: options.Abandon})
		if err != nil {
			return nil, fmt.Errorf("the state lists a rule of %s that the stack does not manage, and reading it from AWS failed: %w%s",
				report.Escape(drift[0].Resource), err, errorsIn(read.Result))
		}
		drift = p.unmanaged(preview.Changes, preview.Pending, asRead(read.Changes, values))
	}
	preview.Changes = drift.Mark(preview.Changes, operation)
	return drift, nil
}

func afterRun(c resource.Change) *resource.Resource { return c.New }

// beforeUpdate gives a resource as the update finds it. After a refresh, each has a second change that starts from what was read.
func beforeUpdate(c resource.Change) *resource.Resource {
	switch c.Op {
	case resource.Drift, resource.Forget:
		return nil
	case resource.Import:
		return c.New
	}
	return c.Old
}

// asRead replaces values with those that a refresh read.
func asRead(refresh []resource.Change, values func(resource.Change) *resource.Resource) func(resource.Change) *resource.Resource {
	read := map[resource.Instance]*resource.Resource{}
	for _, c := range refresh {
		read[c.Old.Instance()] = c.New
	}
	return func(c resource.Change) *resource.Resource {
		r := values(c)
		if r != nil {
			if latest, wasRead := read[r.Instance()]; wasRead {
				return latest
			}
		}
		return r
	}
}

func errorsIn(result *engine.Result) (text string) {
	for _, diagnostic := range result.Diagnostics {
		if diagnostic.Error {
			text += "\n  | " + report.Escape(diagnostic.Message)
		}
	}
	return text
}

func (p *Policies) unmanaged(changes []resource.Change, pending []engine.Pending, values func(resource.Change) *resource.Resource) Drift {
	var resources []policy.Resource
	inputs := map[string]property.Map{}
	for _, c := range changes {
		if r := values(c); r != nil {
			inputs[r.URN] = r.Inputs
			resources = append(resources, policy.Resource{
				URN: c.URN, Type: c.Type, Parent: c.Parent, ID: r.ID, Inputs: policy.Known(r.Inputs), Outputs: policy.Known(r.Outputs),
				Provider:    func() property.Map { return inputs[r.Provider] },
				ContextOnly: c.Removes(), // A group takes its rules with it.
			})
		}
	}
	for _, step := range pending {
		resources = append(resources, policy.Resource{URN: step.URN, Type: step.Type, Inputs: policy.Known(step.Inputs), Unfinished: "changing"})
	}
	options := p.Options
	options.Recorded = true
	options.Rules = slices.DeleteFunc(slices.Clone(options.Rules), func(rule *policy.Rule) bool { return rule.Name != policy.UnmanagedRule })
	return slices.DeleteFunc(policy.Check(resources, options), func(f finding.Finding) bool { return f.Rule != policy.UnmanagedRule })
}

// Mark lists each of the groups as drifted.
func (d Drift) Mark(changes []resource.Change, operation engine.Operation) []resource.Change {
	for _, f := range d {
		i := slices.IndexFunc(changes, func(c resource.Change) bool { return c.URN == f.URN && c.Op == resource.Drift })
		if i < 0 {
			if i = slices.IndexFunc(changes, func(c resource.Change) bool { return c.URN == f.URN && c.New != nil }); i < 0 {
				continue
			}
			if operation == engine.Up { // The update has a change of its own for the group.
				changes, i = append(changes, changes[i]), len(changes)
				changes[i].New = changes[i].Old
			}
			changes[i].Op, changes[i].Reasons = resource.Drift, nil
		}
		if !slices.Contains(changes[i].Reasons, f.Input) {
			changes[i].Reasons = append(slices.Clip(changes[i].Reasons), f.Input)
		}
	}
	return changes
}

// String gives each rule and the command that removes it, on a line that no terminal's width may break.
func (d Drift) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s added outside the blueprint [%s]\n", report.Plural(len(d), "security group rule"), policy.UnmanagedRule)
	for _, f := range d {
		fmt.Fprintf(&text, "In %s, %s. Remove it:\n  %s\n", report.Escape(f.Resource), report.Escape(f.Message), report.Escape(f.Hint))
	}
	return text.String() + "If you need that traffic, remove the rule anyway, and then add it to the blueprint."
}

// RefreshStaleGroups reads back the groups whose outputs still list a rule that an update has removed
// or changed, which an audit would take for one added by hand.
func (p *Policies) RefreshStaleGroups(ctx context.Context, stack *engine.Stack, update *engine.Result, abandon <-chan struct{}) error {
	options := engine.Options{Abandon: abandon}
	after := slices.DeleteFunc(slices.Clone(update.Changes), func(c resource.Change) bool { return c.Op == resource.Drift })
	for _, f := range p.unmanaged(after, nil, afterRun) {
		options.Targets = append(options.Targets, f.URN)
	}
	if len(options.Targets) == 0 {
		return nil
	}
	preview, err := stack.Preview(ctx, engine.Refresh, options)
	// Forgetting a resource is left to a refresh that someone asked for.
	if err != nil || slices.ContainsFunc(preview.Changes, func(c resource.Change) bool { return c.Op == resource.Forget }) {
		return err
	}
	_, err = stack.Apply(ctx, preview, nil)
	return err
}
