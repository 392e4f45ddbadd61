// Package enforce applies the policies to a deployment: to what it asks for, and to the drift that
// Pulumi's own diff cannot see.
package enforce

import (
	"cmp"
	"slices"
	"sync"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/secopslog/blueprint/host/analyzer"
	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/resource"
	"github.com/secopslog/blueprint/internal/validate"
	"github.com/secopslog/blueprint/policy"
)

// Policies serves the runs of one command.
type Policies struct {
	Options   policy.Options
	Blueprint *load.Blueprint

	mutex sync.Mutex
	found []finding.Finding
}

// Analyzer makes the policy pack for one run of the engine.
func (p *Policies) Analyzer() pulumirpc.AnalyzerServer {
	return analyzer.New(p.Options, func(f finding.Finding) {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.found = append(p.found, f)
	})
}

// Violations returns what the policies found in the run that has just ended, with places in the blueprint.
func (p *Policies) Violations(result *engine.Result) []finding.Finding {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	own, findings := p.found, p.found
	p.found = nil
	// Pulumi Cloud adds its organization's policy packs, of which the engine gives only a message.
	for _, v := range result.Violations {
		if slices.ContainsFunc(own, func(f finding.Finding) bool { return f.Rule == v.Policy }) {
			continue
		}
		f := finding.Finding{Rule: v.Policy, Severity: finding.Warning, Message: v.Message, URN: v.URN, Resource: resource.NameOf(v.URN)}
		if v.Mandatory {
			f.Severity = finding.Error
		}
		if tree := resource.NewTree(p.Options.Catalog, result.Changes); tree.Find(v.URN) != nil {
			f.Owner = tree.Owner(tree.Find(v.URN)).Name
		}
		findings = append(findings, f)
	}
	for i := range findings {
		p.locate(&findings[i])
	}
	return findings
}

func (p *Policies) locate(f *finding.Finding) {
	f.Project, f.Stacks = "", nil // The command has named them already.
	f.Place, _ = validate.Locate(p.Blueprint, cmp.Or(f.Owner, f.Resource), "")
	f.File = cmp.Or(f.File, p.Blueprint.Project.Name)
}
