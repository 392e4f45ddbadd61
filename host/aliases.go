package host

import (
	"cmp"
	"context"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// aliasResolver turns aliases by name, type or parent into URNs, the only form that pulumi-go-provider
// passes on. Without it a renamed component and all its children are deleted and made anew.
type aliasResolver struct {
	pulumirpc.ResourceProviderServer
}

func (r aliasResolver) Construct(ctx context.Context, req *pulumirpc.ConstructRequest) (*pulumirpc.ConstructResponse, error) {
	for _, alias := range req.GetAliases() {
		if spec := alias.GetSpec(); spec != nil {
			urn, err := resolveAlias(spec, req)
			if err != nil {
				return nil, err
			}
			alias.Alias = &pulumirpc.Alias_Urn{Urn: string(urn)}
		}
	}
	return r.ResourceProviderServer.Construct(ctx, req)
}

// resolveAlias takes each part that the alias leaves out from the resource as it is now.
func resolveAlias(spec *pulumirpc.Alias_Spec, now *pulumirpc.ConstructRequest) (resource.URN, error) {
	parent := resource.URN(cmp.Or(spec.GetParentUrn(), now.GetParent()))
	switch {
	case parent != "" && !parent.IsValid():
		return "", fmt.Errorf("an alias of %s has the parent %q, which is not a URN", now.GetName(), parent)
	case spec.GetNoParent() || parent != "" && parent.QualifiedType() == resource.RootStackType:
		parent = ""
	}
	return resource.CreateURN(
		cmp.Or(spec.GetName(), now.GetName()),
		cmp.Or(spec.GetType(), now.GetType()),
		parent,
		cmp.Or(spec.GetProject(), now.GetProject()),
		cmp.Or(spec.GetStack(), now.GetStack()),
	), nil
}
