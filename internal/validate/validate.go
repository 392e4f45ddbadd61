// Package validate finds every mistake in a blueprint that can be known offline.
package validate

import (
	"maps"
	"slices"
	"time"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/internal/schema"
)

// Outcome is what validation learnt of one stack.
type Outcome struct {
	// Findings are sorted, with waivers applied.
	Findings []finding.Finding
	// Region is the default AWS provider's region, or "" if the files do not set it.
	Region string
	// NeedsRegion lists the resources whose AWS region is left to the shell.
	NeedsRegion []string
	// NeedsConfig lists the config keys that are unknown because the stack has no file.
	NeedsConfig []string
	// Evaluation tells what the inputs are made of, and what is read of other stacks. It is never nil.
	Evaluation *eval.Evaluation

	program *programCheck
}

// Stack validates a blueprint with the values of one stack, which need not have a file.
func Stack(catalog *kit.Catalog, b *load.Blueprint, stack string, rules repoconfig.Settings) Outcome {
	r, e := check(catalog, b, []string{stack}, rules)
	findings := slices.Concat(rules.Findings, r.findings, r.facts.check(nil, rules.AddressPools))
	return Outcome{
		Findings: finding.Tidy(rules.Waive(findings, time.Now())),
		Region:   e.defaultAWS.region, NeedsRegion: e.needsRegion, NeedsConfig: e.NeedsConfig, Evaluation: e.Evaluation, program: e.program,
	}
}

// result is all that is kept of a blueprint once it is checked.
type result struct {
	findings []finding.Finding
	facts    facts
	name     string
	// mayRead lists the projects whose outputs it may read.
	mayRead []string
	project
}

// check also returns the last stack.
func check(catalog *kit.Catalog, b *load.Blueprint, stacks []string, rules repoconfig.Settings) (r result, e *stackCheck) {
	p := checkProgram(schema.For(catalog), b)
	r.name, r.anyStack = p.Project, len(b.Stacks) == 0
	var typings []map[string]string // most stacks agree on their config's types, and so share a type check
	for _, stack := range stacks {
		e = p.checkStack(stack, rules)
		r.findings = append(r.findings, e.Findings...)
		p.Abandoned = p.Abandoned || len(r.findings) > finding.Most
		r.facts.merge(&e.facts)
		r.mayRead = append(r.mayRead, e.projectsRead()...)
		r.stacks = append(r.stacks, stackExports{stack, e.export(eval.NewValue(&e.Outputs, eval.Origin{}))})
		if types := e.configTypes(); !slices.ContainsFunc(typings, func(other map[string]string) bool { return maps.Equal(other, types) }) {
			typings = append(typings, types)
		}
	}
	found := func(is func(finding.Finding) bool) bool {
		return slices.ContainsFunc(p.Findings, is) || slices.ContainsFunc(r.findings, is)
	}
	// The checks above word what the schemas refuse with the values at hand, so that would be said twice.
	if !found(func(f finding.Finding) bool { return f.Unwaivable || f.Rule == eval.RuleLetterCase }) {
		p.Findings = append(p.Findings, p.mismatches...)
	}
	for _, configTypes := range typings {
		if !found(func(f finding.Finding) bool { return f.Unwaivable }) {
			p.typeCheck(catalog, configTypes)
		}
	}
	for _, f := range p.Findings {
		f.Project = p.Project
		if f.Unwaivable {
			r.findings = finding.Append(r.findings, f)
			continue
		}
		for _, stack := range stacks { // so that a waiver can name one
			f.Stacks = []string{stack}
			r.findings = finding.Append(r.findings, f)
		}
	}
	if len(r.findings) > finding.Most {
		stopped := p.File.Error(nil, load.RuleLimit, "fix these, and validate again", "the check stopped after %d findings", finding.Most)
		r.findings = append(r.findings[:finding.Most], stopped)
	}
	if outputs := p.Section("outputs"); !p.Abandoned && len(p.Misplaced) == 0 && !load.Refused(outputs) {
		r.outputs = map[string]bool{}
		for key := range load.Pairs(outputs) {
			r.outputs[key.Value] = true
		}
	}
	r.hideSecrets(b, p.claims)
	p.markCertain(r.findings)
	return r, e
}

// hideSecrets quotes every line again, since a secret can come to light after its line was quoted.
func (r *result) hideSecrets(b *load.Blueprint, claims []claim) {
	files := map[string]*load.File{b.Project.Name: b.Project}
	for _, stack := range b.Stacks {
		files[stack.File.Name] = stack.File
	}
	requote := func(f *finding.Finding) {
		files[f.File].Requote(&f.Place)
		f.Related = slices.Clone(f.Related)
		for i := range f.Related {
			files[f.Related[i].File].Requote(&f.Related[i].Place)
		}
	}
	for i := range r.findings {
		f := &r.findings[i]
		requote(f)
		f.Fixes = slices.DeleteFunc(slices.Clone(f.Fixes), func(fix finding.Fix) bool {
			return slices.ContainsFunc(fix.Edits, func(edit finding.Edit) bool { return files[edit.File].Reveals(edit) })
		})
		for _, related := range append(f.Related, finding.Related{Place: f.Place}) {
			file := files[related.File]
			f.Message, f.Hint = file.Redact(f.Message, related.Line), file.Redact(f.Hint, related.Line)
		}
	}
	for _, c := range claims {
		requote(c.at)
	}
}
