package eval

import (
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/schema"
)

// Limits on what references and functions expand to, in bytes.
const (
	MaxValueBytes     = 4 << 20
	MaxEvaluatedBytes = 64 << 20
)

// Evaluation is a blueprint with one stack's values.
type Evaluation struct {
	Program *Program
	Stack   string
	// StackFile is nil for a stack that has none.
	StackFile *load.File
	Findings  []finding.Finding
	// Resource and Input say what new findings are about.
	Resource, Input string

	// Config is keyed as references are: without the project's own namespace.
	Config map[string]*ConfigValue
	// NeedsConfig lists the config keys that are unknown because the stack has no file.
	NeedsConfig []string
	// Misplaced holds the config keys that the stack file sets under a wrong name or in a wrong place.
	// They are reported there, and not again as missing.
	Misplaced map[string]bool
	// Resources are in the order of evaluation.
	Resources []*Resource
	// Outputs are the stack's own.
	Outputs Object
	// Reads lists each reference to another stack's output.
	Reads []Read
	// Unjudged says that an output is used in a way that only its value can prove right.
	Unjudged bool

	values map[*Symbol]*Value
	// defining is the variable or resource that is being evaluated, if any.
	defining *Symbol
	spent    int
}

// Evaluate runs a blueprint with the values of one stack, which need not have a file, and applies no rules.
func Evaluate(catalog *kit.Catalog, b *load.Blueprint, stack string) *Evaluation {
	p := NewProgram(schema.For(catalog), b)
	p.Parse()
	e := p.NewEvaluation(stack)
	e.ReadConfig()
	e.Run(func(r *Resource) {
		for key, option := range load.Pairs(load.Get(r.Node, "options")) {
			if !slices.Contains(literalOptions, key.Value) {
				e.Eval(option)
			}
		}
	})
	return e
}

// NewEvaluation starts on one stack of a parsed program. Call ReadConfig, then Run.
func (p *Program) NewEvaluation(stack string) *Evaluation {
	return &Evaluation{
		Program: p, Stack: stack, StackFile: p.Blueprint.Stack(stack),
		Config: map[string]*ConfigValue{}, Misplaced: map[string]bool{}, values: make(map[*Symbol]*Value, len(p.Order)),
	}
}

// Run evaluates variables, resources and outputs. It calls register for each resource once its inputs have
// their values and before anything reads its outputs, which is also when its options can be evaluated.
func (e *Evaluation) Run(register func(*Resource)) {
	for _, sym := range e.Program.Order {
		if e.defining = sym; sym.isResource {
			e.Resource = sym.Name
			r := &Resource{Symbol: sym, Inputs: e.evalInputs(sym)}
			register(r)
			e.Resource, e.Resources, e.values[sym] = "", append(e.Resources, r), NewValue(r, e.At(sym.Key))
		} else if e.values[sym] = e.Eval(sym.Node); sym.cyclic {
			e.values[sym] = NewValue(Invalid{}, e.At(sym.Node))
		}
	}
	e.defining = nil
	for key, node := range load.Pairs(e.Program.Section("outputs")) {
		e.Outputs.Entries = append(e.Outputs.Entries, Entry{key.Value, e.At(key), e.Eval(node)})
	}
}

// At returns the origin of a node of Pulumi.yaml.
func (e *Evaluation) At(node *yaml.Node) Origin { return Origin{e.Program.File, node} }

// Fail reports an error, and returns the value that stands for it from then on.
func (e *Evaluation) Fail(at Origin, rule, hint, format string, args ...any) *Value {
	e.Add(at.File.Error(at.Node, rule, hint, format, args...))
	return NewValue(Invalid{}, at)
}

// Add reports a finding.
func (e *Evaluation) Add(f finding.Finding) {
	e.Findings = finding.Append(e.Findings, e.Stamp(f))
	e.Program.Abandoned = e.Program.Abandoned || len(e.Findings) > finding.Most
}

// Stamp says in a finding what is being evaluated.
func (e *Evaluation) Stamp(f finding.Finding) finding.Finding {
	f.Project, f.Resource, f.Input, f.Stacks = e.Program.Project, e.Resource, e.Input, []string{e.Stack}
	return f
}

// Last returns the finding that was reported last.
func (e *Evaluation) Last() *finding.Finding { return &e.Findings[len(e.Findings)-1] }

// DemoteToWarning makes the last finding a warning.
func (e *Evaluation) DemoteToWarning() {
	last := e.Last()
	last.Severity, last.Unwaivable = finding.Warning, false
}

// Relate adds another place to the last finding, unless that is where it already points.
func (e *Evaluation) Relate(at Origin, note string) {
	if at.File == nil {
		return
	}
	last := e.Last()
	if place := at.Place(); place.File != last.File || place.Line != last.Line {
		last.Related = append(last.Related, finding.Related{Place: place, Note: note})
	}
}

// ChargeBudget counts a copy of a value against the limits, and reports the first to pass one.
func (e *Evaluation) ChargeBudget(weight, depth int, at Origin) bool {
	if e.Program.Abandoned {
		return false
	}
	e.spent += weight
	const hint = "look for variables that include other variables many times, or split the blueprint"
	switch {
	case weight > MaxValueBytes:
		e.Fail(at, load.RuleLimit, hint, "this value grows past %d MiB", MaxValueBytes>>20)
	case e.spent > MaxEvaluatedBytes:
		e.Fail(at, load.RuleLimit, hint, "references expand to more than %d MiB in all", MaxEvaluatedBytes>>20)
	case depth > load.MaxDepth:
		e.Fail(at, load.RuleLimit, hint, "this value is nested more than %d levels deep", load.MaxDepth)
	default:
		return true
	}
	e.Program.Abandoned = true
	return false
}

// Eval returns the value of an expression of Pulumi.yaml.
func (e *Evaluation) Eval(node *yaml.Node) *Value {
	at := e.At(node)
	switch {
	case load.Refused(node) || e.Program.Refused[node] || e.Program.Abandoned:
		return NewValue(Invalid{}, at)
	case node.Kind == yaml.SequenceNode:
		items := make([]*Value, len(node.Content))
		for i, item := range node.Content {
			items[i] = e.Eval(item)
		}
		return NewValue(items, at)
	case node.Kind == yaml.MappingNode && len(node.Content) == 2 && isFunctionName(node.Content[0].Value):
		return e.call(node.Content[0], node.Content[1])
	case node.Kind == yaml.MappingNode:
		return e.evalObject(node)
	}
	switch parts := e.Program.interpolations[node]; {
	case parts == nil:
		v := NewValue(load.Scalar(node), at)
		v.Literal = true
		return v
	case isSymbol(parts):
		return e.reference(parts[0].Value, at)
	default:
		return e.interpolate(parts, at)
	}
}

func (e *Evaluation) evalObject(node *yaml.Node) *Value {
	fields := &Object{Entries: make([]Entry, 0, len(node.Content)/2)}
	var computedKeys []*Value
	for key, child := range load.Pairs(node) {
		name, isKnown := key.Value, true
		if e.Program.interpolations[key] != nil || e.Program.Refused[key] {
			computed := e.Want(e.Eval(key), schema.String, "a key", e.At(key))
			computedKeys = append(computedKeys, computed)
			name, isKnown = computed.Data.(string)
		}
		if v := e.Eval(child); isKnown {
			fields.Entries = append(fields.Entries, Entry{name, e.At(key), v})
		}
	}
	if computedKeys == nil {
		return NewValue(fields, e.At(node))
	}
	// A secret key would show in the path of a finding.
	if slices.ContainsFunc(computedKeys, func(key *Value) bool { return key.Unresolved() || key.Secret }) {
		return unknownFrom(schema.Map, e.At(node), computedKeys...)
	}
	for i, entry := range fields.Entries {
		if other := fields.Find(entry.Name); other != &fields.Entries[i] {
			broken := e.Fail(entry.Key, load.RuleDuplicateKey, "remove or rename one of them", "two keys evaluate to %s", kit.Quote(entry.Name))
			e.Relate(other.Key, "the other key")
			return broken
		}
	}
	return NewValue(fields, e.At(node))
}

// unknownFrom is the result of computing with values that are not all known.
func unknownFrom(shape *kit.Shape, at Origin, from ...*Value) *Value {
	if slices.ContainsFunc(from, func(v *Value) bool { return v.Has(HoldsInvalid) }) {
		return NewValue(Invalid{}, at)
	}
	return NewValue(Unknown{Shape: shape}, at).derived(from...)
}
