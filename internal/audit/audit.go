// Package audit checks a stack's recorded state by the policies.
package audit

import (
	"fmt"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/internal/export"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/policy"
)

// Audit is the verdict on one state.
type Audit struct {
	Findings []finding.Finding
	Share    Share

	stack *policy.Stack
	// managed holds the URNs that Share counts.
	managed map[string]bool
}

// Share counts the resources that a stack manages: not components, providers or what it only reads.
type Share struct {
	Total int `json:"total"`
	// Paved came through the catalog.
	Paved int `json:"paved"`
}

// Run checks a state. Its findings point at file, which stands for the state in reports.
func Run(state *export.State, options policy.Options, file string) *Audit {
	a := &Audit{managed: make(map[string]bool, len(state.Resources))}
	options.Recorded = true
	providers := providersIn(state)
	resources := make([]policy.Resource, 0, len(state.Resources))
	add := func(r *export.Resource, unfinished string) {
		resources = append(resources, policy.Resource{
			URN: r.URN, Type: r.Type, Parent: r.Parent, ID: r.ID, NoProvider: !r.Custom, ContextOnly: r.External, Unfinished: unfinished,
			Inputs: r.Inputs.Decode, Outputs: r.Outputs.Decode, Provider: providers[r.ProviderURN()],
		})
	}
	for i := range state.Resources {
		switch r := &state.Resources[i]; {
		case r.Delete:
			add(r, "deleting an old copy of")
		case r.PendingReplacement:
			add(r, "replacing")
		default:
			add(r, "")
			a.managed[r.URN] = r.Custom && !r.External
		}
	}
	for i := range state.Pending {
		add(&state.Pending[i].Resource, state.Pending[i].Type)
	}

	a.stack = policy.NewStack(resources, options)
	findings := a.stack.Check()
	for i := range findings {
		if findings[i].File == "" {
			findings[i].File = file
		}
	}
	a.Findings = finding.Tidy(append(findings, options.Settings.Findings...))
	for _, n := range a.stack.Nodes {
		if a.counts(n) {
			a.Share.Total++
			if isPaved(n) {
				a.Share.Paved++
			}
		}
	}
	return a
}

func providersIn(state *export.State) map[string]func() property.Map {
	providers := map[string]func() property.Map{}
	for i := range state.Resources {
		if r := &state.Resources[i]; strings.HasPrefix(r.Type, "pulumi:providers:") && !r.Delete {
			providers[r.URN] = sync.OnceValue(r.Inputs.Decode)
		}
	}
	return providers
}

func (a *Audit) counts(n *policy.Node) bool { return a.managed[n.URN] && !n.IsBuiltIn() }

func isPaved(n *policy.Node) bool { return n.Entry != nil || n.Declared() }

// Summary gives the share and the tally in one line.
func (a *Audit) Summary() string {
	if a.Share.Total == 0 {
		return fmt.Sprintf("The stack manages no resources: %s.", report.Tally(a.Findings))
	}
	// Rounding down keeps 100% for a stack whose resources are all from the catalog.
	return fmt.Sprintf("%d of %s (%d%%) come from catalog components: %s.",
		a.Share.Paved, report.Plural(a.Share.Total, "resource"), 100*a.Share.Paved/a.Share.Total, report.Tally(a.Findings))
}
