package engine

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/google/uuid"
	"github.com/pulumi/pulumi/pkg/v3/resource/deploy"
	deployproviders "github.com/pulumi/pulumi/pkg/v3/resource/deploy/providers"
	"github.com/pulumi/pulumi/pkg/v3/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"
	"github.com/pulumi/pulumi/sdk/v3/go/common/env"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
)

// Lookup reads real resources outside any run. It is a kit.Reader.
type Lookup struct {
	stack   *Stack
	draft   *Draft
	host    *pluginHost
	plugins *plugin.Context
	started map[tokens.Package]plugin.Provider
}

// Lookup reads through the providers of a draft's children. Without a draft it takes the stack's default providers.
func (s *Stack) Lookup(ctx context.Context, draft *Draft, options Options) (l *Lookup, err error) {
	quiet := diag.DefaultSink(io.Discard, io.Discard, diag.FormatOptions{Color: colors.Never})
	l = &Lookup{stack: s, draft: draft, started: map[tokens.Package]plugin.Provider{}}
	if l.host, err = newPluginHost(ctx, s.importRun(options), quiet, quiet); err != nil {
		return nil, err
	}
	root := s.definition.root
	if l.plugins, err = plugin.NewContextWithRoot(ctx, quiet, quiet, l.host, root, root, nil, false, nil, nil, nil, nil, nil); err != nil {
		return nil, errors.Join(err, l.host.Close())
	}
	return l, nil
}

// Close stops the providers.
func (l *Lookup) Close() { _ = l.host.Close() } // it kills what does not stop

// Setting gives one of a provider's settings, or "".
func (l *Lookup) Setting(pkg, name string) string {
	settings, _ := l.settings(tokens.Package(pkg)) // the first read reports it
	return kit.Text(settings, name)
}

// Read returns nil if there is no such resource.
func (l *Lookup) Read(token, id string) (*kit.Existing, error) {
	provider, err := l.provider(token)
	if err != nil {
		return nil, err
	}
	read, err := readExisting(l.plugins.Request(), provider, l.urn(tokens.Type(token), "existing"), id)
	if err != nil || read == nil {
		return nil, err
	}
	if read.Inputs == nil {
		return nil, errors.New("its provider cannot import it")
	}
	return &kit.Existing{Type: token, ID: string(read.ID), Inputs: *read.Inputs, Outputs: *read.Outputs}, nil
}

// Invoke calls a provider's function.
func (l *Lookup) Invoke(token string, args property.Map) (property.Map, error) {
	provider, err := l.provider(token)
	if err != nil {
		return property.Map{}, err
	}
	result, err := provider.Invoke(l.plugins.Request(), plugin.InvokeRequest{Tok: tokens.ModuleMember(token), Args: args})
	for _, failure := range result.Failures {
		err = errors.Join(err, errors.New(failure.Reason))
	}
	return result.Properties, err
}

func (l *Lookup) urn(token tokens.Type, name string) resource.URN {
	d := l.stack.definition
	return resource.NewURN(d.name.Q(), d.project.Name, "", token, name)
}

func (l *Lookup) settings(pkg tokens.Package) (property.Map, error) {
	if goal := l.draft.providerOf(string(pkg)); goal != nil {
		if goal.Inputs.ContainsUnknowns() {
			return property.Map{}, RefusedError{"the settings of the provider " + goal.URN.Name() + " are not known yet\nFirst deploy the resources that those settings refer to."}
		}
		return resource.FromResourcePropertyMap(deployproviders.FilterProviderConfig(goal.Inputs)), nil
	}
	keys := newKeyring(l.stack.definition).configCrypter()
	all, err := l.stack.definition.config(l.plugins.Request(), keys)
	if err != nil {
		return property.Map{}, err
	}
	return (&deploy.Target{Config: all, Decrypter: keys}).GetPackageConfig(pkg)
}

// provider starts and configures the provider of a type or function, as the engine would.
func (l *Lookup) provider(token string) (plugin.Provider, error) {
	pkg := tokens.Type(token).Package()
	if started := l.started[pkg]; started != nil {
		return started, nil
	}
	settings, err := l.settings(pkg)
	if err != nil {
		return nil, err
	}
	provider, err := l.host.loadProvider(l.plugins, workspace.PluginDescriptor{Kind: apitype.ResourcePlugin, Name: string(pkg)}, env.Global())
	if err != nil {
		return nil, err
	}
	ctx, urn := l.plugins.Request(), l.urn(providers.MakeProviderType(pkg), "default")
	checked, err := provider.CheckConfig(ctx, plugin.CheckConfigRequest{URN: urn, News: settings})
	for _, failure := range checked.Failures {
		err = errors.Join(err, fmt.Errorf("the %s provider rejects its settings: %s", pkg, failure.Reason))
	}
	if err != nil {
		return nil, err
	}
	_, err = provider.Configure(ctx, plugin.ConfigureRequest{
		URN: &urn, Name: new(urn.Name()), Type: new(urn.Type()), ID: new(resource.ID(uuid.NewString())), Inputs: checked.Properties,
	})
	if err == nil {
		l.started[pkg] = provider
	}
	return provider, err
}
