package eval

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/schema"
)

// Pulumi reads a declared key such as db.host twice. Its CLI takes it for a path, which a stack sets as
// db: {host: x} and a blueprint reads as ${db.host}. Its YAML host takes it for one key, which a stack sets
// as db.host: x and a blueprint reads as ${["db.host"]}. Each wants a value, so only a default satisfies both.

func (p *Program) readDotted(d *declaration, computed bool) {
	fallback := load.Get(d.node, "default")
	root, _, _ := strings.Cut(d.name, ".")
	switch {
	case fallback == nil || fallback != d.fallback || fallback.Kind != yaml.ScalarNode || computed || strings.Contains(d.key.Value, ":"):
		p.Fail(d.key, schema.RuleBadValue, "write {default: VALUE} under the key without a namespace, or choose a name without periods",
			"a config key with periods, such as %s, must have a default that is a string, an integer or a boolean", kit.Quote(d.key.Value))
	case p.Symbols[root] != nil || root == "pulumi":
		p.Fail(d.key, RuleDuplicateName, "rename one of them", "this config key would silently override the variable or resource %s", kit.Quote(root))
	default:
		return
	}
	d.broken = true
}

// resolveDotted gives both readings of a key their value.
func (e *Evaluation) resolveDotted(d *declaration) {
	path, flat := strings.Split(d.name, "."), e.Config[d.name]
	if e.Config[path[0]] == nil {
		e.Config[path[0]] = &ConfigValue{Key: e.At(d.key)}
	}
	root := e.Config[path[0]]
	switch {
	case d.broken:
		root.Written = NewValue(Invalid{}, root.Key)
		return
	case flat.Key.Node == d.key && !flat.Written.Unresolved(): // the YAML host makes no guess at the type of its default
		fallback := *flat.Written
		fallback.Literal = false
		flat.Read = &fallback
	case e.Program.Referenced[path[0]] && !e.Program.Referenced[d.name]:
		e.Fail(flat.Key, RuleUnknownConfig, "write it as a map, "+report.Clip(strings.Join(path, ": {")+": VALUE"+strings.Repeat("}", len(path)-1)),
			"Pulumi ignores this value, since ${%s} reads a key of the map %s", report.Clip(d.name), report.Clip(path[0]))
	}
	root.Written = e.withDefault(root.Written, path[1:], d)
}

// withDefault returns a config value, which may be nil, with a declaration's default at a path where it has no value.
func (e *Evaluation) withDefault(v *Value, path []string, d *declaration) *Value {
	switch {
	case len(path) == 0 && v == nil:
		return e.readConfigValue(e.At(d.fallback), false)
	case len(path) == 0:
		return e.conform(d.name, v, declaredShape(d.node), true)
	case v == nil:
		v = NewValue(&Object{}, e.At(d.key))
	case v.Unresolved():
		return v
	}
	fields, isMapping := v.Data.(*Object)
	if !isMapping {
		return e.Fail(v.Origin, schema.RuleWrongType, "write a map with the key "+report.Clip(path[0]), "%s is declared, so this must be a map", report.Clip(d.name))
	}
	entry := Entry{Name: path[0], Key: e.At(d.key)}
	if given := fields.Find(path[0]); given != nil {
		entry = *given
	}
	entry.Value = e.withDefault(entry.Value, path[1:], d)
	others := slices.DeleteFunc(slices.Clone(fields.Entries), func(other Entry) bool { return other.Name == entry.Name })
	merged := NewValue(&Object{Entries: append(others, entry)}, v.Origin)
	merged.FromConfig = true
	return merged
}
