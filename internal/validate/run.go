package validate

import (
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/schema"
	"github.com/secopslog/blueprint/internal/workspace"
)

// Run is one validation of many blueprints, each with every stack that has a file.
type Run struct {
	Catalog *kit.Catalog
	workspace.Selection
	// OtherRules are those of later stages, which waivers may name too.
	OtherRules []kit.Rule
	// Neighbors are other blueprints, which count for the rules across blueprints. If there are any,
	// Check reports only on the files of Blueprints.
	Neighbors []*Checked
}

// Summary is the outcome of a Run.
type Summary struct {
	// Findings are sorted, with waivers applied.
	Findings []finding.Finding
	// Files are those that were checked: one for each blueprint and each stack.
	Files      []string
	Blueprints int
}

// Checked is all that Conclude needs of one blueprint. It never changes, so it serves until that blueprint does.
type Checked struct {
	result
	// Files is empty for a Pulumi project in another language.
	Files []string
}

// Name is the project's.
func (c *Checked) Name() string { return c.name }

// Reads lists the projects that its StackReferences name, some more than once. One that is not known offline is "".
func (c *Checked) Reads() (projects []string) {
	for _, r := range c.facts.references {
		projects = append(projects, r.project())
	}
	return projects
}

// Check validates on all cores. Pulumi projects in other languages are passed over.
func (run Run) Check() (Summary, error) {
	all := make([]*Checked, len(run.Blueprints))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, open := range run.Blueprints {
		group.Go(func() error {
			b, err := open()
			if err == nil {
				all[i] = run.CheckOne(b)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return Summary{}, err
	}
	summary := run.Conclude(slices.Concat(all, run.Neighbors))
	if len(run.Neighbors) > 0 {
		summary.Files = gather(nil, all, func(c *Checked) []string { return c.Files })
		summary.Findings = slices.DeleteFunc(summary.Findings, func(f finding.Finding) bool { return !slices.Contains(summary.Files, f.File) })
	}
	return summary, nil
}

// CheckOne applies the rules that need no other blueprint, and no waiver.
func (run Run) CheckOne(b *load.Blueprint) *Checked {
	if b.Foreign() { // A StackReference may still name it.
		return &Checked{result: result{name: b.Name(), project: project{anyStack: true}, mayRead: []string{anyProject}}}
	}
	c := &Checked{Files: []string{b.Project.Name}}
	c.result, _ = check(run.Catalog, b, workspace.StackNames(b, ""), run.Settings)
	for _, stack := range b.Stacks {
		c.Files = append(c.Files, stack.File.Name)
	}
	return c
}

// Conclude applies the rules across blueprints, and the waivers.
func (run Run) Conclude(all []*Checked) (summary Summary) {
	results, stackless := make([]*result, len(all)), map[string]bool{}
	summary.Files = gather(nil, all, func(c *Checked) []string { return c.Files })
	for i, c := range all {
		if results[i] = &c.result; len(c.Files) > 0 {
			summary.Blueprints++
		}
		if len(c.Files) == 1 {
			stackless[c.Files[0]] = true
		}
	}
	summary.Findings = run.conclude(results)
	for i, f := range summary.Findings {
		if stackless[f.File] {
			summary.Findings[i].Stacks = nil // nobody asked for the default stack
		}
	}
	return summary
}

func (run Run) conclude(results []*result) []finding.Finding {
	findings := gather(slices.Clone(run.Settings.Findings), results, func(r *result) []finding.Finding { return r.findings })
	each, others := make([]*facts, len(results)), make(projects, len(results))
	for i, r := range results {
		if each[i] = &r.facts; r.name != "" {
			others.add(r.name, &r.project)
		}
	}
	var all facts
	all.merge(each...)
	findings = append(findings, all.check(others, run.Settings.AddressPools)...)
	if run.Whole {
		findings = append(findings, others.checkReferences(all.references)...)
		markUnreadOutputs(findings, results)
	}
	now := time.Now()
	return finding.Tidy(append(run.Settings.Waive(findings, now), run.checkWaivers(findings, others, now)...))
}

func (run Run) checkWaivers(findings []finding.Finding, all projects, now time.Time) []finding.Finding {
	if len(run.Settings.Waivers) == 0 {
		return nil
	}
	own := ruleNames(Rules(run.Catalog))
	known := slices.Concat(own, ruleNames(run.OtherRules))
	var misnamed []finding.Finding
	for _, w := range run.Settings.Waivers {
		if !slices.Contains(known, w.Rule) {
			misnamed = append(misnamed, finding.Finding{
				Rule: repoconfig.RuleWaiver, Severity: finding.Warning, Place: w.Place,
				Message: "this waiver is unused: there is no rule " + kit.Quote(w.Rule),
				Hint:    schema.DidYouMean(kit.Nearest(report.Clip(w.Rule), known), "use the rule name that the finding shows"),
			})
		}
	}
	// A mistake can hide the finding that a waiver is for.
	blind := slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Unwaivable })
	return append(misnamed, run.Settings.CheckWaivers(findings, now, func(w repoconfig.Waiver) bool {
		project, _, qualified := strings.Cut(w.Resource, "/")
		checked := all[project] != nil && all[project].stacks != nil
		return !blind && slices.Contains(own, w.Rule) && run.Whole && (!qualified || checked || !slices.Contains(ruleNames(repoconfig.SharedRules()), w.Rule))
	})...)
}

func ruleNames(rules []kit.Rule) []string {
	names := make([]string, len(rules))
	for i, rule := range rules {
		names[i] = rule.Name
	}
	return names
}
