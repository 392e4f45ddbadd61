// Package conformance tests what must hold for every entry of a catalog.
//
// A component's cases are YAML files, each a resource with a type and properties. The snapshot of a case's
// children stands beside it. UPDATE=1 accepts a change that live stacks take in place, and
// UPDATE=destructive one that replaces or deletes something.
package conformance

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/kit/kittest"
	"github.com/secopslog/blueprint/host"
	"github.com/secopslog/blueprint/policy"
)

// Run tests each entry of one package of the catalog, and holds what it creates to the policies.
// It reads the cases testdata/*.yaml and */testdata/*.yaml in the calling test's directory.
func Run(t *testing.T, catalog *kit.Catalog, packageName string, policies []*policy.Rule) {
	pkg := catalog.PackageOf(packageName)
	require.NotNil(t, pkg, "the catalog has no package %s", packageName)
	serve := serverOf(catalog, packageName)
	cases := readCases(t, pkg)
	for _, entry := range pkg.Entries {
		t.Run(entry.Name(), func(t *testing.T) {
			found := faultsOf(t, serve, entry, cases[entry.Token])
			offering := catalog.With(entry) // One that blueprints may not use is tested all the same.
			found.exampleValidates(t, offering, entry)
			for _, c := range cases[entry.Token] {
				engine := construct(t, serve, entry, c.inputs, &pulumirpc.ConstructRequest{})
				checkSnapshot(t, catalog, c.path+".golden.json", snapshotOf(engine))
				found.compliant(engine, policy.Options{Catalog: offering, Rules: policies})
			}
			for _, fault := range found {
				t.Error(fault)
			}
		})
	}
}

func serverOf(catalog *kit.Catalog, packageName string) kittest.NewServer {
	return func(client *provider.HostClient) (pulumirpc.ResourceProviderServer, error) {
		return host.NewServer(client, catalog, packageName, host.Options{Offline: true}) // So that Builder.Random is fixed.
	}
}

func faultsOf(t *testing.T, serve kittest.NewServer, entry *kit.Entry, cases []testCase) faults {
	var found faults
	found.declared(entry)
	if !entry.IsComponent() {
		return found
	}
	require.NotEmpty(t, cases, "%s needs a test case: a file testdata/NAME.yaml with its type and properties", entry.Token)
	var engines []*kittest.Engine
	for _, c := range cases {
		engine := constructMarked(t, serve, entry, c.inputs)
		found.built(entry, engine)
		engines = append(engines, engine)
	}
	found.covered(entry, cases, engines)
	return found
}
