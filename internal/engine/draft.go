package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	pulumiengine "github.com/pulumi/pulumi/pkg/v3/engine"
	pkgresource "github.com/pulumi/pulumi/pkg/v3/resource"
	"github.com/pulumi/pulumi/pkg/v3/resource/deploy"
	"github.com/pulumi/pulumi/pkg/v3/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	ours "github.com/secopslog/blueprint/internal/resource"
)

// Draft is a component that is not deployed yet, as a preview shows it. An import takes from it all that
// the state says of a child, except its id and values.
type Draft struct {
	*Result
	// Inputs are those that the component was given.
	Inputs property.Map
	// Children are its resources that a provider manages, at any depth.
	Children []*Resource

	stack *Stack
	state *apitype.UntypedDeployment
	urn   resource.URN
	goals []*pkgresource.State // of the whole program, each after all that it refers to
}

// Draft previews the program for the component of this type and name. There is a Result after a failure too.
func (s *Stack) Draft(ctx context.Context, token, name string, options Options) (d *Draft, err error) {
	d = &Draft{Result: &Result{}, stack: s}
	if d.state, err = s.store.load(ctx); err != nil {
		return d, err
	}
	snapshot, err := decode(ctx, d.state, s.store)
	if err != nil {
		return d, err
	}
	if err := cmp.Or(checkCatalogVersion(s.definition.Catalog, snapshot), checkNotMoving(snapshot)); err != nil {
		return d, err
	}
	if len(pendingIn(snapshot)) > 0 {
		return d, RefusedError{fmt.Sprintf("stack %s has a run that did not finish, so nothing was imported\n"+
			"Resolve its pending operations first:\n  blueprint refresh %s", s.ID(), s.definition.Arguments())}
	}
	var inputs sync.Map
	r := s.importRun(options)
	r.record.goals = []*pkgresource.State{}
	r.wrapCatalog = func(catalog plugin.Provider) plugin.Provider {
		return inputRecorder{catalog, func(urn resource.URN, given property.Map) { inputs.Store(urn, given) }}
	}
	err = s.store.preview(ctx, r, snapshot)
	if d.Result, d.goals = r.result(), r.record.goals; err != nil {
		return d, err
	}

	tree := ours.NewTree(s.definition.Catalog, d.Changes)
	i := slices.IndexFunc(d.Changes, func(c Change) bool { return c.Type == token && c.Name == name && c.New != nil })
	if i < 0 {
		return d, fmt.Errorf("the preview has no %s named %s", token, name)
	}
	d.urn = resource.URN(d.Changes[i].URN)
	given, _ := inputs.Load(d.urn)
	d.Inputs, _ = given.(property.Map)
	for _, part := range tree.Parts(&d.Changes[i]) {
		switch {
		case !part.IsCloudResource():
		case part.Old != nil:
			return d, RefusedError{fmt.Sprintf("%s is already deployed in stack %s, with %s as %s\nTo import another resource, give it another name.", name, s.ID(), part.Old.ID, part.Old.Name)}
		default:
			d.Children = append(d.Children, part.New)
		}
	}
	return d, nil
}

// importRun is a preview in memory. What is protected may be about to be taken over, and is deleted by no preview.
func (s *Stack) importRun(options Options) *run {
	return &run{kind: apitype.UpdateUpdate, dryRun: true, editedState: true, ignoreProtect: true, definition: s.definition, options: options}
}

// Child finds one of the Children, or returns nil.
func (d *Draft) Child(name string) *Resource {
	if i := slices.IndexFunc(d.Children, func(child *Resource) bool { return child.Name == name }); i >= 0 {
		return d.Children[i]
	}
	return nil
}

// providerOf gives the provider through which the children of a package are made, or nil. A nil Draft has none.
func (d *Draft) providerOf(pkg string) *pkgresource.State {
	if d == nil {
		return nil
	}
	for _, goal := range d.goals {
		if providers.IsProviderType(goal.Type) && string(providers.GetProviderPackage(goal.Type)) == pkg &&
			slices.ContainsFunc(d.Children, func(child *Resource) bool { return child.Provider == string(goal.URN) }) {
			return goal
		}
	}
	return nil
}

// noteGoal keeps what a step registers, if the run is for a Draft.
func (r *recorder) noteGoal(step pulumiengine.StepEventMetadata) {
	if r.goals != nil && step.Op != deploy.OpRefresh && step.New != nil && step.New.State != nil {
		r.goals = append(r.goals, step.New.State)
	}
}
