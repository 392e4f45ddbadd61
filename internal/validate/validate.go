// Package validate finds every mistake in a blueprint that can be known offline.
package validate

import (
	"slices"
	"time"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/settings"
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
}

// Stack validates a blueprint with the values of one stack, which need not have a file.
func Stack(catalog *kit.Catalog, b *load.Blueprint, stack string, rules settings.Settings) Outcome {
	r := check(b, []string{stack}, rules)
	findings := slices.Concat(rules.Findings, r.findings, r.facts.check(nil, rules.AddressPools))
	return Outcome{Findings: finding.Tidy(rules.Waive(findings, time.Now())), Region: r.region, NeedsRegion: r.needsRegion, NeedsConfig: r.needsConfig}
}

// result is all that is kept of a blueprint once it is checked.
type result struct {
	findings []finding.Finding
	facts    facts
	project  string
	// exports is nil if a mistake hides the outputs.
	exports map[string]bool
	// region, needsRegion and needsConfig are those of the last stack.
	region      string
	needsRegion []string
	needsConfig []string
}

func check(b *load.Blueprint, stacks []string, rules settings.Settings) result {
	s := analyse(b)
	r := result{project: s.project}
	for _, stack := range stacks {
		e := s.evaluate(stack, rules)
		r.findings = append(r.findings, e.findings...)
		s.abandoned = s.abandoned || len(r.findings) > finding.Most
		r.facts.merge(e.facts)
		r.region, r.needsRegion, r.needsConfig = e.defaultAWS.region, e.needsRegion, e.needsConfig
	}
	binding := func(f finding.Finding) bool { return f.Binding }
	if !slices.ContainsFunc(s.findings, binding) && !slices.ContainsFunc(r.findings, binding) {
		s.typeCheck()
	}
	for _, f := range s.findings {
		f.Project = s.project
		if f.Binding {
			r.findings = finding.Append(r.findings, f)
			continue
		}
		for _, stack := range stacks { // so that a waiver can name one
			f.Stacks = []string{stack}
			r.findings = finding.Append(r.findings, f)
		}
	}
	if len(r.findings) > finding.Most {
		stopped := s.file.Error(nil, load.RuleLimit, "mend these, and validate again", "the check stopped after %d findings", finding.Most)
		r.findings = append(r.findings[:finding.Most], stopped)
	}
	if outputs := s.section("outputs"); !s.abandoned && len(s.misplaced) == 0 && !load.Refused(outputs) {
		r.exports = map[string]bool{}
		for key := range load.Pairs(outputs) {
			r.exports[key.Value] = true
		}
	}
	r.hideSecrets(b)
	return r
}

// hideSecrets quotes every line again, since a secret can come to light after its line was quoted.
func (r *result) hideSecrets(b *load.Blueprint) {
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
		for _, related := range append(f.Related, finding.Related{Place: f.Place}) {
			file := files[related.File]
			f.Message, f.Hint = file.Redact(f.Message, related.Line), file.Redact(f.Hint, related.Line)
		}
	}
	for _, claims := range [][]claim{r.facts.names, r.facts.ranges, r.facts.reads} {
		for i := range claims {
			requote(&claims[i].at)
		}
	}
}

// Locate returns where a resource's input is written, or the resource itself if
// input is "" or not written. The name is the one in the resource's URN.
func Locate(b *load.Blueprint, name, input string) (place finding.Place, found bool) {
	for key, resource := range load.Pairs(load.Get(b.Project.Root, "resources")) {
		if logicalName(key, resource) != name {
			continue
		}
		if written, _ := load.Entry(load.Get(resource, "properties"), input); written != nil {
			key = written
		}
		return b.Project.At(key), true
	}
	return place, false
}
