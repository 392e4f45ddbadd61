package eval

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/quickfix"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/schema"
	"github.com/secopslog/blueprint/internal/yamledit"
)

// ConfigValue is one config key's value in one stack.
type ConfigValue struct {
	// Key is where it is set, or else declared.
	Key Origin
	// Written is the value as its file has it, which is what a provider gets.
	Written *Value
	// Read is the value as a reference gets it. It is nil until one does.
	Read *Value
}

// ReadConfig gives each config key its value in the stack.
func (e *Evaluation) ReadConfig() {
	if e.Program.Abandoned {
		return
	}
	if e.StackFile != nil {
		e.readStackFile()
	}
	for _, d := range e.Program.declarations {
		e.resolveConfig(d)
	}
	for _, d := range e.Program.declarations {
		if strings.Contains(d.name, ".") {
			e.resolveDotted(d)
		}
	}
}

// StackUnreadable reports whether the stack file's values are lost to a mistake that is reported.
func (e *Evaluation) StackUnreadable() bool {
	if e.StackFile == nil {
		return false
	}
	root := e.StackFile.Root
	values := load.Get(root, "config")
	return e.StackFile.Broken() || root != nil && root.Kind != yaml.MappingNode ||
		values != nil && values.Kind != yaml.MappingNode && values.ShortTag() != "!!null"
}

func (e *Evaluation) readStackFile() {
	file := e.StackFile
	file.HideKeys(e.Program.secretKeys)
	for key, node := range load.Pairs(load.Get(file.Root, "config")) {
		name, wellFormed := e.Program.ConfigName(key.Value)
		at := Origin{file, key}
		if e.Program.secretKeys[name] {
			file.Hide(node)
		}
		switch first := e.Config[name]; {
		case !wellFormed:
			e.Fail(at, schema.RuleBadValue, configKeyHint, "%s cannot be a config key", kit.Quote(key.Value))
		case first != nil:
			e.Fail(at, load.RuleDuplicateKey, "remove one of them", "the config key %s is set twice", kit.Quote(name))
			e.Relate(first.Key, "first set here")
		case e.Program.Symbols[name] != nil || name == "pulumi":
			e.Fail(at, RuleDuplicateName, "rename one of them", "this config key would silently override the variable or resource %s", kit.Quote(name))
			if sym := e.Program.Symbols[name]; sym != nil {
				e.Relate(e.At(sym.Key), "defined here")
			}
		case !e.Program.Catalog.IsProviderKey(name) && !e.Program.knowsConfig(name):
			e.Misplaced[e.refuseUndeclared(name, at, node)] = true
		default:
			e.Config[name] = &ConfigValue{Key: at, Written: e.readConfigValue(Origin{file, node}, true)}
			e.warnOfReference(Origin{file, node})
		}
	}
}

// warnOfReference finds a stack's value that names something of the blueprint, and so was not meant as text.
func (e *Evaluation) warnOfReference(at Origin) {
	_, rest, _ := strings.Cut(load.Text(at.Node), "${")
	if name := rest[:strings.IndexAny(rest+"}", ".[}")]; name == "pulumi" || e.Program.Symbols[name] != nil || e.Program.declared[name] != nil {
		e.Fail(at, RuleExpression, "use a literal value, or compute it under variables in Pulumi.yaml", "Pulumi does not resolve references in a stack config file")
		e.DemoteToWarning()
	}
}

// Declares reports whether Pulumi.yaml declares a config key.
func (p *Program) Declares(name string) bool { return p.declared[name] != nil }

func (p *Program) knowsConfig(name string) bool {
	return p.declared[name] != nil || p.Referenced[name] || p.Referenced[p.Project+":"+name] || p.Misplaced[name] || p.Project == ""
}

// refuseUndeclared reports a key that nothing reads, and returns the key that was likely meant.
func (e *Evaluation) refuseUndeclared(name string, at Origin, node *yaml.Node) string {
	// Whatever it was meant to be, it may be a secret.
	at.File.Hide(node)
	meant := e.Program.nearest(kit.LastPart(name), func() []string {
		return slices.DeleteFunc(slices.Sorted(maps.Keys(e.Program.declared)), e.Program.Catalog.IsProviderKey)
	})
	hint, key := "remove it, or declare it under config in Pulumi.yaml", ""
	if root, _, dotted := strings.Cut(name, "."); dotted && e.Program.Referenced[root] {
		hint = "write it as a map under " + report.Clip(root) + `, or read it as ${["` + report.Clip(name) + `"]}`
	} else if meant != "" {
		key = e.Program.Project + ":" + meant
	} else if provided := e.Program.nearest(name, e.Program.Catalog.ProviderKeys); provided != "" {
		key = provided
	} else if e.Program.Catalog.ProviderKeyShape("aws:"+name) != nil {
		key = "aws:" + name
	}
	e.Fail(at, RuleUnknownConfig, schema.DidYouMean(key, hint), "the blueprint has no config key %s", kit.Quote(at.Node.Value))
	if key != "" {
		quickfix.Change(e.Last(), at.Node.Value, key)
		return meant
	}
	if _, isString := load.Scalar(node).(string); isString && !strings.ContainsAny(name, ":.") {
		declaration := yamledit.Mapping(yamledit.Text("type"), yamledit.Text("string"))
		e.Program.Editor.Add(e.Last(), "Declare it in Pulumi.yaml", e.Program.File, e.Program.File.Root, declaration, yamledit.Path{"config", name})
	}
	e.Program.Editor.Remove(e.Last(), "Remove it", at.File, at.Node)
	return meant
}

// resolveConfig gives a declared key its value in this stack, and checks it against the declaration.
func (e *Evaluation) resolveConfig(d *declaration) {
	shape := declaredShape(d.node)
	s := e.Config[d.name]
	set := s != nil
	if !set {
		s = &ConfigValue{Key: e.At(d.key)}
		e.Config[d.name] = s
	}
	// Pulumi checks a default's type even where a stack sets the key.
	var fallback *Value
	if d.fallback != nil && !d.broken {
		fallback = e.conform(d.name, e.readConfigValue(e.At(d.fallback), false), shape, true)
	}
	switch {
	case d.broken || !set && (e.Misplaced[d.name] || e.StackUnreadable()):
		s.Written = NewValue(Invalid{}, s.Key)
	case set && d.secret && !s.Written.Has(HoldsSecret|HoldsInvalid):
		s.Written = e.Fail(s.Written.Origin, RulePlaintextSecret, e.SetHint(d.name, true), "the secret %s is in plain text", report.Clip(d.name))
	case set:
		s.Written = e.conform(d.name, s.Written, shape, true)
	case fallback != nil:
		s.Written = fallback
	case e.StackFile != nil:
		s.Written = e.missingConfig(d.name, d.secret, s.Key, "declared here")
	default:
		e.NeedsConfig = append(e.NeedsConfig, d.name)
		if s.Written = NewValue(Unknown{Shape: shape}, s.Key); d.secret {
			s.Written = s.Written.asSecret()
		}
	}
}

// SetHint says how to set a config key in this stack.
func (e *Evaluation) SetHint(name string, secret bool) string {
	return "run: " + setCommand(name, secret) + " --stack " + report.Clip(e.Stack)
}

func (e *Evaluation) missingConfig(name string, secret bool, wanted Origin, note string) *Value {
	section, _ := load.Entry(e.StackFile.Root, "config")
	broken := e.Fail(Origin{e.StackFile, section}, RuleMissingConfig, e.SetHint(name, secret),
		"the stack %s has no value for %s", report.Clip(e.Stack), report.Clip(name))
	e.Relate(wanted, note)
	if key := name; !secret { // A secret is never typed into the file.
		if !strings.Contains(key, ":") {
			key = e.Program.Project + ":" + name
		}
		e.Program.Editor.Add(e.Last(), "Add "+key, e.StackFile, e.StackFile.Root, nil, yamledit.Path{"config", key})
	}
	return broken
}

func (e *Evaluation) lookupConfig(reference string, at Origin) *Value {
	name := strings.TrimPrefix(reference, e.Program.Project+":")
	s := e.Config[name]
	if s == nil {
		expected := e.Program.Catalog.ProviderKeyShape(name) != nil || e.Program.someStackSets(name)
		switch {
		case e.StackUnreadable():
			return NewValue(Invalid{}, at)
		case !expected:
			return e.unknownReference(reference, at)
		case e.StackFile == nil:
			if !slices.Contains(e.NeedsConfig, name) {
				e.NeedsConfig = append(e.NeedsConfig, name)
			}
			return NewValue(Unknown{}, at)
		}
		s = &ConfigValue{Key: at, Written: e.missingConfig(name, false, at, "used here")}
		e.Config[name] = s
	}
	d := e.Program.declared[name]
	if _, isString := s.Written.Data.(string); isString && name != reference && d != nil && d.verbatim {
		return s.Written
	}
	if s.Read == nil {
		var shape *kit.Shape
		if d != nil {
			shape = declaredShape(d.node)
		}
		s.Read = e.guessed(name, s.Written, cmp.Or(shape, e.Program.Catalog.ProviderKeyShape(name)), at)
	}
	if name != reference && d != nil && d.exactInteger {
		integer := *s.Read
		integer.exactInteger = true
		return &integer
	}
	return s.Read
}

// someStackSets reports whether any stack file sets a key, which makes it config without a declaration.
func (p *Program) someStackSets(name string) bool {
	if p.stackKeys == nil {
		p.stackKeys = map[string]bool{}
		for _, stack := range p.Blueprint.Stacks {
			for key := range load.Pairs(load.Get(stack.Root, "config")) {
				set, _ := p.ConfigName(key.Value)
				p.stackKeys[set] = true
			}
		}
	}
	return p.stackKeys[name]
}
