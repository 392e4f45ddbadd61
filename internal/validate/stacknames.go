package validate

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/quickfix"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/schema"
)

// diyOrganization is the only organization of a backend in files or a bucket.
const diyOrganization = "organization"

// referencedStack is the name that a StackReference is given, in its parts. One that is unknown is "".
type referencedStack struct {
	claim
	parts []string
}

func (r referencedStack) project() string {
	if len(r.parts) == 3 {
		return r.parts[1]
	}
	return r.at.Project
}

func (e *stackCheck) checkStackName(r *resource) {
	const mostParts, form = 3, "write ORGANIZATION/PROJECT/STACK; without Pulumi Cloud, the organization is " + diyOrganization
	name := e.StackName(r.Resource)
	filled, _ := name.Fill("x")
	parts := strings.Split(filled, "/")
	for _, part := range parts {
		if _, stray := kit.Stray(part, "_.-"); stray || part == "" || len(parts) > mostParts {
			e.Fail(name.Origin, schema.RuleBadValue, form, "%s cannot be a stack's name", name)
			return
		}
	}
	parts = e.StackNameParts(r.Resource)
	if len(parts) < mostParts && slices.Contains(parts, "") { // what is unknown may hold a slash
		return
	}
	backend := load.Text(load.Get(e.Program.Section("backend"), "url"))
	if len(parts) > 1 && parts[0] != "" && parts[0] != diyOrganization && hasScheme(backend, "file", "s3", "gs", "azblob", "postgres") {
		hint, meant := form, ""
		if !slices.Contains(parts, "") {
			meant = diyOrganization + "/" + strings.Join(parts[len(parts)-2:], "/")
			hint = "write " + report.Clip(meant)
		}
		e.Fail(name.Origin, schema.RuleBadValue, hint, "Pulumi reads %s as an organization name, but the only organization in this blueprint's backend is %s",
			kit.Quote(parts[0]), diyOrganization)
		quickfix.Change(e.Last(), strings.Join(parts, "/"), meant)
		return
	}
	reference := referencedStack{e.claim(name.Origin), parts}
	reference.at.Severity = finding.Warning
	e.facts.references = append(e.facts.references, reference)
}

// checkReferences finds the names that are nearly those of stacks in the repository. Any other may be of a stack elsewhere.
func (all projects) checkReferences(references []referencedStack) (findings []finding.Finding) {
	names := sync.OnceValue(func() []string { return slices.Sorted(maps.Keys(all)) })
	nearest := map[string]string{}
	resolve := func(name string) string {
		if _, searched := nearest[name]; !searched && all[name] == nil && len(nearest) < mostSuggestions {
			nearest[name] = kit.Nearest(report.Clip(name), names())
		} else if all[name] != nil {
			return name
		}
		return nearest[name]
	}
	for _, r := range references {
		own, parts := r.at.Project, r.parts
		project, stack := r.project(), parts[len(parts)-1]
		warn := func(hint, format string, args ...any) {
			findings = append(findings, r.finding(ruleUnknownStack, hint, format, args...))
		}
		respell := func(part, meant string) {
			if written := strings.Split(r.written, "/"); meant != "" && slices.Contains(written, part) {
				written[slices.Index(written, part)] = meant
				quickfix.Change(&findings[len(findings)-1], r.written, strings.Join(written, "/"))
			}
		}
		switch p, first := all[project], parts[0]; {
		case len(parts) == 1 && first != own && all[first] != nil && !p.has(first):
			warn("write ORGANIZATION/"+first+"/STACK", "this refers to the stack %s of this blueprint, not the blueprint %[1]s", first)
		case len(parts) == 2 && first != own && all[first] != nil:
			warn("write ORGANIZATION/"+first+"/"+report.Clip(stack)+"; without Pulumi Cloud, the organization is "+diyOrganization,
				"Pulumi reads %s as an organization name, so this refers to a stack of this blueprint", first)
			respell(first, diyOrganization+"/"+first)
		case p == nil && project != "":
			if meant := resolve(project); meant != "" && (meant != own || stack != r.at.Stacks[0]) {
				warn(schema.DidYouMean(meant, ""), "no blueprint in this repository is named %s", kit.Quote(project))
				respell(project, meant)
			}
		case p != nil && stack != "" && !p.anyStack && !p.has(stack):
			warn(kit.Suggest(stack, p.stackNames()), "the blueprint %s has no config file for the stack %s", project, kit.Quote(stack))
			respell(stack, kit.Nearest(stack, p.stackNames()))
		}
	}
	return findings
}

func (p *project) has(stack string) bool { return p != nil && slices.Contains(p.stackNames(), stack) }

func (p *project) stackNames() []string {
	names := make([]string, len(p.stacks))
	for i, stack := range p.stacks {
		names[i] = stack.name
	}
	return names
}
