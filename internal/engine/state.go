package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/blang/semver"
	backendsecrets "github.com/pulumi/pulumi/pkg/v3/backend/secrets"
	"github.com/pulumi/pulumi/pkg/v3/resource/deploy"
	"github.com/pulumi/pulumi/pkg/v3/resource/stack"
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
	keys := backendsecrets.BlindingProvider
	if reveal {
		keys = s.store
	}
	snapshot, err := decode(ctx, state, keys)
	if err != nil {
		return property.Map{}, err
	}
	return outputsIn(snapshot), nil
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

// decode returns an empty snapshot for a stack that does not exist.
func decode(ctx context.Context, state *apitype.UntypedDeployment, keys secrets.Provider) (*deploy.Snapshot, error) {
	if state == nil {
		return &deploy.Snapshot{}, nil
	}
	snapshot, err := stack.DeserializeUntypedDeployment(ctx, state, keys)
	if err != nil {
		return nil, fmt.Errorf("cannot read the stack's state: %w", err)
	}
	if err := snapshot.VerifyIntegrity(); err != nil {
		return nil, fmt.Errorf("the stack's state is damaged: %w\nMend it with `pulumi state repair`", err)
	}
	return snapshot, nil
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

// checkCatalogVersion refuses a state that a newer catalog wrote, through this
// program or its plugin: this one would delete the children that it does not know.
func checkCatalogVersion(catalog *kit.Catalog, snapshot *deploy.Snapshot) error {
	ours := semver.MustParse(kit.Version)
	for _, state := range snapshot.Resources {
		recorded := state.Outputs[kit.VersionOutput]
		if !strings.HasPrefix(string(state.Type), kit.PackageName+":") || !recorded.IsString() {
			continue
		}
		if theirs, err := semver.ParseTolerant(recorded.StringValue()); err == nil && theirs.GT(ours) {
			return RefusedError{fmt.Sprintf("%s was deployed by catalog %s, which is newer than this one (%s)\n"+
				"An older catalog would delete the parts that it does not know.\n"+
				"Upgrade blueprint to %[2]s or later.", state.URN.Name(), theirs, ours)}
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
	if bytes.Equal(contentOf(current), contentOf(previewed)) {
		return nil
	}
	// A backend may give a stack that was just created a manifest.
	if resources, err := countResources(ctx, current); previewed == nil && err == nil && resources == 0 {
		return nil
	}
	return RefusedError{fmt.Sprintf("the state of stack %s changed after the preview, so nothing was done\n"+
		"Run the command again to see a new preview.", s.definition.Stack)}
}

func contentOf(state *apitype.UntypedDeployment) []byte {
	if state == nil {
		return nil
	}
	return state.Deployment
}

// crypter joins the two halves of a secrets manager.
type crypter struct {
	config.Encrypter
	config.Decrypter
}
