package validate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-yaml/pkg/pulumiyaml/ast"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/grammar"
	"github.com/secopslog/blueprint/internal/load"
)

// Limits on one blueprint, beside those of load on each file.
const (
	MaxResources = 5_000
	// MaxNames bounds config keys, variables and outputs, each.
	MaxNames = 10_000
)

// source is what is known of a blueprint whatever the stack.
type source struct {
	*load.Blueprint
	file     *load.File
	project  string
	findings []finding.Finding

	symbols map[string]*symbol
	// order holds variables and resources as Pulumi evaluates them.
	order []*symbol
	// hasDefaultProvider says that an explicit provider serves the whole catalog.
	hasDefaultProvider bool
	// declared is keyed as references are: without the project's own namespace.
	declared     map[string]*declaration
	declarations []*declaration
	secretKeys   map[string]bool
	// referenced holds the first name of every reference.
	referenced map[string]bool
	// misplaced holds names written where Pulumi does not look. They are reported
	// there, and not again where they are used.
	misplaced map[string]bool

	interpolations map[*yaml.Node][]ast.Interpolation
	refused        map[*yaml.Node]bool
	stackKeys      map[string]bool
	children       map[*yaml.Node]map[string]*yaml.Node
	suggestions    int
	// abandoned says that the file is unreadable or past a limit.
	abandoned bool
}

// symbol is a variable or a resource.
type symbol struct {
	key, node *yaml.Node
	uses      []use
	cyclic    bool

	isResource bool
	// name is the resource's name in its URN.
	name string
	// typ is nil for a type outside the fence.
	typ *grammar.Type
	// strayKeys says that inputs may have been written beside properties.
	strayKeys bool
}

// use is a reference, by its first name.
type use struct {
	name string
	at   *yaml.Node
}

func analyse(b *load.Blueprint) *source {
	s := &source{
		Blueprint: b, file: b.Project, project: b.Name(), findings: slices.Clone(b.Project.Findings),
		symbols: map[string]*symbol{}, declared: map[string]*declaration{},
		secretKeys: map[string]bool{}, referenced: map[string]bool{}, misplaced: map[string]bool{},
		interpolations: map[*yaml.Node][]ast.Interpolation{}, refused: map[*yaml.Node]bool{},
		children: map[*yaml.Node]map[string]*yaml.Node{},
	}
	s.fenceFiles()
	if s.abandoned = !s.readable(); s.abandoned {
		return s
	}
	s.findings = append(s.findings, grammar.Blueprint.Check(s.file, s.explainKey)...)
	if s.abandoned = len(s.findings) > finding.Most; s.abandoned {
		return s
	}
	s.checkHeader()
	s.readDeclarations()
	var all []*symbol
	for key, node := range load.Pairs(s.section("resources")) {
		all = append(all, s.readResource(key, node))
	}
	for key, node := range load.Pairs(s.section("variables")) {
		all = append(all, &symbol{key: key, node: node, uses: s.scan(node, nil)})
	}
	for _, node := range load.Pairs(s.section("outputs")) {
		s.scan(node, nil)
	}
	s.sort(slices.DeleteFunc(all, func(sym *symbol) bool { return !s.define(sym) }))
	return s
}

func (s *source) section(name string) *yaml.Node { return load.Get(s.file.Root, name) }

func (s *source) readable() bool {
	if s.file.Root == nil {
		if !s.file.Broken() {
			s.fail(nil, grammar.RuleMissingKey, "start with name: NAME and runtime: yaml, or run blueprint new", "the file is empty")
		}
		return false
	}
	for _, name := range []string{"resources", "config", "variables", "outputs"} {
		limit := MaxNames
		if name == "resources" {
			limit = MaxResources
		}
		if key, section := load.Entry(s.file.Root, name); section != nil && len(section.Content)/2 > limit {
			s.fail(key, load.RuleLimit, "split it into several blueprints", "%s has %d entries; the limit is %d", name, len(section.Content)/2, limit)
			return false
		}
	}
	return true
}

func (s *source) checkHeader() {
	if slices.Contains([]string{"aws", "pulumi", kit.PackageName}, s.project) {
		s.fail(s.section("name"), grammar.RuleBadValue, "choose another name",
			"a project named %s would share its config keys with the provider of that name", s.project)
	}
	if runtime := s.Runtime(); runtime != "" && runtime != "yaml" {
		s.fail(s.section("runtime"), ruleFenceProject, "write runtime: yaml", "a blueprint's runtime is yaml, not %s", kit.Quote(runtime))
	}
	s.checkBackend()
	s.literal(s.section("description"))
	texts := []*yaml.Node{load.Get(s.section("backend"), "url")}
	for _, name := range []string{"name", "description", "author", "website", "license", "template"} {
		texts = append(texts, s.section(name))
	}
	for _, declaration := range load.Pairs(s.section("config")) {
		texts = append(texts, load.Get(declaration, "description"))
	}
	s.refuseTimes(texts)
}

func (s *source) refuseTimes(texts []*yaml.Node) {
	for _, node := range texts {
		switch {
		case node == nil:
		case node.Tag == "!!timestamp":
			s.fail(node, grammar.RuleWrongType, grammar.Retype(node, "string"), "Pulumi would read %s as a time, not as text", node.Value)
		default:
			s.refuseTimes(node.Content)
		}
	}
}

func (s *source) readResource(key, node *yaml.Node) *symbol {
	r := &symbol{key: key, node: node, isResource: true, name: logicalName(key, node)}
	first := len(s.findings)
	r.typ = s.resolveType(load.Get(node, "type"))
	if written := s.literal(load.Get(node, "name")); written != "" {
		r.name = written
	} else if strings.Contains(load.Text(load.Get(node, "name")), "${") { // reported, so not judged again as a name
		r.name = key.Value
	}
	if r.typ != nil && r.typ.Class == grammar.Provider && (r.name == "default" || strings.HasPrefix(r.name, "default_")) {
		s.fail(cmp.Or(load.Get(node, "name"), key), ruleDuplicateName, "rename the provider", "Pulumi keeps the name %s for its default providers", kit.Quote(r.name))
	}
	if r.name == "" || strings.Contains(r.name, "::") {
		s.fail(cmp.Or(load.Get(node, "name"), key), grammar.RuleBadValue, "rename the resource",
			"a resource's name cannot be empty or hold ::, which separates the parts of a URN")
	}
	for key := range load.Pairs(node) {
		r.strayKeys = r.strayKeys || s.refused[key]
	}
	// The keys of properties are input names, never references or a function.
	if properties := load.Get(node, "properties"); properties != nil && properties.Kind == yaml.MappingNode {
		for key, value := range load.Pairs(properties) {
			if isFunctionName(key.Value) {
				s.refuseAsProperties(key)
				s.refused[properties] = true
			}
			r.uses = s.scan(value, r.uses)
		}
	} else {
		r.uses = s.scan(properties, r.uses)
	}
	s.readOptions(r)
	for i := range s.findings[first:] {
		s.findings[first+i].Resource = r.name
	}
	return r
}

func logicalName(key, resource *yaml.Node) string {
	return cmp.Or(load.Text(load.Get(resource, "name")), key.Value)
}

const reservedName = "the name pulumi is reserved, for ${pulumi.stack} and the like"

// define gives a symbol its name, unless something else has it.
func (s *source) define(sym *symbol) bool {
	name := sym.key.Value
	var first *yaml.Node
	if other := s.symbols[name]; other != nil {
		first = other.key
	} else if declared := s.declared[name]; declared != nil {
		first = declared.key
	}
	switch {
	case name == "pulumi":
		s.fail(sym.key, ruleDuplicateName, "choose another name", reservedName)
		return false
	case first != nil:
		s.fail(sym.key, ruleDuplicateName, "rename one; config, variables and resources share their names", "the name %s is defined twice", kit.Quote(name))
		s.relate(first, "also defined here")
		s.misplaced[name] = true
		return false
	}
	s.symbols[name] = sym
	return true
}

func (s *source) fail(node *yaml.Node, rule, hint, format string, args ...any) {
	s.findings = finding.Append(s.findings, s.file.Error(node, rule, hint, format, args...))
}

func (s *source) warn(node *yaml.Node, rule, hint, format string, args ...any) {
	s.fail(node, rule, hint, format, args...)
	s.last().Severity, s.last().Binding = finding.Warning, false
}

func (s *source) last() *finding.Finding { return &s.findings[len(s.findings)-1] }

// relate adds another place to the last finding.
func (s *source) relate(node *yaml.Node, format string, args ...any) {
	s.last().Related = append(s.last().Related, finding.Related{Place: s.file.At(node), Note: fmt.Sprintf(format, args...)})
}

// nearest stops suggesting after many misses, as each one reads every name.
func (s *source) nearest(word string, candidates func() []string) string {
	const mostSuggestions = 50
	if s.suggestions++; s.suggestions > mostSuggestions {
		return ""
	}
	return kit.Nearest(grammar.Clip(word), candidates())
}

func didYouMean(nearest, otherwise string) string {
	if nearest == "" {
		return otherwise
	}
	return "did you mean " + nearest + "?"
}
