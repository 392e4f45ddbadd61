package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/blang/semver"
	"github.com/go-json-experiment/json/jsontext"
	backendsecrets "github.com/pulumi/pulumi/pkg/v3/backend/secrets"
	"github.com/pulumi/pulumi/pkg/v3/resource/deploy"
	"github.com/pulumi/pulumi/pkg/v3/secrets"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/config"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
)

// Summary describes one stack of a project.
type Summary struct {
	Name      string
	Resources int
	Updated   time.Time // zero if it never was
}

// List returns the project's stacks that exist where this one does.
func (s *Stack) List(ctx context.Context) ([]Summary, error) { return s.store.list(ctx) }

// Export returns what `pulumi stack export` would. Secrets stay encrypted, so it needs no key.
func (s *Stack) Export(ctx context.Context) ([]byte, error) {
	state, err := s.existingState(ctx)
	if err != nil {
		return nil, err
	}
	return json.MarshalIndent(state, "", "    ")
}

// Outputs returns the stack's outputs. Unless they are revealed, secrets hold
// no value and no key is needed.
func (s *Stack) Outputs(ctx context.Context, reveal bool) (property.Map, error) {
	state, err := s.existingState(ctx)
	if err != nil {
		return property.Map{}, err
	}
	var keys secrets.Provider = s.store
	if !reveal {
		keys = blinded{backendsecrets.BlindingProvider, s.store.(damageExplainer)}
	}
	snapshot, err := decode(ctx, state, keys)
	if err != nil {
		return property.Map{}, err
	}
	return outputsIn(snapshot), nil
}

// blinded is a store that decrypts nothing.
type blinded struct {
	secrets.Provider
	damageExplainer
}

func outputsIn(snapshot *deploy.Snapshot) property.Map {
	for _, state := range snapshot.Resources {
		if state.Type == resource.RootStackType && state.Parent == "" {
			return resource.FromResourcePropertyMap(state.Outputs)
		}
	}
	return property.Map{}
}

func (s *Stack) existingState(ctx context.Context) (*apitype.UntypedDeployment, error) {
	state, err := s.store.load(ctx)
	if err != nil || state != nil {
		return state, err
	}
	command := "blueprint up " + s.definition.Arguments()
	if s.sandbox {
		command += " --sandbox"
	}
	return nil, fmt.Errorf("stack %s has no state in %s\nDeploy it first: %s", s.definition.Stack, s.Location(), command)
}

func countResources(ctx context.Context, state *apitype.UntypedDeployment) (int, error) {
	snapshot, err := decode(ctx, state, backendsecrets.BlindingProvider)
	if err != nil {
		return 0, err
	}
	return len(snapshot.Resources), nil
}

func resourcesIn(snapshot *deploy.Snapshot) []*Resource {
	resources := make([]*Resource, 0, len(snapshot.Resources))
	for _, state := range snapshot.Resources {
		if !providers.IsDefaultProvider(state.URN) {
			resources = append(resources, resourceOf(state))
		}
	}
	return resources
}

// checkCatalogVersion refuses a state that a newer version of one of the catalog's packages wrote,
// through this program or its plugin: this one would delete the children that it does not know.
func checkCatalogVersion(catalog *kit.Catalog, snapshot *deploy.Snapshot) error {
	for _, state := range snapshot.Resources {
		owner, recorded := catalog.PackageOf(string(state.Type)), state.Outputs[kit.VersionOutput]
		if owner == nil || !recorded.IsString() {
			continue
		}
		ours, err := semver.ParseTolerant(owner.Version)
		if err != nil {
			return fmt.Errorf("the version of the package %s: %w", owner.Name, err)
		}
		if theirs, err := semver.ParseTolerant(recorded.StringValue()); err == nil && theirs.GT(ours) {
			upgrade := fmt.Sprintf("Upgrade blueprint to %s or later.", theirs)
			if owner.Name != kit.PackageName {
				upgrade = fmt.Sprintf("Use a blueprint that was built with %s %s or later.", owner.Name, theirs)
			}
			return RefusedError{fmt.Sprintf("%s was deployed by %s %s, which is newer than this one (%s)\n"+
				"An older version would delete the child resources that it does not know about.\n%s",
				state.URN.Name(), owner.Name, theirs, ours, upgrade)}
		}
	}
	return nil
}

// checkUnchanged keeps consent honest: it was given to a preview of this very state.
func (s *Stack) checkUnchanged(ctx context.Context, previewed *apitype.UntypedDeployment) error {
	current, err := s.store.load(ctx)
	if err != nil {
		return err
	}
	if sameState(current, previewed) {
		return nil
	}
	// A backend may give a stack that was just created a manifest.
	if resources, err := countResources(ctx, current); previewed == nil && err == nil && resources == 0 {
		return nil
	}
	return RefusedError{fmt.Sprintf("the state of stack %s changed after the preview, so nothing was done\n"+
		"Run the command again to see a new preview.", s.definition.Stack)}
}

// sameState compares by meaning. During an update, Pulumi Cloud's client takes the state from
// another endpoint than before it, and the two need not spell it alike.
func sameState(a, b *apitype.UntypedDeployment) bool {
	if a == nil || b == nil {
		return a == b
	}
	if bytes.Equal(a.Deployment, b.Deployment) {
		return true
	}
	first, second := canonical(a), canonical(b)
	return first != nil && bytes.Equal(first, second)
}

// canonical is nil for a state that cannot be parsed.
func canonical(state *apitype.UntypedDeployment) jsontext.Value {
	var deployment apitype.DeploymentV3
	if json.Unmarshal(state.Deployment, &deployment) != nil {
		return nil
	}
	var text jsontext.Value
	if text, _ = json.Marshal(deployment); text.Canonicalize() != nil { // it was just parsed
		return nil
	}
	return text
}

// crypter joins the two halves of a secrets manager.
type crypter struct {
	config.Encrypter
	config.Decrypter
}
