// Package eval evaluates a blueprint offline, as Pulumi's YAML interpreter would. Unlike that
// interpreter, it keeps where each value was written and carries on past a mistake. It reports only
// what keeps an expression from having a value: the rules are in package validate.
package eval

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-yaml/pkg/pulumiyaml/ast"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/quickfix"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/schema"
)

// Limits on one blueprint, beside those of load on each file.
const (
	MaxResources = 5_000
	// MaxNames bounds config keys, variables and outputs, each.
	MaxNames = 10_000
)

// The rules that evaluation reports.
const (
	RuleExpression       = "expression"
	RuleUnknownReference = "unknown-reference"
	RuleUnknownOutput    = "unknown-output"
	RuleDuplicateName    = "duplicate-name"
	RuleCycle            = "cycle"
	RuleNumberAsText     = "number-as-text"
	RuleOption           = "option"
	RuleMissingConfig    = "missing-config"
	RuleUnknownConfig    = "unknown-config"
	RuleConfigText       = "config-text"
	RulePlaintextSecret  = "plaintext-secret"
	RuleLetterCase       = "letter-case"
)

// Program is what is known of a blueprint whatever the stack.
type Program struct {
	Blueprint *load.Blueprint
	Catalog   *schema.Catalog
	// File is Pulumi.yaml.
	File     *load.File
	Project  string
	Findings []finding.Finding
	// Resource is the name of the resource that new findings are about, if any.
	Resource string
	// Editor makes the fixes of the findings in all stacks.
	Editor quickfix.Editor

	// Symbols holds variables and resources by the name that references use.
	Symbols map[string]*Symbol
	// Order holds them as Pulumi evaluates them.
	Order []*Symbol
	// Resources holds every resource as it is written, even one whose name is taken.
	Resources []*Symbol
	// DefaultProviders holds the providers with defaultProvider: true, by package.
	DefaultProviders map[string]*Symbol
	// Referenced holds the first name of every reference.
	Referenced map[string]bool
	// UnknownCalls are the fn:: keys that cannot be evaluated. They are left to the caller to report.
	UnknownCalls []Call

	// Misplaced holds names that are written where Pulumi does not look, and Refused the nodes
	// that are wrong. Both are reported already, and not again where they are used.
	Misplaced map[string]bool
	Refused   map[*yaml.Node]bool
	// Abandoned says that the file is unreadable or past a limit, so that any of the above may be incomplete.
	Abandoned bool

	// declared is keyed as references are: without the project's own namespace.
	declared       map[string]*declaration
	declarations   []*declaration
	secretKeys     map[string]bool
	interpolations map[*yaml.Node][]ast.Interpolation
	stackKeys      map[string]bool
	suggestions    int
}

// Call is the key of a function call, with the name of the resource that holds it, if any.
type Call struct {
	Key      *yaml.Node
	Resource string
}

// Symbol is a variable or a resource.
type Symbol struct {
	Key, Node *yaml.Node
	uses      []use
	cyclic    bool

	isResource bool
	// Name is the resource's name in its URN.
	Name string
	// Type is nil if the catalog has no such type.
	Type *schema.Type
	// StrayKeys says that inputs may have been written beside properties.
	StrayKeys bool
}

// use is a reference, by its first name.
type use struct {
	name string
	at   *yaml.Node
}

// NewProgram starts on a blueprint. The caller may fill in Refused and Misplaced before it calls Parse.
func NewProgram(catalog *schema.Catalog, b *load.Blueprint) *Program {
	p := &Program{
		Blueprint: b, Catalog: catalog, File: b.Project, Project: b.Name(), Findings: slices.Clone(b.Project.Findings),
		Symbols: map[string]*Symbol{}, DefaultProviders: map[string]*Symbol{}, declared: map[string]*declaration{},
		secretKeys: map[string]bool{}, Referenced: map[string]bool{}, Misplaced: map[string]bool{},
		interpolations: map[*yaml.Node][]ast.Interpolation{}, Refused: map[*yaml.Node]bool{},
	}
	p.Abandoned = !p.readable()
	return p
}

// Parse reads the declarations and expressions, and orders the symbols.
func (p *Program) Parse() {
	if p.Abandoned = p.Abandoned || len(p.Findings) > finding.Most; p.Abandoned {
		return
	}
	p.readDeclarations()
	for key, node := range load.Pairs(p.Section("resources")) {
		p.Resources = append(p.Resources, p.readResource(key, node))
	}
	all := slices.Clone(p.Resources)
	for key, node := range load.Pairs(p.Section("variables")) {
		all = append(all, &Symbol{Key: key, Node: node, uses: p.scan(node, nil)})
	}
	for _, node := range load.Pairs(p.Section("outputs")) {
		p.scan(node, nil)
	}
	p.sort(slices.DeleteFunc(all, func(sym *Symbol) bool { return !p.define(sym) }))
}

// Section returns the value of a top-level key, or nil.
func (p *Program) Section(name string) *yaml.Node { return load.Get(p.File.Root, name) }

func (p *Program) readable() bool {
	if p.File.Root == nil {
		if !p.File.Broken() {
			p.Fail(nil, schema.RuleMissingKey, "start with name: NAME and runtime: yaml, or run blueprint new", "the file is empty")
		}
		return false
	}
	for _, name := range []string{"resources", "config", "variables", "outputs"} {
		limit := MaxNames
		if name == "resources" {
			limit = MaxResources
		}
		if key, section := load.Entry(p.File.Root, name); section != nil && len(section.Content)/2 > limit {
			p.Fail(key, load.RuleLimit, "split it into several blueprints", "%s has %d entries; the limit is %d", name, len(section.Content)/2, limit)
			return false
		}
	}
	return true
}

func (p *Program) readResource(key, node *yaml.Node) *Symbol {
	r := &Symbol{Key: key, Node: node, isResource: true, Name: LogicalName(key, node)}
	if token, isString := load.Scalar(load.Get(node, "type")).(string); isString {
		r.Type = p.Catalog.Resolve(token)
	}
	if strings.Contains(load.Text(load.Get(node, "name")), "${") {
		r.Name = key.Value // unless it is escaped, the reference is reported and not judged again as a name
	}
	p.Resource = r.Name
	r.Name = cmp.Or(p.Literal(load.Get(node, "name")), r.Name)
	p.Resource = r.Name
	defer func() { p.Resource = "" }()
	for key := range load.Pairs(node) {
		r.StrayKeys = r.StrayKeys || p.Refused[key]
	}
	// The keys of properties are input names, never references or a function.
	if properties := load.Get(node, "properties"); properties != nil && properties.Kind == yaml.MappingNode {
		for key, value := range load.Pairs(properties) {
			if isFunctionName(key.Value) {
				p.refuseAsProperties(key)
				p.Refused[properties] = true
			}
			r.uses = p.scan(value, r.uses)
		}
	} else {
		r.uses = p.scan(properties, r.uses)
	}
	p.scanOptions(r)
	return r
}

// awaitedOptions are the only options whose references Pulumi evaluates first, in this order.
var awaitedOptions = []string{"dependsOn", "parent", "provider", "providers", "aliases"}

// literalOptions cannot hold expressions.
var literalOptions = []string{"version", "import", "ignoreChanges", "replaceOnChanges", "additionalSecretOutputs"}

func (p *Program) scanOptions(r *Symbol) {
	options := load.Get(r.Node, "options")
	for _, name := range awaitedOptions {
		r.uses = p.scan(load.Get(options, name), r.uses)
	}
	for key, node := range load.Pairs(options) {
		if !slices.Contains(awaitedOptions, key.Value) && !slices.Contains(literalOptions, key.Value) && !p.Refused[key] {
			p.scan(node, nil)
		}
	}
}

// LogicalName returns the name in the URN of the resource that is written under a key.
func LogicalName(key, resource *yaml.Node) string {
	return cmp.Or(load.Text(load.Get(resource, "name")), key.Value)
}

const reservedName = "the name pulumi is reserved for built-in values such as ${pulumi.stack}"

// define gives a symbol its name, unless something else has it.
func (p *Program) define(sym *Symbol) bool {
	name := sym.Key.Value
	var first *yaml.Node
	if other := p.Symbols[name]; other != nil {
		first = other.Key
	} else if declared := p.declared[name]; declared != nil {
		first = declared.key
	}
	switch {
	case name == "pulumi":
		p.Fail(sym.Key, RuleDuplicateName, "choose another name", reservedName)
		return false
	case first != nil:
		p.Fail(sym.Key, RuleDuplicateName, "rename one; config, variables and resources share one namespace", "the name %s is defined twice", kit.Quote(name))
		p.Relate(first, "also defined here")
		p.Misplaced[name] = true
		return false
	}
	p.Symbols[name] = sym
	return true
}

// Fail reports an error at a node of Pulumi.yaml.
func (p *Program) Fail(node *yaml.Node, rule, hint, format string, args ...any) {
	p.Findings = finding.Append(p.Findings, p.File.Error(node, rule, hint, format, args...))
	p.Last().Resource = p.Resource
}

// Warn is Fail for a warning.
func (p *Program) Warn(node *yaml.Node, rule, hint, format string, args ...any) {
	p.Fail(node, rule, hint, format, args...)
	p.Last().Severity, p.Last().Unwaivable = finding.Warning, false
}

// Last returns the finding that was reported last.
func (p *Program) Last() *finding.Finding { return &p.Findings[len(p.Findings)-1] }

// Relate adds another place to the last finding.
func (p *Program) Relate(node *yaml.Node, format string, args ...any) {
	p.Last().Related = append(p.Last().Related, finding.Related{Place: p.File.At(node), Note: fmt.Sprintf(format, args...)})
}

// nearest stops suggesting after many misses, as each one reads every name.
func (p *Program) nearest(word string, candidates func() []string) string {
	const mostSuggestions = 50
	if p.suggestions++; p.suggestions > mostSuggestions {
		return ""
	}
	return kit.Nearest(report.Clip(word), candidates())
}
