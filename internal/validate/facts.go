package validate

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/report"
)

// facts are what the rules across blueprints need, so that the files can be let go.
type facts struct {
	names      []*takenName
	uses       []usedName
	ranges     []*takenRange
	reads      []stackRead
	wires      []stackWire
	references []referencedStack
	// quotas are counted within one stack, and not merged.
	quotas map[quotaKey]int
}

func (f *facts) merge(others ...*facts) {
	f.names = gather(f.names, others, func(f *facts) []*takenName { return f.names })
	f.uses = gather(f.uses, others, func(f *facts) []usedName { return f.uses })
	f.ranges = gather(f.ranges, others, func(f *facts) []*takenRange { return f.ranges })
	f.reads = gather(f.reads, others, func(f *facts) []stackRead { return f.reads })
	f.wires = gather(f.wires, others, func(f *facts) []stackWire { return f.wires })
	f.references = gather(f.references, others, func(f *facts) []referencedStack { return f.references })
}

// gather appends a list from each source. It allocates once, since an editor has a whole repository merged at each keystroke.
func gather[Source, T any](list []T, sources []Source, pick func(Source) []T) []T {
	more := 0
	for _, source := range sources {
		more += len(pick(source))
	}
	list = slices.Grow(list, more)
	for _, source := range sources {
		list = append(list, pick(source)...)
	}
	return list
}

// check applies the rules that span resources, stacks and blueprints.
func (f *facts) check(all projects, pools []netip.Prefix) []finding.Finding {
	return slices.Concat(checkNames(f.names, f.uses), checkRanges(f.ranges, pools), all.checkReads(f.reads), all.checkWires(f.wires), checkCycles(f.references))
}

// claim is where a fact is written.
type claim struct {
	// at is the finding to be, with its place, stack and resource filled in.
	at *finding.Finding
	// written is the scalar there, for a fix.
	written string
}

func (e *stackCheck) claim(at eval.Origin) claim {
	c := claim{new(e.Stamp(finding.Finding{Severity: finding.Error, Place: at.Place()})), load.Text(at.Node)}
	e.program.claims = append(e.program.claims, c)
	return c
}

func (c claim) finding(rule, hint, format string, args ...any) finding.Finding {
	f := *c.at
	f.Rule, f.Hint, f.Message = rule, hint, fmt.Sprintf(format, args...)
	return f
}

// seenFrom names the claim's resource for a finding at another claim.
func (c claim) seenFrom(from claim) string {
	if c.at.Project == from.at.Project && c.at.Stacks[0] == from.at.Stacks[0] {
		return report.Clip(c.at.Resource)
	}
	return report.Clip(c.at.Project + "/" + c.at.Stacks[0] + "/" + c.at.Resource)
}

func (c claim) related(note string) []finding.Related {
	return []finding.Related{{Place: c.at.Place, Note: note}}
}

// collectClaims passes over inputs that have a finding, which would only be found wrong again.
func (e *stackCheck) collectClaims(r *resource, findings []finding.Finding) {
	e.countQuotas(r)
	e.collectFieldClaims(r, r.Type.Inputs(), r.Inputs, "", findings)
}

func (e *stackCheck) collectFieldClaims(r *resource, shape *kit.Shape, object *eval.Value, prefix string, findings []finding.Finding) {
	if object.Unresolved() {
		return
	}
	for i := range shape.Fields {
		field := &shape.Fields[i]
		if !field.Unique && !field.AddressRange && (field.Kind != kit.KindObject || field.Shared != nil) {
			continue
		}
		v, input := object.Field(field.Name), prefix+field.Name
		if v == nil || slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Input == input && f.Severity == finding.Error }) {
			continue
		}
		e.Input = input
		text, _ := v.KnownString()
		switch addresses, err := netip.ParsePrefix(text); {
		case field.Kind == kit.KindObject:
			e.collectFieldClaims(r, field.Shape, v, input+".", findings)
		case field.AddressRange && err == nil:
			e.facts.ranges = append(e.facts.ranges, &takenRange{e.claim(v.Origin), e.stackID(), addresses})
		case field.Unique:
			e.collectName(r, field, v)
		}
		e.Input = ""
	}
}
