package guard

import (
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/resource"
)

// RuleBreaksReaders protects what other stacks read.
var RuleBreaksReaders = kit.Rule{
	Name: "breaks-readers",
	Why:  "A stack that reads another stack's output still uses the resource behind it, and cannot be deployed once the output is removed.",
	Fix:  "First destroy the stacks that read the output, or deploy them without the reference. Or pass --allow-destroy outputs.NAME (--allow-destroy outputs for all outputs).",
}

// allOutputs is the name by which consent is given for a stack's outputs as a whole.
const allOutputs = "outputs"

// Reader is another stack with a StackReference to the one under review.
type Reader struct {
	// Name is PROJECT/STACK.
	Name    string
	Outputs []string
	// Unknown says that it may read any output.
	Unknown bool
}

// Withdrawal is what a run takes away from the stacks that read this one.
type Withdrawal struct {
	// Stack says that the whole stack goes.
	Stack   bool
	Outputs []string

	urn string
}

// Any reports whether the stack's readers matter to the run.
func (w Withdrawal) Any() bool { return w.Stack || len(w.Outputs) > 0 }

// Withdrawn finds the outputs that a run removes. A destroy with targets removes none, so there
// they are those that hold the id of something that it deletes.
func Withdrawn(changes []resource.Change, destroying bool) (w Withdrawal) {
	for _, root := range changes {
		if root.Type != resource.StackType || root.Old == nil || root.Op == resource.Drift {
			continue
		}
		if w.urn = root.URN; root.New == nil {
			w.Stack = true
			return w
		}
		for name, value := range root.Old.Outputs.AllStable {
			if destroying && namesDeleted(value, changes) || !destroying && !value.IsNull() && root.New.Outputs.Get(name).IsNull() {
				w.Outputs = append(w.Outputs, name)
			}
		}
	}
	return w
}

func namesDeleted(value property.Value, changes []resource.Change) (found bool) {
	kit.MapElements(value, func(_ any, element property.Value) property.Value {
		found = found || namesDeleted(element, changes)
		return element
	})
	return found || value.IsString() && slices.ContainsFunc(changes, func(c resource.Change) bool {
		return c.Op == resource.Delete && c.IsCloudResource() && !c.Retains() && c.Old.ID != "" && strings.Contains(value.AsString(), c.Old.ID)
	})
}

// ReviewOutputs judges an edit of the state, which can harm only the stack's readers.
func (g Guard) ReviewOutputs(changes []resource.Change) Verdict {
	return Verdict{Losses: g.readerLosses(changes)}
}

// readerLosses are the parts of a run's withdrawal that some stack reads.
func (g Guard) readerLosses(changes []resource.Change) (losses []Loss) {
	if len(g.Readers) == 0 {
		return nil
	}
	withdrawn := Withdrawn(changes, g.Destroying)
	add := func(name, object string, reads func(Reader) (certain, possible bool)) {
		groups := map[bool]map[string]bool{true: {}, false: {}}
		for _, reader := range g.Readers {
			if certain, possible := reads(reader); certain || possible {
				groups[certain][reader.Name] = true
			}
		}
		var why []string
		if len(groups[true]) > 0 {
			why = append(why, object+" still read by "+stackList(groups[true]))
		}
		if len(groups[false]) > 0 {
			why = append(why, "any output may be read by "+stackList(groups[false]))
		}
		if why != nil {
			losses = append(losses, Loss{
				Rule: RuleBreaksReaders.Name, URN: withdrawn.urn, Type: resource.StackType, Name: name, Owner: allOutputs, Op: resource.Delete,
				Why: strings.Join(why, "; "), Subject: name, Allowed: slices.Contains(g.Consent.Destroy, name) || slices.Contains(g.Consent.Destroy, allOutputs),
			})
		}
	}
	if withdrawn.Stack {
		add(allOutputs, "this stack is", func(Reader) (bool, bool) { return true, true })
	}
	for _, output := range withdrawn.Outputs {
		add(allOutputs+"."+output, "it is", func(r Reader) (bool, bool) { return slices.Contains(r.Outputs, output), r.Unknown })
	}
	return losses
}

func stackList(names map[string]bool) string {
	const most = 20
	sorted := slices.Sorted(maps.Keys(names))
	if len(sorted) > most {
		return strings.Join(sorted[:most], ", ") + " and " + report.Plural(len(sorted)-most, "other stack")
	}
	return strings.Join(sorted, ", ")
}

func namesOutputs(name string) bool {
	return name == allOutputs || strings.HasPrefix(name, allOutputs+".")
}

// OfOutputs reports a loss of what other stacks read, as opposed to one of a resource.
func (l Loss) OfOutputs() bool { return l.Rule == RuleBreaksReaders.Name }
