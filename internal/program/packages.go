package program

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws"
	"github.com/pulumi/pulumi-yaml/pkg/pulumiyaml"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/packageschema"
)

// Packages returns the schemas that a blueprint can refer to: the catalog's packages, the AWS provider
// resource and Pulumi's built-ins. Each is bound on first use. The loader may be shared between goroutines.
func Packages(catalog *kit.Catalog) pulumiyaml.PackageLoader {
	if loader, found := loaders.Load(catalog); found {
		return loader.(packages)
	}
	loader := packages{"aws": sync.OnceValues(bindAWSProvider), "pulumi": bindBuiltIns}
	for _, pkg := range catalog.Packages() {
		loader[pkg.Name] = sync.OnceValues(func() (schema.PackageReference, error) { return bindCatalog(pkg) })
	}
	shared, _ := loaders.LoadOrStore(catalog, loader)
	return shared.(packages)
}

// Preload binds the catalog's schemas in the background, for a caller that has something else to wait for first.
func Preload(catalog *kit.Catalog) {
	for _, pkg := range catalog.Packages() {
		go Packages(catalog).(packages)[pkg.Name]() //nolint:errcheck // whoever needs the schema gets the error
	}
}

// loaders caches by catalog, since binding a schema takes longer than checking a blueprint.
var loaders sync.Map

type packages map[string]func() (schema.PackageReference, error)

func (p packages) LoadPackage(_ context.Context, wanted *schema.PackageDescriptor) (pulumiyaml.Package, error) {
	bind, known := p[wanted.Name]
	if !known {
		return nil, fmt.Errorf("package %q is not in the catalog", wanted.Name)
	}
	reference, err := bind()
	if err != nil {
		return nil, err
	}
	return pulumiyaml.NewResourcePackage(reference), nil
}

func (packages) Close() {}

//nolint:unparam // it shares the others' signature
func bindBuiltIns() (schema.PackageReference, error) {
	return schema.DefaultPulumiPackage.Reference(), nil
}

func bindCatalog(pkg *kit.Package) (schema.PackageReference, error) {
	source, err := packageschema.Generate(pkg)
	if err != nil {
		return nil, err
	}
	var spec schema.PartialPackageSpec
	if err := json.Unmarshal(source, &spec); err != nil {
		return nil, err
	}
	return schema.ImportPartialSpec(spec, nil, schema.NewNullLoader())
}

// bindAWSProvider describes pulumi:providers:aws from the Go SDK, which spares
// the plugin and its very large schema. The provider checks the values itself.
func bindAWSProvider() (schema.PackageReference, error) {
	credentials := []string{"accessKey", "secretKey", "token"}
	settings, outputs := map[string]schema.PropertySpec{}, map[string]schema.PropertySpec{}
	for field := range (aws.ProviderArgs{}).ElementType().Fields() {
		name := field.Tag.Get("pulumi")
		settings[name] = schema.PropertySpec{
			TypeSpec: schema.TypeSpec{Ref: "pulumi.json#/Any"},
			Secret:   slices.Contains(credentials, name),
		}
		if field.Type == reflect.TypeFor[*string]() { // a provider has only string outputs
			outputs[name] = schema.PropertySpec{TypeSpec: schema.TypeSpec{Type: "string"}, Secret: settings[name].Secret}
		}
	}
	provider := schema.ResourceSpec{InputProperties: settings}
	provider.Properties = outputs
	bound, err := schema.ImportSpec(schema.PackageSpec{Name: "aws", Provider: &provider},
		nil, schema.NewNullLoader(), schema.ValidationOptions{})
	if err != nil {
		return nil, err
	}
	return bound.Reference(), nil
}
