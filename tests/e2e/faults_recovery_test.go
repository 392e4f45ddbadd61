package e2e

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/tests/e2e/rig"
)

// orphans is what exists on AWS and is not in the state.
func (s faultyStack) orphans() map[string]rig.Found {
	found := s.account.Inventory()
	for _, resource := range s.State().Resources {
		delete(found, string(resource.ID))
	}
	return found
}

// settlePending does as the message says: it looks for each pending create in AWS, adopts those
// that it finds and clears the rest. Every orphan has to be among them.
func (s faultyStack) settlePending(message rig.Result) {
	s.t.Helper()
	message.Says("blueprint refresh --stack dev --adopt NAME=ID --clear-pending")
	orphans, args := s.orphans(), []string{"refresh", "--yes", "--clear-pending"}
	for _, operation := range s.State().PendingOperations {
		resource := operation.Resource
		if resource.Type.Package() != "aws" {
			continue
		}
		message.Says(resource.URN.Name())
		if id := cmp.Or(findOrphan(orphans, resource), s.findPart(resource)); id != "" {
			delete(orphans, id)
			args = append(args, "--adopt", resource.URN.Name()+"="+id)
		}
	}
	require.Empty(s.t, orphans, "made, but neither in the state nor pending")
	s.Blueprint(args...).OK()
	assert.Empty(s.t, s.State().PendingOperations)
}

func findOrphan(orphans map[string]rig.Found, pending apitype.ResourceV3) string {
	for id, found := range orphans {
		if found.Type == string(pending.Type) && (found.Name == "" || found.Name == pending.URN.Name()) {
			return id
		}
	}
	return ""
}

// findPart looks for the parts that the inventory leaves out and that AWS refuses to make twice.
// It returns the id by which the provider imports them.
func (s faultyStack) findPart(pending apitype.ResourceV3) string {
	input := func(name string) string { return fmt.Sprint(pending.Inputs[name]) }
	switch pending.Type.Name() {
	case "RouteTableAssociation":
		if table := (liveVpc{t: s.t, Clients: s.account.Clients}).routeTable(input("subnetId")); table != nil {
			return input("subnetId") + "/" + *table.RouteTableId
		}
	case "Route":
		query := &ec2.DescribeRouteTablesInput{RouteTableIds: []string{input("routeTableId")}}
		for _, route := range rig.Must(s.account.EC2.DescribeRouteTables(s.t.Context(), query))(s.t).RouteTables[0].Routes {
			if aws.ToString(route.DestinationCidrBlock) == input("destinationCidrBlock") {
				return input("routeTableId") + "_" + input("destinationCidrBlock")
			}
		}
	case "SecurityGroupIngressRule":
		return cmp.Or(slices.Collect(maps.Keys(groupRules(s.t, s.account.Clients, input("securityGroupId"))))...)
	}
	return ""
}
