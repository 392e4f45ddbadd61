package host

import (
	"context"
	"sync/atomic"

	p "github.com/pulumi/pulumi-go-provider"
	providercontext "github.com/pulumi/pulumi-go-provider/middleware/context"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
)

// withSettings handles the provider's configuration, and hands it to the entries through kit.Setting.
func withSettings(inner p.Provider, pkg *kit.Package) p.Provider {
	var current atomic.Pointer[property.Map]
	current.Store(&property.Map{})
	outer := providercontext.Wrap(inner, func(ctx context.Context) context.Context {
		return kit.WithSettings(ctx, *current.Load())
	})
	outer.CheckConfig = settings{pkg}.check
	outer.DiffConfig = settings{pkg}.diff
	outer.Configure = func(_ context.Context, req p.ConfigureRequest) error {
		current.Store(&req.Args)
		return nil
	}
	return outer
}

type settings struct{ *kit.Package }

func (s settings) check(ctx context.Context, req p.CheckRequest) (p.CheckResponse, error) {
	shape := s.Settings()
	inputs := shape.Scalars(property.New(req.Inputs)).AsMap()
	own := map[string]property.Value{} // The engine adds keys of its own.
	for _, field := range shape.Fields {
		if value := inputs.Get(field.Name); !value.IsNull() {
			own[field.Name] = value.WithSecret(value.Secret() || field.Secret)
			inputs = inputs.Set(field.Name, own[field.Name])
		}
	}
	return p.CheckResponse{Inputs: inputs, Failures: checkFailures(s.CheckSettings(property.New(own), kit.IsOffline(ctx)))}, nil
}

// diff never asks for a replacement: that would replace every resource of the provider
// when a token is rotated or the provider upgraded.
func (s settings) diff(_ context.Context, req p.DiffRequest) (p.DiffResponse, error) {
	changed := map[string]p.PropertyDiff{}
	for _, name := range s.Settings().FieldNames() {
		if !req.OldInputs.Get(name).Equals(req.Inputs.Get(name)) {
			changed[name] = p.PropertyDiff{Kind: p.Update, InputDiff: true}
		}
	}
	return p.DiffResponse{HasChanges: len(changed) > 0, DetailedDiff: changed}, nil
}
