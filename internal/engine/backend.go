package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"

	"github.com/pulumi/pulumi/pkg/v3/backend"
	"github.com/pulumi/pulumi/pkg/v3/backend/diy"
	cmdbackend "github.com/pulumi/pulumi/pkg/v3/cmd/pulumi/backend"
	"github.com/pulumi/pulumi/pkg/v3/resource/deploy"
	pkgworkspace "github.com/pulumi/pulumi/pkg/v3/workspace"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"
	"github.com/pulumi/pulumi/sdk/v3/go/common/env"

	"github.com/secopslog/blueprint/internal/export"
)

// localState is where `pulumi login --local` keeps stacks.
const localState = "file://~"

var errNoBackend = RefusedError{"no backend is set, so there is no safe place to keep the stack's state\n" +
	"Set PULUMI_BACKEND_URL (such as s3://BUCKET), or backend.url in Pulumi.yaml.\n" +
	"To try the blueprint without AWS, add --sandbox."}

// backendStore keeps a stack in one of Pulumi's backends.
type backendStore struct {
	*keyring
	definition *definition
	backend    backend.Backend
	reference  backend.StackReference
	bucket     *stateBucket // nil on Pulumi Cloud
}

func openBackend(ctx context.Context, d *definition, options OpenOptions) (*backendStore, error) {
	if d.settings.Environment != nil {
		return nil, fmt.Errorf("%s imports an ESC environment, which blueprint cannot open\n"+
			"Put its values under config instead", d.stackPath())
	}
	b := &backendStore{definition: d, keyring: newKeyring(d)}
	b.pauseProgress = options.PauseProgress
	var err error
	if b.backend, err = connect(ctx, d, options.OfferLocalState); err != nil {
		return nil, err
	}
	if files, ok := b.backend.(diy.Backend); ok {
		if b.bucket, err = interposeBucket(files); err != nil {
			return nil, err
		}
	}
	b.reference, err = b.backend.ParseStackReference(d.Qualifier + d.Stack)
	return b, err
}

func connect(ctx context.Context, d *definition, offerLocal func() bool) (backend.Backend, error) {
	sink := diag.DefaultSink(io.Discard, os.Stderr, diag.FormatOptions{Color: colors.Never})
	address, err := pkgworkspace.GetCurrentCloudURL(pkgworkspace.Instance, env.Global(), d.project)
	if err != nil {
		return nil, err
	}
	// A token alone means Pulumi Cloud.
	if address == "" && env.AccessToken.Value() == "" {
		if offerLocal == nil || !offerLocal() {
			return nil, errNoBackend
		}
		return diy.Login(ctx, sink, localState, d.project)
	}
	connected, err := cmdbackend.DefaultLoginManager.Current(ctx, pkgworkspace.Instance, sink, address, d.project, false)
	if err != nil {
		return nil, fmt.Errorf("cannot open the backend: %w\nCheck its URL, that it exists, and the credentials for it", err)
	}
	if connected == nil {
		return nil, errors.New("not logged in to Pulumi Cloud\nSet PULUMI_ACCESS_TOKEN, or run `pulumi login`")
	}
	return connected, nil
}

func (b *backendStore) setUpSecrets(ctx context.Context) error {
	_, err := b.managerFor(ctx, b.backend)
	return err
}

func (b *backendStore) location() string {
	address, err := url.Parse(b.backend.URL())
	if err != nil {
		return b.backend.Name()
	}
	address.User, address.RawQuery = nil, ""
	return address.String()
}

func (b *backendStore) list(ctx context.Context) ([]Summary, error) {
	var summaries []Summary
	var page backend.ContinuationToken
	for {
		stacks, next, err := b.backend.ListStacks(ctx, backend.ListStacksFilter{Project: new(string(b.definition.project.Name))}, page)
		if err != nil {
			return nil, b.bucket.diagnose(ctx, b.projectPrefix(), err)
		}
		for _, listed := range stacks {
			summary := Summary{Name: listed.Name().String()}
			if count := listed.ResourceCount(); count != nil {
				summary.Resources = *count
			}
			if updated := listed.LastUpdate(); updated != nil {
				summary.Updated = *updated
			}
			summaries = append(summaries, summary)
		}
		if page = next; page == nil {
			return summaries, nil
		}
	}
}

func (b *backendStore) projectPrefix() string {
	return ".pulumi/stacks/" + string(b.definition.project.Name) + "/"
}

// diagnose puts an account of the damage in place of an error that a damaged state file caused.
func (b *backendStore) diagnose(ctx context.Context, err error) error {
	return b.bucket.diagnose(ctx, b.projectPrefix()+b.definition.Stack+".json", err)
}

func (b *backendStore) explainDamage(ctx context.Context, damage error) error {
	if found := b.diagnose(ctx, damage); errors.As(found, new(damagedError)) {
		return found
	}
	return damagedError{"the state of stack " + b.definition.Stack, damage, repairAdvice}
}

func (b *backendStore) load(ctx context.Context) (*apitype.UntypedDeployment, error) {
	stored, err := b.backend.GetStack(ctx, b.reference)
	if err != nil || stored == nil {
		return nil, b.diagnose(ctx, err)
	}
	state, err := b.backend.ExportDeployment(ctx, stored)
	if err != nil || b.bucket != nil {
		return state, b.diagnose(ctx, err)
	}
	if len(state.Deployment) == 0 {
		state.Deployment = json.RawMessage("{}")
	}
	if damage := export.CheckDeployment(state.Deployment); damage != nil {
		return nil, b.explainDamage(ctx, damage)
	}
	return state, nil
}

func (b *backendStore) snapshot(ctx context.Context) (*deploy.Snapshot, error) {
	if b.bucket != nil {
		if snapshot, err := b.readSnapshot(ctx); err == nil {
			return cmp.Or(snapshot, &deploy.Snapshot{}), nil
		}
	}
	state, err := b.load(ctx) // the long way explains what is wrong
	if err != nil {
		return nil, err
	}
	return decode(ctx, state, b)
}

func (b *backendStore) readSnapshot(ctx context.Context) (_ *deploy.Snapshot, err error) {
	defer recoverAssertion(&err)
	stored, err := b.backend.GetStack(ctx, b.reference)
	if err != nil || stored == nil {
		return nil, err
	}
	return stored.Snapshot(ctx, b)
}

func (b *backendStore) save(ctx context.Context, state *apitype.UntypedDeployment) error {
	stored, err := b.ensureStack(context.WithoutCancel(ctx))
	if err != nil {
		return err
	}
	ctx, end := b.bucket.watchWrites(ctx)
	err = b.explainLock(b.backend.ImportDeployment(ctx, stored, state))
	if failure := cmp.Or(end(), err); failure != nil && !errors.As(failure, new(RefusedError)) {
		return b.definition.unsaved(failure)
	}
	return err
}

func (b *backendStore) ensureStack(ctx context.Context) (backend.Stack, error) {
	stored, err := b.backend.GetStack(ctx, b.reference)
	if err != nil || stored != nil {
		return stored, err
	}
	ctx, end := b.bucket.watchWrites(ctx)
	stored, err = b.backend.CreateStack(ctx, b.reference, b.definition.root, nil, nil)
	if err = cmp.Or(end(), b.explainLock(err)); err != nil && !errors.As(err, new(RefusedError)) {
		return nil, fmt.Errorf("cannot create stack %s in %s: %w", b.definition.Stack, b.location(), err)
	}
	return stored, err
}
