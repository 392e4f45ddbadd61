package kit

import (
	"cmp"
	"context"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
)

type offlineKey struct{}

// WithOffline marks a run that makes nothing real.
func WithOffline(ctx context.Context) context.Context {
	return context.WithValue(ctx, offlineKey{}, true)
}

// IsOffline reports whether WithOffline was applied.
func IsOffline(ctx context.Context) bool { return ctx.Value(offlineKey{}) != nil }

const standInMark = "⟦"

// StandIn is the text that an offline run uses for a value that it cannot have, such as a secret or
// another stack's output. Such a run is an update to the engine, which allows no unknown values.
func StandIn(what string) string { return standInMark + what + "⟧" }

// HasStandIn reports whether text was built from a StandIn.
func HasStandIn(text string) bool { return strings.Contains(text, standInMark) }

func isStandIn(v property.Value) bool { return v.IsString() && HasStandIn(v.AsString()) }

func withoutStandIns(v property.Value) property.Value {
	if isStandIn(v) {
		return property.WithGoValue(v, property.Computed)
	}
	return MapElements(v, func(_ any, element property.Value) property.Value { return withoutStandIns(element) })
}

// FitStandIns gives each stand-in the type that the shape takes, keeping its text where there is room.
func (s *Shape) FitStandIns(v property.Value) property.Value {
	if isStandIn(v) && !s.Plain {
		switch s.Kind {
		case KindText:
		case KindInteger:
			return property.WithGoValue(v, float64(max(1, *cmp.Or(s.Min, new(int)))))
		case KindBoolean:
			return property.WithGoValue(v, false)
		case KindList:
			v = property.WithGoValue(v, []property.Value{v})
		case KindMap:
			v = property.WithGoValue(v, map[string]property.Value{"unknown": v})
		case KindObject:
			fields := map[string]property.Value{}
			for _, field := range s.Fields {
				if field.Required {
					fields[field.Name] = v
				}
			}
			v = property.WithGoValue(v, fields)
		}
	}
	return s.mapParts(v, (*Shape).FitStandIns)
}
