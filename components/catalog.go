// Package components is the catalog: every type that a blueprint may order.
package components

import (
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/encryptionkey"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/random"
	"github.com/secopslog/blueprint/components/securebucket"
	"github.com/secopslog/blueprint/components/securitygroup"
	"github.com/secopslog/blueprint/components/vpc"
	"github.com/secopslog/blueprint/components/workstation"
)

var catalog = []*kit.Entry{
	securebucket.Entry,
	vpc.Entry,
	securitygroup.Entry,
	encryptionkey.Entry,
	random.Entry,
	workstation.Entry,
}

// Catalog lists the entries.
func Catalog() []*kit.Entry { return catalog }

// Lookup returns the entry with exactly this token, or nil.
func Lookup(token string) *kit.Entry {
	for _, entry := range catalog {
		if entry.Token == token {
			return entry
		}
	}
	return nil
}

// ResourceType returns what the catalog declares about a type, or nil.
func ResourceType(token string) *kit.ResourceType { return resourceTypes()[token] }

var resourceTypes = sync.OnceValue(func() map[string]*kit.ResourceType {
	types := map[string]*kit.ResourceType{}
	for _, entry := range catalog {
		for i := range entry.Types {
			types[entry.Types[i].Token] = &entry.Types[i]
		}
	}
	return types
})

// CheckSettings returns what is wrong with the provider's configuration.
func CheckSettings(settings property.Value, offline bool) []kit.Problem {
	return kit.CheckSettings(catalog, Settings(), settings, offline)
}

// Settings is the provider's configuration: the settings of every entry together.
var Settings = sync.OnceValue(func() *kit.Shape {
	settings := &kit.Shape{Kind: kit.KindObject}
	for _, entry := range catalog {
		if entry.Settings != nil {
			settings.Fields = append(settings.Fields, entry.Settings().Fields...)
		}
	}
	return settings
})
