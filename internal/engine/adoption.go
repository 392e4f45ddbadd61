package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"
	pkgresource "github.com/pulumi/pulumi/pkg/v3/resource"
	"github.com/pulumi/pulumi/pkg/v3/resource/deploy"
	deployproviders "github.com/pulumi/pulumi/pkg/v3/resource/deploy/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/secopslog/blueprint/components/kit"
)

// Adoption is an edit of the state that makes real resources the children of a Draft.
type Adoption struct {
	// Result is what the next update would do after the edit.
	*Result

	draft    *Draft
	children map[string]*kit.Existing
	released []string
}

// Adopt works out the edit, and previews it. Children are given by name. The released resources, given
// by URN, leave the state and go on existing. There is a Result after a failure too.
func (d *Draft) Adopt(ctx context.Context, children map[string]*kit.Existing, released []string, options Options) (*Adoption, error) {
	a := &Adoption{Result: &Result{}, draft: d, children: children, released: released}
	snapshot, err := a.edited(ctx)
	if err != nil {
		return a, err
	}
	r := d.stack.importRun(options)
	r.record.lookout = newLookout(d.stack.definition.Catalog, &Preview{before: resourcesIn(snapshot)})
	err = d.stack.store.preview(ctx, r, snapshot)
	a.Result = r.result()
	return a, err
}

// edited makes the new state afresh, since a preview consumes it.
func (a *Adoption) edited(ctx context.Context) (*deploy.Snapshot, error) {
	d := a.draft
	snapshot, err := decode(ctx, d.state, d.stack.store)
	if err != nil {
		return nil, err
	}
	snapshot.Resources = slices.DeleteFunc(snapshot.Resources, func(state *pkgresource.State) bool { return slices.Contains(a.released, string(state.URN)) })
	g := grafter{Draft: d, snapshot: snapshot, references: map[string]string{}}
	for _, goal := range d.goals {
		child := d.Child(goal.URN.Name())
		if existing := a.children[goal.URN.Name()]; existing != nil && child != nil && child.URN == string(goal.URN) {
			if err := g.addChild(goal, existing); err != nil {
				return nil, err
			}
		}
	}
	snapshot.Prune() // of dependencies on what is not deployed yet
	return snapshot, snapshot.VerifyIntegrity()
}

// grafter adds a Draft's resources to a snapshot, each after its parent and its provider.
type grafter struct {
	*Draft
	snapshot   *deploy.Snapshot
	references map[string]string // of the providers that were added, from the preview's to the new one
}

func (g grafter) addChild(goal *pkgresource.State, existing *kit.Existing) error {
	state, err := g.add(goal)
	if err != nil {
		return err
	}
	state.ID = resource.ID(existing.ID)
	state.Inputs, state.Outputs = resource.ToResourcePropertyMap(existing.Inputs), resource.ToResourcePropertyMap(existing.Outputs)
	// A provider gives all that it read as inputs, such as a key's policy, and keeps what is then left out.
	// Plans and the list of access changes compare inputs, and would show those as removed.
	maps.DeleteFunc(state.Inputs, func(key resource.PropertyKey, _ resource.PropertyValue) bool { return !goal.Inputs.HasValue(key) })
	// The real value may be the one that the blueprint keeps secret.
	for _, values := range []resource.PropertyMap{state.Inputs, state.Outputs} {
		for key, value := range values {
			if !value.IsSecret() && (goal.Inputs[key].ContainsSecrets() || slices.Contains(goal.AdditionalSecretOutputs, key)) {
				values[key] = resource.MakeSecret(value)
			}
		}
	}
	return nil
}

func (g grafter) add(goal *pkgresource.State) (state *pkgresource.State, err error) {
	state = goal.Copy()
	if state.Provider, err = g.provider(goal.Provider); err != nil {
		return nil, err
	}
	if err := g.parent(goal.Parent); err != nil {
		return nil, err
	}
	now := time.Now().UTC()
	state.Created, state.Modified, state.Aliases, state.Outputs = &now, &now, nil, resource.PropertyMap{}
	g.snapshot.Resources = append(g.snapshot.Resources, state)
	return state, nil
}

func (g grafter) has(urn resource.URN) bool {
	return slices.ContainsFunc(g.snapshot.Resources, func(state *pkgresource.State) bool { return state.URN == urn })
}

// goal refuses a resource that the state has in another form, which only a deployment can change.
func (g grafter) goal(urn resource.URN) (*pkgresource.State, error) {
	i := slices.IndexFunc(g.goals, func(goal *pkgresource.State) bool { return goal.URN == urn })
	if i < 0 || g.has(urn) || slices.ContainsFunc(g.Changes, func(c Change) bool { return c.URN == string(urn) && c.Renames() }) {
		return nil, g.undeployed(urn)
	}
	return g.goals[i], nil
}

func (g grafter) undeployed(urn resource.URN) error {
	return RefusedError{fmt.Sprintf("%s needs %s (%s), which is not deployed yet, or has changes that are not deployed\nDeploy the blueprint without %[1]s first, then import it.",
		g.urn.Name(), urn.Name(), urn.Type())}
}

func (g grafter) parent(urn resource.URN) error {
	if urn == "" || g.has(urn) {
		return nil
	}
	goal, err := g.goal(urn)
	if err != nil {
		return err
	}
	if goal.Custom {
		return g.undeployed(urn)
	}
	state, err := g.add(goal)
	if err != nil {
		return err
	}
	if state.Inputs.ContainsUnknowns() {
		state.Inputs = nil
	}
	if owner := g.stack.definition.Catalog.PackageOf(string(goal.Type)); owner != nil {
		state.Outputs[kit.VersionOutput] = resource.NewProperty(owner.Version)
	}
	return nil
}

func (g grafter) provider(reference string) (string, error) {
	if added := g.references[reference]; added != "" {
		return added, nil
	}
	if reference == "" || slices.ContainsFunc(g.snapshot.Resources, func(state *pkgresource.State) bool { return referenceTo(state) == reference }) {
		return reference, nil
	}
	parsed, err := providers.ParseReference(reference)
	if err != nil {
		return "", err
	}
	goal, err := g.goal(parsed.URN())
	if err != nil {
		return "", err
	}
	if goal.Inputs.ContainsUnknowns() {
		return "", g.undeployed(goal.URN)
	}
	state, err := g.add(goal)
	if err != nil {
		return "", err
	}
	state.ID, state.Outputs = resource.ID(uuid.NewString()), deployproviders.FilterProviderConfig(goal.Inputs)
	g.references[reference] = referenceTo(state)
	return referenceTo(state), nil
}

// ErrMaybeRecorded follows a failure after which the state could not be read, or has changed.
var ErrMaybeRecorded = errors.New("the state may still have been saved")

// Record saves an adoption, in one write. The stack must be locked. Just before the write it calls
// prepare, when all else that can fail has been done.
func (s *Stack) Record(ctx context.Context, a *Adoption, prepare func() error) error {
	ctx = context.WithoutCancel(ctx)
	snapshot, err := a.edited(ctx)
	if err != nil {
		return err
	}
	if snapshot.SecretsManager, err = s.key(ctx, nil); err != nil {
		return err
	}
	if err := s.checkUnchanged(ctx, a.draft.state); err != nil {
		return err
	}
	if err := s.keepBefore(ctx, a.draft); err != nil {
		return err
	}
	if err := prepare(); err != nil {
		return err
	}
	if err = s.saveSnapshot(ctx, snapshot); err != nil && s.checkUnchanged(ctx, a.draft.state) != nil {
		return fmt.Errorf("%w\n%w", err, ErrMaybeRecorded)
	}
	return err
}

// keepBefore leaves a version in the history that undoes the import. A stack that has no state gets an empty one for that.
func (s *Stack) keepBefore(ctx context.Context, d *Draft) error {
	if d.state == nil {
		if err := s.saveSnapshot(ctx, &deploy.Snapshot{}); err != nil {
			return err
		}
	}
	_, err := s.keep(ctx, "the state before importing "+d.urn.Name())
	return err
}
