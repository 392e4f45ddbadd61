package kit

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
)

type settingsKey struct{}

// WithSettings gives a custom resource's methods the configuration of their provider.
func WithSettings(ctx context.Context, settings property.Map) context.Context {
	return context.WithValue(ctx, settingsKey{}, settings)
}

// Setting returns a provider setting, or "" when it is unset or not yet known.
func Setting(ctx context.Context, name string) string {
	settings, _ := ctx.Value(settingsKey{}).(property.Map)
	return Text(settings, name)
}
