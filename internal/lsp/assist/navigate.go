package assist

import (
	"slices"

	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/schema"
)

// References lists the places that name what is at a position, with or without those that define it.
func (a *Assistant) References(file string, at finding.Position, withDefinitions bool) (found []Range) {
	p := a.placeAt(file, at)
	if p == nil {
		return nil
	}
	symbols, _ := a.symbolsAt(p, at)
	for _, s := range symbols {
		if withDefinitions {
			found = append(found, s.definitions()...)
		}
		found = append(found, s.usesWithin()...)
		switch s.section {
		case "resources":
			for _, w := range a.waivers(s) {
				found = append(found, w.name)
			}
		case "outputs":
			for _, b := range a.readers(s) {
				found = append(found, b.mentions(func(m mention) bool {
					return len(m.path) > 1 && m.path[len(m.path)-1] == s.key && slices.Contains(a.mentioned(b, m), s)
				})...)
			}
		}
	}
	return found
}

// Definitions lists where what is at a position is defined. From a config key's declaration, it leads to the stacks' values.
func (a *Assistant) Definitions(file string, at finding.Position) (found []Range) {
	p := a.placeAt(file, at)
	if p == nil {
		return nil
	}
	symbols, _ := a.symbolsAt(p, at)
	for _, s := range symbols {
		if p.isKeyOf(projectFile, "config") {
			found = append(found, s.inStackFiles()...)
		} else {
			found = append(found, s.definitions()...)
		}
	}
	if m, _, isMention := p.mentionAt(at); isMention && symbols == nil && len(m.path) > 1 {
		return a.definitionsOfPart(p.blueprint, m)
	}
	if symbols == nil && p.is(projectFile, "resources", anyStep, "properties", "name") {
		return a.definitionsOfStack(p.blueprint, p.path[1])
	}
	return found
}

// definitionsOfPart finds the key of a mapping in each stack, or else the resource that has the output.
func (a *Assistant) definitionsOfPart(b *blueprint, m mention) (found []Range) {
	name, _ := m.path[len(m.path)-1].(string)
	for _, stack := range b.stacks() {
		var origin eval.Origin
		whole := a.follow(b, stack, m.path[:len(m.path)-1])
		if fields, isMapping := whole.Data.(*eval.Object); isMapping && fields.Find(name) != nil && m.path[0] != "pulumi" {
			origin = fields.Find(name).Key
		} else if part := a.part(whole, m.path[len(m.path)-1]); part.output().Of != nil {
			origin = part.evaluation.At(part.output().Of.Key)
		} else {
			continue
		}
		if where := textOf(origin.File).whole(origin.Node); !slices.Contains(found, where) {
			found = append(found, where)
		}
	}
	return found
}

// definitionsOfStack finds the blueprint that a StackReference reads.
func (a *Assistant) definitionsOfStack(b *blueprint, key any) []Range {
	name, _ := key.(string)
	e := b.evaluate("")
	if r, isResource := e.Lookup(name).Data.(*eval.Resource); isResource && r.Type != nil && r.Type.Class == schema.Reference {
		if other, _ := a.referenced(e, r); other != nil {
			return []Range{textOf(other.Project).whole(load.Get(other.Project.Root, "name"))}
		}
	}
	return nil
}
