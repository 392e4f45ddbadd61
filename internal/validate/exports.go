package validate

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/quickfix"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/schema"
)

// project is what other blueprints can read of one. Blueprints that share a name are told apart
// only by their backends, so they are taken together.
type project struct {
	// outputs is nil if a mistake hides them.
	outputs map[string]bool
	stacks  []stackExports
	// anyStack says that there may be stacks beyond these.
	anyStack bool
	merged   bool
}

type projects map[string]*project

func (all projects) add(name string, p *project) {
	earlier := all[name]
	if earlier == nil {
		all[name] = p
		return
	}
	if !earlier.merged { // a blueprint's own may be used again
		earlier = &project{maps.Clone(earlier.outputs), slices.Clone(earlier.stacks), earlier.anyStack, true}
		all[name] = earlier
	}
	if earlier.outputs == nil || p.outputs == nil {
		earlier.outputs = nil
	} else {
		maps.Copy(earlier.outputs, p.outputs)
	}
	earlier.stacks, earlier.anyStack = append(earlier.stacks, p.stacks...), earlier.anyStack || p.anyStack
}

type stackExports struct {
	name    string
	outputs *export
}

// export is a stack's output, or a part of it, without its value. It may be nil, for one of which nothing is known.
type export struct {
	shape *kit.Shape
	// parts are those of a list or map that is written out.
	parts map[any]*export
	// source is set for a resource's output, and passedOn for another stack's.
	source   *kit.Source
	passedOn *stackOutput
}

// stackOutput leads to an output of another stack, or to a part of it. Its stack is "" if that is unknown.
type stackOutput struct {
	project, stack string
	path           kit.Path
}

// stackWire is an input that is given an output of another stack.
type stackWire struct {
	claim
	demand
	from stackOutput
	// reference is the name of the StackReference, and whole is all of the ${...}.
	reference, whole string
}

// stackRead is an output of another project that a stack reads by name.
type stackRead struct {
	claim
	project, output string
}

func (e *stackCheck) stackOutput(output eval.Output) *stackOutput {
	project, stack := e.ReferencedStack(output.Of)
	if project == "" || output.Path[0] != "outputs" {
		return nil
	}
	return &stackOutput{project, stack, output.Path[1:]}
}

func (e *stackCheck) export(v *eval.Value) *export {
	x := &export{parts: map[any]*export{}}
	if kind, known := v.Kind(); known {
		x.shape = &kit.Shape{Kind: kind}
	}
	switch data := v.Data.(type) {
	case []*eval.Value:
		for i, item := range data {
			x.parts[i] = e.export(item)
		}
	case *eval.Object:
		for _, entry := range data.Entries {
			x.parts[entry.Name] = e.export(entry.Value)
		}
	case eval.Unknown:
		if x.shape = data.Shape; data.Of != nil && data.Of.Type.Class == schema.Reference {
			x.passedOn = e.stackOutput(data.Output)
		} else if data.Of != nil {
			x.source = new(detached(e.source(data.Output)))
		}
	}
	return x
}

func (c *inputCheck) collectWire(v *eval.Value, d demand) {
	output := v.Data.(eval.Unknown).Output
	if from := c.stackOutput(output); from != nil {
		whole := report.Clip(eval.Reference(slices.Concat(kit.Path{output.Of.Key.Value, "outputs"}, from.path)))
		wire := stackWire{c.claim(v.Origin), d, *from, output.Of.Key.Value, whole}
		wire.at.Input = d.input
		c.facts.wires = append(c.facts.wires, wire)
	}
}

func (e *stackCheck) collectReads() {
	for _, read := range e.Reads {
		if project, _ := e.ReferencedStack(read.Reference); project != "" {
			claimed := stackRead{e.claim(read.At), project, read.Output}
			claimed.at.Resource, claimed.at.Input = read.Resource, read.Input
			e.facts.reads = append(e.facts.reads, claimed)
		}
	}
}

// mostSuggestions bounds the searches for a name, as each one reads them all.
const mostSuggestions = 50

func (all projects) checkReads(reads []stackRead) (findings []finding.Finding) {
	for _, read := range reads {
		p := all[read.project]
		if p == nil || p.outputs == nil || p.outputs[read.output] {
			continue
		}
		hint := "add it under outputs in that blueprint"
		var names []string
		if len(findings) < mostSuggestions && len(p.outputs) > 0 {
			names = slices.Sorted(maps.Keys(p.outputs))
			hint = kit.Suggest(read.output, names)
		}
		f := read.finding(ruleUnknownStackOutput, hint, "the blueprint %s does not export the output %s", read.project, kit.Quote(read.output))
		quickfix.RespellKey(&f, read.written, read.output, kit.Nearest(report.Clip(read.output), names), names)
		findings = append(findings, f)
	}
	return findings
}

func (all projects) checkWires(wires []stackWire) (findings []finding.Finding) {
	for _, wire := range wires {
		f := all.judge(wire.from, nil, wire.demand, wire.whole, 0)
		if f.rule == "" {
			continue
		}
		var meant []string
		if f.hint == "" && len(findings) < mostSuggestions {
			f.hint, meant = all.hintFor(wire)
		}
		findings = append(findings, wire.finding(f.rule, cmp.Or(f.hint, "read another output"), "%s", f.message))
		quickfix.Change(&findings[len(findings)-1], wire.written, meant...)
	}
	return findings
}

// candidates lists the stacks that a reference may lead to, and says whether it is sure to lead to one of them.
func (all projects) candidates(from stackOutput) (stacks []stackExports, sure bool) {
	p := all[from.project]
	if p == nil || p.outputs == nil {
		return nil, false
	}
	if named := slices.DeleteFunc(slices.Clone(p.stacks), func(s stackExports) bool { return s.name != from.stack }); len(named) > 0 {
		return named, true
	}
	return p.stacks, false
}

// judge finds the fault of another stack's output, if it has one in every stack that may be meant.
func (all projects) judge(from stackOutput, rest kit.Path, d demand, name string, hops int) (f fault) {
	const mostHops = 4 // which also ends a cycle
	stacks, sure := all.candidates(from)
	if !sure {
		d.region = ""
	}
	if hops == mostHops || hops > 0 && len(stacks) > 1 { // each hop would multiply the work
		return f
	}
	for _, stack := range stacks {
		if f = all.judgeExport(stack.outputs, slices.Concat(from.path, rest), d, name, from.project, hops); f.rule == "" {
			break
		}
	}
	return f
}

func (all projects) judgeExport(x *export, path kit.Path, d demand, name, project string, hops int) fault {
	for ; x != nil && len(x.parts) > 0 && len(path) > 0; path = path[1:] {
		x = x.parts[path[0]]
	}
	if x == nil {
		return fault{}
	}
	if x.passedOn != nil {
		return all.judge(*x.passedOn, path, d, name, hops+1)
	}
	shape := x.shape
	for ; shape != nil && len(path) > 0; path = path[1:] {
		shape = shape.Part(path[0])
	}
	if !fits(shape, d.shape) {
		return fault{rule: kit.RuleInputType.Name, message: d.input + " must be " + typeNoun(d.shape) + ", but " + name + " is " + typeNoun(shape)}
	}
	if f := d.judgeKind(shape, name); f.rule != "" {
		return f
	}
	if x.source != nil {
		return d.judgeSource(*x.source, report.Clip(x.source.Name+" of the blueprint "+project))
	}
	for _, key := range slices.SortedFunc(maps.Keys(x.parts), func(a, b any) int { return strings.Compare(kit.Path{a}.String(), kit.Path{b}.String()) }) {
		part, step := d, strings.TrimPrefix(kit.Path{"_", key}.String(), "_")
		part.input, part.shape = d.input+step, d.shape.Part(key)
		if field, isField := key.(string); isField && d.shape.Field(field) != nil {
			part.field = d.shape.Field(field)
		}
		if part.shape == nil {
			continue
		}
		if f := all.judgeExport(x.parts[key], nil, part, strings.TrimSuffix(name, "}")+step+"}", project, hops); f.rule != "" {
			return f
		}
	}
	return fault{}
}

// hintFor names the other blueprint's output that was meant, or else the one that it should export.
// It also gives the references to the former.
func (all projects) hintFor(wire stackWire) (hint string, references []string) {
	stacks, _ := all.candidates(wire.from)
	outputs := stacks[0].outputs.parts
	var read *kit.Source
	if len(wire.from.path) > 0 && outputs[wire.from.path[0]] != nil {
		read = outputs[wire.from.path[0]].source
	}
	var same, others []string
	for name, x := range outputs {
		switch reference := eval.Reference(kit.Path{wire.reference, "outputs", name}); {
		case !isMeant(x.shape, wire.shape):
		case read != nil && x.source != nil && x.source.Name == read.Name:
			same = append(same, reference)
		default:
			others = append(others, reference)
		}
	}
	if same == nil && read != nil {
		if meant := meantOutputs(read.Name, read.Entry.Outputs(), wire.shape); meant != nil {
			return "export " + meant[0] + " from the blueprint " + report.Clip(wire.from.project) + ", and read that", nil
		}
	}
	if same == nil {
		same = others
	}
	if slices.Sort(same); same == nil {
		return "", nil
	}
	return "write " + report.Clip(strings.Join(same, " or ")), same
}
