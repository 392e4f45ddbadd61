package assist

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-yaml/pkg/pulumiyaml/ast"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/schema"
	"github.com/secopslog/blueprint/internal/validate"
)

// candidates collects the references that may be written in a slot.
type candidates struct {
	*Assistant
	slot slot
	// base is the steps that are typed in full, and rest the start of the next.
	base, rest string
	// brackets says that the next step is begun as ["key"].
	brackets bool
	found    []candidate
}

type candidate struct {
	// steps is the text after the base.
	steps string
	value value
	rank  rank
}

// rank orders the candidates.
type rank int

const (
	rightKind rank = iota
	rightType
	// possible is a value of an unknown type, or one that Pulumi would convert.
	possible
	wrong
	notOffered
)

// completeReference offers whole references, each with every step, so that any of them is valid as it is inserted.
func (a *Assistant) completeReference(c *cursor, s slot) (all []Completion) {
	if c.node.Value != marker {
		s.shape, s.resource = schema.String, false // it is part of a longer string
	}
	typed := strings.TrimPrefix(strings.TrimPrefix(strings.ReplaceAll(c.typed, `\"`, `"`), "$"), "{")
	list := &candidates{Assistant: a, slot: s, rest: typed}
	if at := strings.LastIndex(typed, "["); at > 0 && !strings.Contains(typed[at:], "]") {
		list.base, list.rest, list.brackets = typed[:at], strings.TrimPrefix(typed[at+1:], `"`), true
	} else if at := strings.LastIndex(typed, "."); at > 0 && !strings.Contains(typed[at:], "]") {
		list.base, list.rest = typed[:at], typed[at+1:]
	}
	if list.base == "" {
		list.addNames(c.blueprint)
	} else if parsed, _ := ast.Interpolate("${" + list.base + "}"); parsed != nil && len(parsed.Parts) == 1 && len(pathOf(parsed.Parts[0].Value)) > 0 {
		list.addParts("", a.follow(c.blueprint, "", pathOf(parsed.Parts[0].Value)), 0)
	}
	slices.SortStableFunc(list.found, func(x, y candidate) int { return int(x.rank - y.rank) })

	head, tail, oneLine := c.around()
	for _, found := range list.found {
		// Until a $ asks for references, only the likely ones join the other values.
		likely := found.rank == rightKind || found.rank == rightType && !found.value.Has(eval.HoldsOutput) && !strings.HasPrefix(found.steps, "pulumi")
		if len(all) == mostCompletions || !likely && !strings.HasPrefix(c.typed, "$") {
			continue
		}
		label := "${" + list.base + found.steps + "}"
		completion := Completion{Label: label, Kind: Reference, Edit: c.edit("", "", c.escape(label)), Filter: c.escape(label)}
		if oneLine && c.node.Style == 0 && c.quoted(head+label+tail) != head+label+tail {
			completion.Edit, completion.Filter = c.edit(head, tail, c.quoted(head+label+tail)), head+label
		}
		completion.Detail, completion.Docs = describeValue(found.value)
		all = append(all, completion)
	}
	return all
}

func (list *candidates) addNames(b *blueprint) {
	e := b.evaluate("")
	p := e.Program
	var own *eval.Symbol
	if path := list.slot.path; path[0] != "outputs" {
		name, _ := path[1].(string)
		own = p.Symbols[name]
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(e.Config)), b.catalog.IsProviderKey)
	wouldCycle := p.Dependents(own)
	for _, sym := range p.Order {
		if !wouldCycle[sym] {
			names = append(names, sym.Key.Value)
		}
	}
	names = append(names, slices.DeleteFunc(slices.Sorted(maps.Keys(e.Config)), func(name string) bool { return !b.catalog.IsProviderKey(name) })...)
	for _, name := range append(names, "pulumi") {
		if !strings.Contains(name, marker) {
			list.add(strings.TrimPrefix(stepText(name, false), "."), value{e.Lookup(name), b, e}, 0)
		}
	}
}

// add offers a value and what is inside it.
func (list *candidates) add(steps string, v value, depth int) {
	rank := list.judge(v)
	if rank != notOffered && resembles(steps, list.rest) && (rank == rightKind || depth == 0 || !strings.HasSuffix(steps, "[0]")) {
		list.found = append(list.found, candidate{steps, v, rank})
	}
	// A network or a grant is passed on whole.
	if shape := v.shape(); !list.slot.resource && (shape == nil || shape.Shared == nil) {
		list.addParts(steps, v, depth+1)
	}
}

func (list *candidates) addParts(steps string, v value, depth int) {
	const deepest = 4 // which also ends a cycle of stacks
	if depth > deepest || v.evaluation.Program.Abandoned {
		return
	}
	for _, step := range list.steps(v) {
		if part := list.part(v, step); !part.invalid() && step != marker {
			list.add(steps+stepText(step, list.brackets && depth == 0), part, depth)
		}
	}
}

// judge says how well a value suits the slot.
func (list *candidates) judge(v value) rank {
	s, have := list.slot, v.shape()
	r, isResource := v.Data.(*eval.Resource)
	switch fit := validate.FitOf(have, s.shape); {
	case s.resource && isResource && (!s.isOption("provider", "providers") || r.Type != nil && r.Type.Class == schema.Provider):
		return rightKind
	case s.resource, s.shape != nil && (isResource || v.stackReference() != nil):
		return notOffered
	case isResource, fit == validate.Refused, s.shape != nil && s.shape.Plain && v.output().Of != nil:
		return wrong
	case fit == validate.Meant:
		return rightKind
	case s.shape != nil && have != nil && s.shape.Shared == nil && eval.Family(have.Kind) == eval.Family(s.shape.Kind):
		return rightType
	}
	return possible
}

func stepText(step any, brackets bool) string {
	name, isName := step.(string)
	switch _, stray := kit.Stray(name, "_-:"); {
	case !isName:
		return fmt.Sprintf("[%d]", step)
	case stray || brackets || name == "":
		return `["` + strings.ReplaceAll(name, `"`, `\"`) + `"]`
	}
	return "." + name
}
