package validate

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/grammar"
	"github.com/secopslog/blueprint/internal/load"
)

// setting is one config key's value in one stack.
type setting struct {
	key origin
	// written is the value as its file has it, which is what a provider gets.
	written *value
	// read is the value as a reference gets it. It is made on first use.
	read *value
}

func (e *evaluation) readConfig() {
	misspelt := e.readStackFile()
	for _, d := range e.source.declarations {
		e.settle(d, misspelt[d.name])
	}
	e.configureProviders()
}

// stackUnreadable reports whether the stack file's values are lost to a mistake that is reported.
func (e *evaluation) stackUnreadable() bool {
	if e.stackFile == nil {
		return false
	}
	root := e.stackFile.Root
	values := load.Get(root, "config")
	return e.stackFile.Broken() || root != nil && root.Kind != yaml.MappingNode ||
		values != nil && values.Kind != yaml.MappingNode && values.ShortTag() != "!!null"
}

// readStackFile returns the declared keys that the file sets under a wrong name or in a wrong place.
func (e *evaluation) readStackFile() (misspelt map[string]bool) {
	file := e.stackFile
	if file == nil {
		return nil
	}
	misspelt = map[string]bool{}
	file.HideKeys(e.source.secretKeys)
	if _, err := tokens.ParseStackName(e.stack); err != nil {
		e.fail(origin{file, nil}, grammar.RuleBadValue, "name the stack with letters, digits, hyphens, underscores and periods",
			"%s cannot be a stack's name", kit.Quote(e.stack))
	}
	e.checkSecretsProvider()
	explain := func(_ []string, key, value *yaml.Node, unknown *finding.Finding) {
		name, _ := e.source.configName(key.Value)
		misspelt[name] = true
		for key := range load.Pairs(value) {
			inner, _ := e.source.configName(key.Value)
			misspelt[inner] = true
		}
		if !fenceKey("stack", ruleFenceConfig, key, unknown) && (strings.Contains(key.Value, ":") || e.source.declared[name] != nil) {
			unknown.Hint = "indent it under config"
		}
	}
	for _, f := range slices.Concat(file.Findings, grammar.Stack.Check(file, explain)) {
		e.add(f)
	}
	for key, node := range load.Pairs(load.Get(file.Root, "config")) {
		name, wellFormed := e.source.configName(key.Value)
		at := origin{file, key}
		if e.source.secretKeys[name] {
			file.Hide(node)
		}
		switch first := e.config[name]; {
		case !wellFormed:
			e.fail(at, grammar.RuleBadValue, configKeyHint, "%s cannot be a config key", kit.Quote(key.Value))
		case first != nil:
			e.fail(at, load.RuleDuplicateKey, "remove one of them", "the config key %s is set twice", kit.Quote(name))
			e.relate(first.key, "first set here")
		case e.source.symbols[name] != nil || name == "pulumi":
			e.fail(at, ruleDuplicateName, "rename one of them", "this config key would silently take the place of the variable or resource %s", kit.Quote(name))
			if sym := e.source.symbols[name]; sym != nil {
				e.relate(e.at(sym.key), "defined here")
			}
		case !isProviderKey(name) && !e.source.knowsConfig(name):
			misspelt[e.refuseUndeclared(name, at, node)] = true
		default:
			e.config[name] = &setting{key: at, written: e.written(origin{file, node}, true)}
			e.warnOfReference(origin{file, node})
		}
	}
	return misspelt
}

// warnOfReference finds a stack's value that names something of the blueprint, and so was not meant as text.
func (e *evaluation) warnOfReference(at origin) {
	_, rest, _ := strings.Cut(load.Text(at.node), "${")
	if name := rest[:strings.IndexAny(rest+"}", ".[}")]; name == "pulumi" || e.source.symbols[name] != nil || e.source.declared[name] != nil {
		e.fail(at, ruleExpression, "write the value out, or compute it under variables in Pulumi.yaml", "Pulumi resolves no reference in a stack file")
		e.soften()
	}
}

func (s *source) knowsConfig(name string) bool {
	return s.declared[name] != nil || s.referenced[name] || s.referenced[s.project+":"+name] || s.misplaced[name] || s.project == ""
}

// refuseUndeclared reports a key that nothing reads, and returns the key that was likely meant.
func (e *evaluation) refuseUndeclared(name string, at origin, node *yaml.Node) string {
	// Whatever it was meant to be, it may be a secret.
	at.file.Hide(node)
	meant := e.source.nearest(kit.LastPart(name), func() []string {
		return slices.DeleteFunc(slices.Sorted(maps.Keys(e.source.declared)), isProviderKey)
	})
	hint := "remove it, or declare it under config in Pulumi.yaml"
	if meant != "" {
		hint = didYouMean(e.source.project+":"+meant, "")
	} else if provided := e.source.nearest(name, providerKeys); provided != "" {
		hint = didYouMean(provided, "")
	} else if slices.Contains(providerKeys(), "aws:"+name) {
		hint = didYouMean("aws:"+name, "")
	}
	e.fail(at, ruleUnknownConfig, hint, "the blueprint has no config key %s", kit.Quote(at.node.Value))
	return meant
}

// settle gives a declared key its value in this stack, and checks it against the declaration.
func (e *evaluation) settle(d *declaration, misspelt bool) {
	shape := declaredShape(d.node)
	s := e.config[d.name]
	set := s != nil
	if !set {
		s = &setting{key: e.at(d.key)}
		e.config[d.name] = s
	}
	// Pulumi checks a default's type even where a stack sets the key.
	var fallback *value
	if d.fallback != nil && !d.broken {
		fallback = e.conform(d.name, e.written(e.at(d.fallback), false), shape, true)
	}
	switch {
	case d.broken || !set && (misspelt || e.stackUnreadable()):
		s.written = newValue(invalid{}, s.key)
	case set && d.secret && !s.written.has(holdsSecret|holdsInvalid):
		s.written = e.fail(s.written.origin, rulePlaintextSecret, e.setHint(d.name, true), "the secret %s is in plain text", grammar.Clip(d.name))
	case set:
		s.written = e.conform(d.name, s.written, shape, true)
	case fallback != nil:
		s.written = fallback
	case e.stackFile != nil:
		s.written = e.missingConfig(d.name, d.secret, s.key, "declared here")
	default:
		e.needsConfig = append(e.needsConfig, d.name)
		if s.written = newValue(unknown{shape: shape}, s.key); d.secret {
			s.written = s.written.asSecret()
		}
	}
}

func (e *evaluation) setHint(name string, secret bool) string {
	return "run: " + setCommand(name, secret) + " --stack " + grammar.Clip(e.stack)
}

func (e *evaluation) missingConfig(name string, secret bool, wanted origin, note string) *value {
	section, _ := load.Entry(e.stackFile.Root, "config")
	broken := e.fail(origin{e.stackFile, section}, ruleMissingConfig, e.setHint(name, secret),
		"the stack %s has no value for %s", grammar.Clip(e.stack), grammar.Clip(name))
	e.relate(wanted, note)
	return broken
}

func (e *evaluation) lookupConfig(reference string, at origin) *value {
	name := strings.TrimPrefix(reference, e.source.project+":")
	s := e.config[name]
	if s == nil {
		expected := slices.Contains(providerKeys(), name) || e.source.someStackSets(name)
		switch {
		case e.stackUnreadable():
			return newValue(invalid{}, at)
		case !expected:
			return e.unknownReference(reference, at)
		case e.stackFile == nil:
			if !slices.Contains(e.needsConfig, name) {
				e.needsConfig = append(e.needsConfig, name)
			}
			return newValue(unknown{}, at)
		}
		s = &setting{key: at, written: e.missingConfig(name, false, at, "used here")}
		e.config[name] = s
	}
	d := e.source.declared[name]
	if _, isText := s.written.data.(string); isText && name != reference && d != nil && d.verbatim {
		return s.written
	}
	if s.read == nil {
		var shape *kit.Shape
		if d != nil {
			shape = declaredShape(d.node)
		}
		s.read = e.guessed(name, s.written, cmp.Or(shape, providerKeyShape(name)), at)
	}
	if name != reference && d != nil && d.exactInteger {
		integer := *s.read
		integer.exactInteger = true
		return &integer
	}
	return s.read
}

// someStackSets reports whether any stack file sets a key, which makes it config without a declaration.
func (s *source) someStackSets(name string) bool {
	if s.stackKeys == nil {
		s.stackKeys = map[string]bool{}
		for _, stack := range s.Stacks {
			for key := range load.Pairs(load.Get(stack.Root, "config")) {
				set, _ := s.configName(key.Value)
				s.stackKeys[set] = true
			}
		}
	}
	return s.stackKeys[name]
}
