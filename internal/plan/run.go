package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/guard"
	"github.com/secopslog/blueprint/internal/program"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/policy"
)

// Request says what to plan.
type Request struct {
	Catalog  *kit.Catalog
	Policies []*policy.Rule

	// Dir is a blueprint, or a folder that is searched for blueprints.
	Dir string
	// Recursive searches below Dir even if it is a blueprint itself.
	Recursive bool
	// Stack narrows the plan to stacks of that name.
	Stack string
	// Base is a git ref to compare with.
	Base string
	// State is an export to compare with, and StateName its file.
	State     *apitype.UntypedDeployment
	StateName string

	Consent  guard.Consent
	Settings repoconfig.Settings
	// Verbose gives the entries every child, with its values.
	Verbose bool

	// baseCatalog also offers the types that a blueprint may no longer use, since a base may.
	baseCatalog *kit.Catalog
}

// Run makes the plan. Mistakes in blueprints are findings; an error means that it could not run.
func Run(ctx context.Context, request Request) (*Plan, error) {
	plan := &Plan{Catalog: request.Catalog, Verbose: request.Verbose}
	plan.assumeRoutinely("The IDs, generated names and addresses of new resources are placeholders.")
	request.baseCatalog = offeringAll(request.Catalog)
	program.Preload(request.Catalog)
	pairs, err := plan.choose(ctx, request)
	if err != nil {
		return nil, err
	}
	runs, err := runAll(ctx, pairs, request)
	if err != nil {
		return nil, err
	}
	if err := findReaders(runs, request); err != nil {
		return nil, err
	}
	plan.Skipped = len(pairs) - len(runs)
	plan.Unmatched = review(runs, pairs, request.Consent)
	for _, run := range runs {
		plan.Stacks, plan.Findings = append(plan.Stacks, run.Stack), append(plan.Findings, run.findings...)
	}
	plan.Findings = finding.Tidy(plan.Findings)
	return plan, nil
}

// baseCatalogs keeps each one, since the schemas of every catalog are kept for good.
var baseCatalogs sync.Map

func offeringAll(catalog *kit.Catalog) *kit.Catalog {
	entries := catalog.Entries()
	if !slices.ContainsFunc(entries, func(e *kit.Entry) bool { return !catalog.Offers(e.Token) }) {
		return catalog
	}
	all, _ := baseCatalogs.LoadOrStore(catalog, kit.NewCatalog(entries...))
	return all.(*kit.Catalog)
}

func (p *Plan) assumeRoutinely(assumption string) {
	if p.Routine == nil {
		p.Routine = map[string]bool{}
	}
	p.Assumptions, p.Routine[assumption] = append(p.Assumptions, assumption), true
}

// choose finds the stacks to plan, each with what it is compared with.
func (p *Plan) choose(ctx context.Context, request Request) ([]pair, error) {
	heads, err := findHeads(request)
	switch {
	case err != nil:
		return nil, err
	case request.Base != "":
		return p.pairWithCommit(ctx, request, heads)
	case request.State != nil:
		return p.pairWithExport(ctx, request, heads)
	case len(heads.blueprints) == 0:
		return nil, errNoBlueprint(request)
	}
	var pairs []pair
	for _, head := range stacksOf(heads.blueprints, request.Stack) {
		pairs = append(pairs, pair{head: head})
	}
	if pairs == nil {
		return nil, errNoStack(request)
	}
	return pairs, nil
}

func errNoBlueprint(request Request) error {
	return errors.New("no blueprint found in " + request.Dir + "; a blueprint is a Pulumi.yaml with runtime: yaml")
}

func errNoStack(request Request) error {
	return fmt.Errorf("no blueprint in %s has a config file for the stack %q; check the name, or run `blueprint stack init`",
		request.Dir, request.Stack)
}
