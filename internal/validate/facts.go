package validate

import (
	"cmp"
	"net/netip"
	"strings"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/region"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/grammar"
)

// facts are what the rules across blueprints need, so that the files can be let go.
type facts struct {
	names  []claim
	ranges []claim
	reads  []claim
}

// claim is a unique name or an address range that a stack takes, or an output that it reads.
type claim struct {
	// at is the finding to be, with its place, stack and resource filled in.
	at finding.Finding
	// scope is the partition of a name, the blueprint and stack of a range, or the project that is read.
	scope  string
	text   string
	prefix netip.Prefix
}

func (f *facts) merge(other facts) {
	f.names = append(f.names, other.names...)
	f.ranges = append(f.ranges, other.ranges...)
	f.reads = append(f.reads, other.reads...)
}

func (e *evaluation) claim(at origin, scope, text string) claim {
	return claim{at: e.stamp(finding.Finding{Severity: finding.Error, Place: at.place()}), scope: scope, text: text}
}

// collectClaims passes over inputs that have a finding, which would only be found wrong again.
func (e *evaluation) collectClaims(r *resource, regionName string, findings []finding.Finding) {
	for _, field := range r.typ.Inputs().Fields {
		if !field.Unique && !field.AddressRange {
			continue
		}
		v := r.inputs.field(field.Name)
		text, known := v.text()
		for _, f := range findings {
			known = known && (f.Input != field.Name || f.Severity != finding.Error)
		}
		e.input = field.Name
		if prefix, err := netip.ParsePrefix(text); known && field.AddressRange && err == nil {
			taken := e.claim(v.origin, e.source.file.Name+"\x00"+e.stack, text)
			taken.prefix = prefix
			e.facts.ranges = append(e.facts.ranges, taken)
		} else if known && field.Unique {
			e.facts.names = append(e.facts.names, e.claim(v.origin, region.Partition(regionName)+" "+r.typ.Token+" "+field.Name, text))
		}
		e.input = ""
	}
}

// stackName returns the parts of the name that a StackReference reads, as far as they are known.
func (r *resource) stackName() []string {
	if name := r.inputs.field("name"); name != nil {
		return strings.Split(name.sketch(), "/")
	}
	return strings.Split(r.key.Value, "/")
}

func (e *evaluation) checkStackName(r *resource) {
	const mostParts = 3
	parts := r.stackName()
	for _, part := range parts {
		if _, stray := kit.Stray(part, "_.-"+unknownMark); stray || part == "" || len(parts) > mostParts {
			name := cmp.Or(r.inputs.field("name"), newValue(r.key.Value, e.at(r.key)))
			e.fail(name.origin, grammar.RuleBadValue, "write ORGANIZATION/PROJECT/STACK; without Pulumi Cloud, the organization is organization",
				"%s cannot be a stack's name", name)
			return
		}
	}
}

func (e *evaluation) readStackOutput(reference *resource, output string, at origin) {
	project := e.source.project
	switch parts := reference.stackName(); {
	case len(parts) == 3:
		project = parts[1]
	case strings.Contains(strings.Join(parts, ""), unknownMark): // the unknown part may name a project
		return
	}
	e.facts.reads = append(e.facts.reads, e.claim(at, project, output))
}
