package validate

import (
	"cmp"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/quickfix"
	"github.com/secopslog/blueprint/internal/schema"
)

// programCheck applies the rules that do not depend on the stack.
type programCheck struct {
	*eval.Program
	// mismatches are the values that the JSON Schemas refuse, in any of the files.
	mismatches []finding.Finding
	children   map[*yaml.Node]map[string]*yaml.Node
	claims     []claim
}

func checkProgram(catalog *schema.Catalog, b *load.Blueprint) *programCheck {
	p := &programCheck{Program: eval.NewProgram(catalog, b), children: map[*yaml.Node]map[string]*yaml.Node{}}
	p.fenceFiles()
	if !p.Abandoned {
		findings, mismatches := catalog.Blueprint().Check(p.File, p.explainKey)
		p.Findings, p.mismatches = append(p.Findings, findings...), mismatches
	}
	if p.Parse(); p.Abandoned {
		return p
	}
	p.checkHeader()
	for _, r := range p.Resources {
		p.Resource = r.Name
		p.checkType(r)
		p.checkName(r)
		p.checkOptions(r)
	}
	for _, call := range p.UnknownCalls {
		p.Resource = call.Resource
		p.refuseFunction(call.Key)
	}
	p.Resource = ""
	return p
}

func (p *programCheck) checkHeader() {
	if p.Catalog.IsProviderKey(p.Project + ":") {
		p.Fail(p.Section("name"), schema.RuleBadValue, "choose another name",
			"a project named %s would share its config keys with the provider of that name", p.Project)
	}
	if runtime := p.Blueprint.Runtime(); runtime != "" && runtime != "yaml" {
		p.Fail(p.Section("runtime"), ruleFenceProject, "write runtime: yaml", "a blueprint's runtime is yaml, not %s", kit.Quote(runtime))
		quickfix.Respell(p.Last(), runtime, "yaml", nil)
	}
	p.checkBackend()
	p.Literal(p.Section("description"))
	texts := []*yaml.Node{load.Get(p.Section("backend"), "url")}
	for _, name := range []string{"name", "description", "author", "website", "license", "template"} {
		texts = append(texts, p.Section(name))
	}
	for _, declaration := range load.Pairs(p.Section("config")) {
		texts = append(texts, load.Get(declaration, "description"))
	}
	p.refuseTimes(texts)
}

func (p *programCheck) refuseTimes(texts []*yaml.Node) {
	for _, node := range texts {
		switch {
		case node == nil:
		case node.Tag == "!!timestamp":
			p.Fail(node, schema.RuleWrongType, schema.Retype(node, "string"), "Pulumi would read %s as a timestamp, not as a string", node.Value)
			quickfix.Retype(p.Last(), node, "string")
		default:
			p.refuseTimes(node.Content)
		}
	}
}

func (p *programCheck) checkName(r *eval.Symbol) {
	at := cmp.Or(load.Get(r.Node, "name"), r.Key)
	if r.Type != nil && r.Type.Class == schema.Provider && (r.Name == "default" || strings.HasPrefix(r.Name, "default_")) {
		p.Fail(at, eval.RuleDuplicateName, "rename the provider", "Pulumi reserves the name %s for its default providers", kit.Quote(r.Name))
	}
	if r.Name == "" || strings.Contains(r.Name, "::") {
		p.Fail(at, schema.RuleBadValue, "rename the resource", "a resource's name cannot be empty or contain ::, which separates the parts of a URN")
	}
}
