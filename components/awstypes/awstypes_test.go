package awstypes_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/kit/kittest"
)

func TestAllListsWhatTheComponentsMake(t *testing.T) {
	var listed, made []string
	for _, declared := range awstypes.All() {
		listed = append(listed, declared.Token)
	}
	for _, entry := range components.Catalog().Entries() {
		for _, declared := range entry.Types {
			if entry.IsComponent() && !slices.Contains(made, declared.Token) {
				made = append(made, declared.Token)
			}
		}
	}
	assert.ElementsMatch(t, made, listed)
}

func TestImportIDs(t *testing.T) {
	inputs := kittest.Values(map[string]any{
		"bucket": "b", "name": "n", "role": "r", "subnetId": "subnet-1", "routeTableId": "rtb-1", "destinationIpv6CidrBlock": "::/0",
	})
	assert.Equal(t, []string{"b", "b", "r:n", "subnet-1/rtb-1", "rtb-1_::/0"}, []string{
		awstypes.Bucket.ImportID(inputs), awstypes.BucketLifecycle.ImportID(inputs), awstypes.RolePolicy.ImportID(inputs),
		awstypes.RouteTableAssociation.ImportID(inputs), awstypes.Route.ImportID(inputs),
	})
	assert.Empty(t, awstypes.Route.ImportID(inputs.Delete("routeTableId")))
}
