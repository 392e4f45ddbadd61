package engine

import (
	"cmp"
	"context"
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
)

// localState is where `pulumi login --local` keeps stacks.
const localState = "file://~"

var errNoBackend = RefusedError{"no backend is set, and state left on this machine could be lost with it\n" +
	"Set PULUMI_BACKEND_URL (such as s3://BUCKET), or backend.url in Pulumi.yaml.\n" +
	"To try the blueprint without AWS, add --sandbox."}

// backendStore keeps a stack in one of Pulumi's backends.
type backendStore struct {
	*keyring
	definition *definition
	backend    backend.Backend
	reference  backend.StackReference
	locked     bool
}

func openBackend(ctx context.Context, d *definition, options OpenOptions) (*backendStore, error) {
	if d.settings.Environment != nil {
		return nil, fmt.Errorf("%s imports an ESC environment, which blueprint cannot open\n"+
			"Put its values under config instead", d.stackPath())
	}
	b := &backendStore{definition: d, keyring: newKeyring(d)}
	b.hush = options.Hush
	var err error
	if b.backend, err = connect(ctx, d, options.OfferLocalState); err != nil {
		return nil, err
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
			return nil, err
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

func (b *backendStore) load(ctx context.Context) (*apitype.UntypedDeployment, error) {
	stored, err := b.backend.GetStack(ctx, b.reference)
	if err != nil || stored == nil {
		return nil, err
	}
	return b.backend.ExportDeployment(ctx, stored)
}

func (b *backendStore) snapshot(ctx context.Context) (*deploy.Snapshot, error) {
	stored, err := b.backend.GetStack(ctx, b.reference)
	if err != nil || stored == nil {
		return &deploy.Snapshot{}, err
	}
	snapshot, err := stored.Snapshot(ctx, b)
	if err != nil {
		return nil, fmt.Errorf("cannot read the stack's state: %w", err)
	}
	return cmp.Or(snapshot, &deploy.Snapshot{}), nil
}

func (b *backendStore) save(ctx context.Context, state *apitype.UntypedDeployment) error {
	stored, err := b.ensureStack(ctx)
	if err != nil {
		return err
	}
	return b.handOverLock(b.backend.ImportDeployment(ctx, stored, state))
}

func (b *backendStore) ensureStack(ctx context.Context) (backend.Stack, error) {
	stored, err := b.backend.GetStack(ctx, b.reference)
	if err != nil || stored != nil {
		return stored, err
	}
	stored, err = b.backend.CreateStack(ctx, b.reference, b.definition.root, nil, nil)
	if err = b.handOverLock(err); err != nil {
		return nil, err
	}
	return stored, nil
}
