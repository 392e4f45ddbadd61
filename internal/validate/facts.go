package validate

import (
	"net/netip"
	"strings"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/region"
	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/schema"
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

func (e *stackCheck) claim(at eval.Origin, scope, text string) claim {
	return claim{at: e.Stamp(finding.Finding{Severity: finding.Error, Place: at.Place()}), scope: scope, text: text}
}

// collectClaims passes over inputs that have a finding, which would only be found wrong again.
func (e *stackCheck) collectClaims(r *resource, regionName string, findings []finding.Finding) {
	for _, field := range r.Type.Inputs().Fields {
		if !field.Unique && !field.AddressRange {
			continue
		}
		v := r.Inputs.Field(field.Name)
		text, known := v.KnownString()
		for _, f := range findings {
			known = known && (f.Input != field.Name || f.Severity != finding.Error)
		}
		e.Input = field.Name
		if prefix, err := netip.ParsePrefix(text); known && field.AddressRange && err == nil {
			taken := e.claim(v.Origin, e.Program.File.Name+"/"+e.Stack, text)
			taken.prefix = prefix
			e.facts.ranges = append(e.facts.ranges, taken)
		} else if known && field.Unique {
			e.facts.names = append(e.facts.names, e.claim(v.Origin, region.Partition(regionName)+" "+r.Type.Token+" "+field.Name, text))
		}
		e.Input = ""
	}
}

func (e *stackCheck) checkStackName(r *resource) {
	const mostParts = 3
	name := e.StackName(r.Resource)
	filled, _ := name.Fill("x")
	parts := strings.Split(filled, "/")
	for _, part := range parts {
		if _, stray := kit.Stray(part, "_.-"); stray || part == "" || len(parts) > mostParts {
			e.Fail(name.Origin, schema.RuleBadValue, "write ORGANIZATION/PROJECT/STACK; without Pulumi Cloud, the organization is organization",
				"%s cannot be a stack's name", name)
			return
		}
	}
}

func (e *stackCheck) collectReads() {
	for _, read := range e.Reads {
		if project, _ := e.ReferencedStack(read.Reference); project != "" {
			claimed := e.claim(read.At, project, read.Output)
			claimed.at.Resource, claimed.at.Input = read.Resource, read.Input
			e.facts.reads = append(e.facts.reads, claimed)
		}
	}
}
