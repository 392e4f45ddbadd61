package conformance

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/kit/kittest"
	"github.com/secopslog/blueprint/host"
)

func catalogServer(client *provider.HostClient) (pulumirpc.ResourceProviderServer, error) {
	return host.NewServer(client, components.Catalog(), kit.PackageName, host.Options{})
}

func faultsOf(t *testing.T, serve kittest.NewServer, entry *kit.Entry, cases []testCase) faults {
	var found faults
	found.declared(entry)
	var engines []*kittest.Engine
	for _, c := range cases {
		engine := constructMarked(t, serve, entry, c.inputs)
		found.built(entry, engine)
		engines = append(engines, engine)
	}
	if entry.IsComponent() {
		found.covered(entry, cases, engines)
	}
	return found
}

func TestCatalog(t *testing.T) {
	for _, entry := range components.Catalog().Entries() {
		t.Run(entry.Name(), func(t *testing.T) {
			var cases []testCase
			if entry.IsComponent() {
				cases = casesOf(t, entry)
			}
			found := faultsOf(t, catalogServer, entry, cases)
			for _, c := range cases {
				engine := construct(t, catalogServer, entry, c.inputs, &pulumirpc.ConstructRequest{})
				checkSnapshot(t, c.path+".golden.json", snapshotOf(engine))
				found.compliant(engine)
			}
			for _, fault := range found {
				t.Error(fault)
			}
		})
	}
}

func TestEntriesAgreeOnTheTypesThatTheyShare(t *testing.T) {
	for _, entry := range components.Catalog().Entries() {
		for _, own := range entry.Types {
			used := components.Catalog().ResourceType(own.Token)
			assert.Equal(t, []any{used.ReplacedBy, used.Holds, used.Protects, used.Taggable}, []any{own.ReplacedBy, own.Holds, own.Protects, own.Taggable},
				"%s declares %s differently from another entry; export one declaration and use it in both", entry.Name(), own.Token)
		}
	}
}
