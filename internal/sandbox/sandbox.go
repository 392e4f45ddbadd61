// Package sandbox is a stand-in for the AWS provider. It contacts nothing and keeps
// nothing: all it knows of a type is what the components that use the type declare.
package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"sync"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/pkg/v3/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/secopslog/blueprint/components/kit"
)

// What the sandbox assumes where it is told nothing.
const (
	DefaultAccount = "123456789012"
	DefaultRegion  = "us-east-1"
)

// Account is the AWS account that the sandbox pretends to be. The zero value is a new account.
type Account struct {
	ID string
	// Zones replaces, by region, the zones that a new account would get.
	Zones map[string][]string
}

type provider struct {
	plugin.UnimplementedProvider
	account Account
	facts   func(token string) *kit.ResourceType

	region      string
	defaultTags property.Value
	// formerIDs holds, by URN, the id that a replacement must not get again.
	formerIDs sync.Map
}

// New returns one provider instance, to be configured once.
func New(catalog *kit.Catalog, account Account) plugin.Provider {
	account.ID = cmp.Or(account.ID, DefaultAccount)
	return &provider{account: account, facts: catalog.ResourceType, region: DefaultRegion}
}

// NewServer is New for gRPC, where it can pass for pulumi-resource-aws.
func NewServer(catalog *kit.Catalog, account Account) pulumirpc.ResourceProviderServer {
	return plugin.NewProviderServer(New(catalog, account))
}

func (*provider) Close() error { return nil }

func (*provider) SignalCancellation(context.Context) error { return nil }

func (*provider) GetPluginInfo(context.Context) (plugin.PluginInfo, error) {
	return plugin.PluginInfo{Version: new(semver.MustParse(kit.AWSVersion))}, nil
}

func (*provider) Handshake(context.Context, plugin.ProviderHandshakeRequest) (*plugin.ProviderHandshakeResponse, error) {
	return &plugin.ProviderHandshakeResponse{AcceptSecrets: true, AcceptResources: true}, nil
}

func (*provider) CheckConfig(_ context.Context, req plugin.CheckConfigRequest) (plugin.CheckConfigResponse, error) {
	return plugin.CheckConfigResponse{Properties: req.News}, nil
}

// DiffConfig follows pulumi-aws v6: another region replaces the provider, and so all of its
// resources, unless the old region was left to the shell. Other settings change in place.
func (*provider) DiffConfig(_ context.Context, req plugin.DiffConfigRequest) (plugin.DiffConfigResponse, error) {
	changed := changedInputs(req.OldInputs, req.NewInputs, property.Map{})
	var replacing []string
	if old := req.OldInputs.Get("region"); !old.IsNull() && !same(old, req.NewInputs.Get("region")) {
		replacing = []string{"region"}
	}
	return diffResult(changed, replacing), nil
}

func (p *provider) Configure(_ context.Context, req plugin.ConfigureRequest) (plugin.ConfigureResponse, error) {
	p.region = cmp.Or(kit.Text(req.Inputs, "region"), DefaultRegion)
	settings := req.Inputs.Get("defaultTags")
	// Stack config and the SDKs send a provider's structured settings as JSON text.
	if settings.IsString() {
		var decoded any
		if err := json.Unmarshal([]byte(settings.AsString()), &decoded); err != nil {
			return plugin.ConfigureResponse{}, errDefaultTags
		}
		settings = resource.FromResourcePropertyValue(resource.NewPropertyValue(decoded)).WithSecret(settings.Secret())
	}
	p.defaultTags = settings
	if settings.IsMap() {
		tags := settings.AsMap().Get("tags")
		p.defaultTags = tags.WithSecret(tags.Secret() || settings.Secret())
	}
	return plugin.ConfigureResponse{}, nil
}
