package summary

import (
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/display"
	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/resource"
	"github.com/secopslog/blueprint/internal/schema"
)

// resources holds a blueprint's by the names in their URNs, which two of different types may share.
type resources map[string][]*eval.Resource

func resourcesOf(e *eval.Evaluation) resources {
	byName := resources{}
	if e != nil {
		for _, r := range e.Resources {
			byName[r.Name] = append(byName[r.Name], r)
		}
	}
	return byName
}

func (byName resources) find(deployed *resource.Resource) *eval.Resource {
	if deployed == nil {
		return nil
	}
	named := byName[deployed.Name]
	if i := slices.IndexFunc(named, func(r *eval.Resource) bool {
		return len(named) == 1 || r.Type != nil && r.Type.Token == deployed.Type
	}); i >= 0 {
		return named[i]
	}
	return nil
}

// edits is what differs in the inputs of one of the blueprint's resources.
type edits struct {
	differences []display.Difference
	follows     []followed
	// complete says that the inputs on both sides are known.
	complete bool
}

// followed is an output that an input reads as before, and whose value changes.
type followed struct {
	input, reference string
	// values are shown for another stack's output, which has no entry of its own to explain it.
	values []display.Difference
}

func (f followed) line() Line {
	if len(f.values) == 1 && f.values[0].Path == "value" && f.values[0].Old != "" && f.values[0].New != "" {
		return newLine(rankValue, "%s changes with %s: %s → %s", f.input, f.reference, f.values[0].Old, f.values[0].New)
	}
	return newLine(rankValue, "%s changes with %s", f.input, f.reference)
}

func (s *summarizer) edits(g *group) (e edits) {
	owner := g.owner
	next := s.next.find(owner.New)
	if next == nil {
		return e
	}
	after, reads := next.Written()
	var before property.Map
	if former := s.former.find(owner.Old); former != nil {
		before, _ = former.Written()
		e.complete = true
	} else if e.complete = owner.Old == nil; !e.complete {
		before, e.complete = owner.Old.Written()
	}
	switch {
	case e.complete:
		e.differences = display.Differences(before, after)
	case owner.New.Custom && slices.Contains(g.changes, owner): // The state has its inputs, with references resolved.
		e.differences, e.complete = s.differences(owner), true
		return e
	}
	if g.changes == nil || owner.Old == nil {
		return e
	}
	for _, read := range reads {
		f := followed{input: read.Input, reference: read.String()}
		source := s.changeOf(read.Of)
		if source == nil || source.Old == nil || e.complete && !mentions(before.Get(f.input), f.reference) ||
			slices.ContainsFunc(e.follows, func(other followed) bool { return other.input == f.input && other.reference == f.reference }) {
			continue
		}
		if was, is := outputAt(source.Old, read.Path), outputAt(source.New, read.Path); !kit.Equal(was, is) {
			if source.Type == schema.StackReference {
				f.values = display.Differences(property.Map{}.Set("value", was), property.Map{}.Set("value", is))
			}
			e.follows = append(e.follows, f)
		}
	}
	return e
}

func mentions(v property.Value, reference string) (found bool) {
	kit.MapElements(v, func(_ any, element property.Value) property.Value {
		found = found || mentions(element, reference)
		return element
	})
	return found || v.Secret() || v.IsString() && strings.Contains(v.AsString(), reference)
}

// outputAt takes a whole list where the position is not known. A part of a secret is secret.
func outputAt(r *resource.Resource, path kit.Path) property.Value {
	if i := slices.Index(path, any(-1)); i >= 0 {
		path = path[:i]
	}
	if path[0] == "id" && r.Custom {
		return property.New(r.ID)
	}
	return kit.At(r.Outputs, path...).WithSecret(kit.Inspect(property.New(r.Outputs), path...).Secret())
}

func (s *summarizer) changeOf(r *eval.Resource) *resource.Change {
	for _, urn := range s.tree.Resolve(r.Name) {
		if change := s.tree.Find(urn); s.next.find(change.New) == r {
			return change
		}
	}
	return nil
}
