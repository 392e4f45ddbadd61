package validate

import (
	"slices"
	"strings"

	"github.com/pulumi/pulumi-yaml/pkg/pulumiyaml/ast"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/settings"
)

// Limits on what references and functions expand to, in bytes.
const (
	MaxValueBytes     = 4 << 20
	MaxEvaluatedBytes = 64 << 20
)

// evaluation runs a blueprint with one stack's values, as Pulumi's interpreter
// would. Unlike it, it keeps each value's place and carries on past a mistake.
type evaluation struct {
	source   *source
	settings settings.Settings
	stack    string
	// stackFile is nil for a stack that has none.
	stackFile *load.File
	findings  []finding.Finding

	config map[string]*setting
	values map[*symbol]*value
	spent  int
	// resource and input say what is being evaluated, for findings.
	resource, input string

	defaultAWS awsScope
	// noDefault lists the packages whose default provider the stack disables.
	noDefault   []string
	urns        map[urnKey]*resource
	needsRegion []string
	needsConfig []string
	facts       facts
}

func (s *source) evaluate(stack string, rules settings.Settings) *evaluation {
	e := &evaluation{
		source: s, settings: rules, stack: stack, stackFile: s.Stack(stack),
		config: map[string]*setting{}, values: make(map[*symbol]*value, len(s.order)), urns: map[urnKey]*resource{},
	}
	if s.abandoned {
		return e
	}
	e.readConfig()
	for _, sym := range s.order {
		if sym.isResource {
			e.values[sym] = newValue(e.register(sym), e.at(sym.key))
		} else if e.values[sym] = e.eval(sym.node); sym.cyclic {
			e.values[sym] = newValue(invalid{}, e.at(sym.node))
		}
	}
	e.checkAliases()
	for _, node := range load.Pairs(s.section("outputs")) {
		e.eval(node)
	}
	return e
}

func (e *evaluation) at(node *yaml.Node) origin { return origin{e.source.file, node} }

// fail reports an error, and returns the value that stands for it from then on.
func (e *evaluation) fail(at origin, rule, hint, format string, args ...any) *value {
	e.add(at.file.Error(at.node, rule, hint, format, args...))
	return newValue(invalid{}, at)
}

func (e *evaluation) add(f finding.Finding) {
	e.findings = finding.Append(e.findings, e.stamp(f))
	e.source.abandoned = e.source.abandoned || len(e.findings) > finding.Most
}

// stamp says in a finding what is being evaluated.
func (e *evaluation) stamp(f finding.Finding) finding.Finding {
	f.Project, f.Resource, f.Input, f.Stacks = e.source.project, e.resource, e.input, []string{e.stack}
	return f
}

// soften makes the last finding a warning.
func (e *evaluation) soften() {
	last := &e.findings[len(e.findings)-1]
	last.Severity, last.Binding = finding.Warning, false
}

// relate adds another place to the last finding, unless that is where it already points.
func (e *evaluation) relate(at origin, note string) {
	if at.file == nil {
		return
	}
	last := &e.findings[len(e.findings)-1]
	if place := at.place(); place.File != last.File || place.Line != last.Line {
		last.Related = append(last.Related, finding.Related{Place: place, Note: note})
	}
}

// afford counts a copy of a value against the limits, and reports the first to pass one.
func (e *evaluation) afford(weight, depth int, at origin) bool {
	if e.source.abandoned {
		return false
	}
	e.spent += weight
	const hint = "look for variables that repeat one another, or split the blueprint"
	switch {
	case weight > MaxValueBytes:
		e.fail(at, load.RuleLimit, hint, "this value grows past %d MiB", MaxValueBytes>>20)
	case e.spent > MaxEvaluatedBytes:
		e.fail(at, load.RuleLimit, hint, "references expand to more than %d MiB in all", MaxEvaluatedBytes>>20)
	case depth > load.MaxDepth:
		e.fail(at, load.RuleLimit, hint, "this value is nested more than %d levels deep", load.MaxDepth)
	default:
		return true
	}
	e.source.abandoned = true
	return false
}

func (e *evaluation) eval(node *yaml.Node) *value {
	at := e.at(node)
	switch {
	case load.Refused(node) || e.source.refused[node] || e.source.abandoned:
		return newValue(invalid{}, at)
	case node.Kind == yaml.SequenceNode:
		items := make([]*value, len(node.Content))
		for i, item := range node.Content {
			items[i] = e.eval(item)
		}
		return newValue(items, at)
	case node.Kind == yaml.MappingNode && len(node.Content) == 2 && isFunctionName(node.Content[0].Value):
		return e.call(node.Content[0], node.Content[1])
	case node.Kind == yaml.MappingNode:
		return e.evalObject(node)
	}
	switch parts := e.source.interpolations[node]; {
	case parts == nil:
		v := newValue(load.Scalar(node), at)
		v.literal = true
		return v
	case isSymbol(parts):
		return e.reference(parts[0].Value, at)
	default:
		return e.interpolate(parts, at)
	}
}

func (e *evaluation) evalObject(node *yaml.Node) *value {
	fields := &object{entries: make([]entry, 0, len(node.Content)/2)}
	var computedKeys []*value
	for key, child := range load.Pairs(node) {
		name, isKnown := key.Value, true
		if e.source.interpolations[key] != nil || e.source.refused[key] {
			computed := e.want(e.eval(key), textShape, "a key", e.at(key))
			computedKeys = append(computedKeys, computed)
			name, isKnown = computed.data.(string)
		}
		if v := e.eval(child); isKnown {
			fields.entries = append(fields.entries, entry{name, e.at(key), v})
		}
	}
	if computedKeys == nil {
		return newValue(fields, e.at(node))
	}
	// A secret key would show in the path of a finding.
	if slices.ContainsFunc(computedKeys, func(key *value) bool { return key.open() || key.secret }) {
		return unresolved(mapShape, e.at(node), computedKeys...)
	}
	for i, entry := range fields.entries {
		if other := fields.find(entry.name); other != &fields.entries[i] {
			broken := e.fail(entry.key, load.RuleDuplicateKey, "remove or rename one of them", "two keys come to %s", kit.Quote(entry.name))
			e.relate(other.key, "the other key")
			return broken
		}
	}
	return newValue(fields, e.at(node))
}

// unresolved is the result of computing with values that are not all known.
func unresolved(shape *kit.Shape, at origin, from ...*value) *value {
	if slices.ContainsFunc(from, func(v *value) bool { return v.has(holdsInvalid) }) {
		return newValue(invalid{}, at)
	}
	return newValue(unknown{shape: shape}, at).derived(from...)
}

func (e *evaluation) interpolate(parts []ast.Interpolation, at origin) *value {
	var text strings.Builder
	var from []*value
	for _, part := range parts {
		text.WriteString(part.Text)
		if part.Value == nil {
			continue
		}
		v := e.printed(e.reference(part.Value, at), part.Value, at)
		from = append(from, v)
		text.WriteString(v.sketch())
		if text.Len() > MaxValueBytes && !e.afford(text.Len(), 0, at) {
			return newValue(invalid{}, at)
		}
	}
	return composed(text.String(), at, from)
}

// composed returns text that was put together from the sketches of other values.
func composed(text string, at origin, parts []*value) *value {
	var data any = text
	switch {
	case slices.ContainsFunc(parts, func(v *value) bool { return v.has(holdsInvalid) }):
		return newValue(invalid{}, at)
	case slices.ContainsFunc(parts, (*value).open):
		data = unknown{shape: textShape, sketch: text}
	}
	result := newValue(data, at).derived(parts...)
	result.parts = parts
	return result
}

// specimen returns text like what an unknown value will be, if all of its form is foreseen.
func (v *value) specimen() (string, bool) {
	_, isUnknown := v.data.(unknown)
	return v.sketch(), isUnknown && !strings.Contains(v.sketch(), unknownMark)
}

// sketch returns text as far as it is known.
func (v *value) sketch() string {
	if text, known := v.data.(string); known {
		return text
	}
	if open, _ := v.data.(unknown); open.sketch != "" {
		return open.sketch
	}
	return unknownMark
}
