package validate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/schema"
)

// demand is what an input asks of the value that is wired to it.
type demand struct {
	input string
	shape *kit.Shape
	// field is the nearest one that holds the input.
	field  *kit.Field
	region string
}

// fault is why a value cannot meet a demand. Its rule is "" if the value can.
type fault struct{ rule, message, hint string }

// fits reports whether a value of one shape can have the type of another.
func fits(have, want *kit.Shape) bool {
	switch {
	case have == nil || want == nil:
		return true
	case want.Kind == kit.KindText:
		return eval.IsScalar(have.Kind)
	case have.Shared != nil && want.Shared != nil:
		return *have.Shared == *want.Shared
	case have.Shared != nil, want.Shared != nil && have.Fields != nil:
		return false
	case want.Elem != nil && want.Elem.Shared != nil && have.Fields != nil: // all the levels, where one was meant
		return false
	}
	return eval.Family(have.Kind) == eval.Family(want.Kind) && fits(have.Elem, want.Elem)
}

// wrongKind finds the first part of a value that is not of a kind that the input takes there.
func wrongKind(have, want *kit.Shape) (part string, given, wanted *kit.Shape) {
	switch {
	case have == nil || want == nil:
		return "", nil, nil
	case !want.Takes(have):
		return "", have, want
	case have.Elem != nil:
		part, given, wanted = wrongKind(have.Elem, want.Elem)
		return cmp.Or(part, "each item of "), given, wanted
	}
	for _, field := range have.Fields {
		if other := want.Field(field.Name); other != nil {
			if part, given, wanted = wrongKind(field.Shape, other.Shape); given != nil {
				return part + field.Name + " of ", given, wanted
			}
		}
	}
	return "", nil, nil
}

// judgeKind says what is wrong with the kind of a value, which is called name. The caller adds the hint.
func (d demand) judgeKind(have *kit.Shape, name string) fault {
	part, given, wanted := wrongKind(have, d.shape)
	if given == nil {
		return fault{}
	}
	f := fault{rule: ruleOutputKind, message: part + d.input + " must be " + wanted.KindNoun() + ", but " + part + name + " is " + given.KindNoun()}
	if part == "" && slices.Contains(given.Kinds, "IP address") && slices.Contains(wanted.Kinds, "CIDR range") {
		f.hint = "add a prefix length; " + name + "/32 matches only that address"
	}
	return f
}

// judgeSource holds the resource behind a value, which is called name, to what the input needs of it.
func (d demand) judgeSource(source kit.Source, name string) fault {
	needs, item, inList := strings.Cut(d.field.SourceNeeds, ":")
	there, judged := source.Target.Region, source.Entry.Inputs().Field(needs) != nil && !source.Input(needs).Unknown()
	mayBeItem := func(v kit.Value) bool { text, _ := v.Text(); return text == item || !v.Literal() }
	// An id, such as vpcId, means something only in its own region.
	regional := needs != "" || strings.HasSuffix(d.field.Name, "Id") || strings.HasSuffix(d.field.Name, "Ids")
	switch {
	case judged && inList && !slices.ContainsFunc(source.Input(needs).Items(), mayBeItem):
		return fault{kit.RuleConflictingInputs.Name, d.input + " refers to " + name + ", whose " + needs + " do not include " + item, "add " + item + " to the " + needs + " input of " + name}
	case judged && !inList && !source.Input(needs).True():
		return fault{kit.RuleConflictingInputs.Name, d.input + " refers to " + name + ", which does not have " + needs, "set " + needs + ": true on " + name}
	case regional && there != "" && d.region != "" && there != d.region:
		return fault{kit.RuleConflictingInputs.Name, d.input + " refers to " + name + ", which is in " + there + ", not in " + d.region, "use a resource in " + d.region}
	}
	return fault{}
}

// isMeant reports whether a value is just what an input asks for, and not merely one that it cannot refuse.
func isMeant(have, want *kit.Shape) bool {
	switch {
	case have == nil || !fits(have, want):
		return false
	case want.Elem != nil:
		return isMeant(have.Elem, want.Elem)
	}
	return have.Shared != nil || slices.ContainsFunc(have.Kinds, func(kind string) bool { return slices.Contains(want.Kinds, kind) })
}

// meantOutputs lists the references to those outputs of a resource, or else to items of them, that an input asks for.
func meantOutputs(name string, outputs, want *kit.Shape) []string {
	var whole, items []string
	var search func(path string, have *kit.Shape)
	search = func(path string, have *kit.Shape) {
		switch {
		case isMeant(have, want):
			whole = append(whole, "${"+path+"}")
		case have.Kind == kit.KindList && isMeant(have.Elem, want):
			items = append(items, "${"+path+"[0]}")
		case have.Shared == nil:
			for _, field := range have.Fields {
				search(path+"."+field.Name, field.Shape)
			}
		}
	}
	search(report.Clip(name), outputs)
	if whole == nil {
		return items
	}
	return whole
}

// hintFor names the outputs of a resource that were meant, or else a type that has one.
func (c *inputCheck) hintFor(r *eval.Resource, want *kit.Shape, otherwise string) string {
	if r == nil || r.Type == nil {
		return otherwise
	}
	if meant := meantOutputs(r.Key.Value, r.Type.Outputs(), want); meant != nil {
		return "write " + strings.Join(meant, " or ")
	}
	for _, t := range c.Program.Catalog.Types() {
		if meant := meantOutputs("NAME", t.Outputs(), want); meant != nil {
			return report.Clip(r.Key.Value) + " has no output of that kind; use " + meant[0] + " of " + kit.WithArticle(t.Name())
		}
	}
	return otherwise
}

// checkWire reports an unknown value that cannot be right for its input.
func (c *inputCheck) checkWire(v *eval.Value, shape *kit.Shape, path kit.Path) (sound bool) {
	unknown := v.Data.(eval.Unknown)
	if !fits(unknown.Shape, shape) {
		return c.mismatch(v, shape, path, "use a value of that type")
	}
	for _, choice := range unknown.Choices {
		if c.convert(choice, shape, path); c.reported[choice] {
			return false
		}
	}
	if _, foreseen := v.Example(); v.Has(eval.HoldsOutput) && !foreseen && !isMeant(unknown.Shape, shape) {
		c.Unjudged = c.Unjudged || unknown.Of == nil || unknown.Of.Type.InCatalog()
	}
	if unknown.Of == nil || c.field == nil {
		return true
	}
	d := demand{report.Clip(path.String()), shape, c.field, c.region}
	if unknown.Of.Type.Class == schema.Reference {
		c.collectWire(v, d)
		return true
	}
	if f := d.judgeKind(unknown.Shape, report.Clip(unknown.String())); f.rule != "" {
		if c.field.Unique { // The output of that very kind is a name that is taken.
			f.hint = "use a new name, or omit " + d.input + " to get a generated name"
		}
		c.failInput(v.Origin, path, f.rule, cmp.Or(f.hint, c.hintFor(unknown.Of, shape, "use "+shape.Leaf().KindNoun())), f.message)
		if f.hint == "" {
			c.offerOutputs(v.Origin, unknown.Of, shape)
		}
		return false
	}
	if f := d.judgeSource(c.source(unknown.Output), report.Clip(unknown.Of.Key.Value)); f.rule != "" {
		c.failInput(v.Origin, path, f.rule, f.hint, f.message)
		c.Relate(c.At(unknown.Of.Key), "defined here")
	}
	return true
}

func (e *stackCheck) source(output eval.Output) kit.Source {
	r := e.registered[output.Of]
	return kit.Source{Name: r.Key.Value, Entry: r.Type.Entry, Output: output.Path, Target: r.target, Inputs: r.known}
}

// withProvenance lets a component's checks see what is behind an unknown value.
func (e *stackCheck) withProvenance(converted property.Value, v *eval.Value) property.Value {
	unknown, isUnknown := v.Data.(eval.Unknown)
	if !isUnknown {
		return converted
	}
	provenance := kit.Provenance{Identity: v.Identity(), Whole: unknown.Of != nil}
	for _, output := range v.Outputs() {
		provenance.Sources = append(provenance.Sources, e.source(output))
	}
	return e.provenances.Attach(converted, provenance)
}
