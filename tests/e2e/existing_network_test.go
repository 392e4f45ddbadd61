package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/stretchr/testify/assert"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/tests/e2e/rig"
)

// foreignNetwork makes a VPC with the AWS SDK, and returns its ids by the placeholders of inputs/existing.yaml.
// The isolated subnets are left on the main route table.
func foreignNetwork(t *testing.T, client *ec2.Client) map[string]string {
	ctx, anywhere := t.Context(), new("0.0.0.0/0")
	vpc := rig.Must(client.CreateVpc(ctx, &ec2.CreateVpcInput{CidrBlock: new("10.7.0.0/16")}))(t).Vpc.VpcId
	rig.Must(client.ModifyVpcAttribute(ctx, &ec2.ModifyVpcAttributeInput{VpcId: vpc, EnableDnsHostnames: &types.AttributeBooleanValue{Value: new(true)}}))(t)
	ids := map[string]string{"VPC": *vpc, "REGION": rig.Region}
	ids["MAIN"] = *rig.Must(client.DescribeRouteTables(ctx, &ec2.DescribeRouteTablesInput{
		Filters: []types.Filter{{Name: new("vpc-id"), Values: []string{*vpc}}},
	}))(t).RouteTables[0].RouteTableId
	for _, tier := range []string{"PUBLIC", "PRIVATE", "ISOLATED", "TRANSIT"} {
		table := rig.Must(client.CreateRouteTable(ctx, &ec2.CreateRouteTableInput{VpcId: vpc}))(t).RouteTable.RouteTableId
		ids[tier+"_TABLE"] = *table
		for _, zone := range []string{"a", "b"} {
			subnet := rig.Must(client.CreateSubnet(ctx, &ec2.CreateSubnetInput{
				VpcId: vpc, AvailabilityZone: new(rig.Region + zone), CidrBlock: new(fmt.Sprintf("10.7.%d.0/24", len(ids))),
			}))(t).Subnet.SubnetId
			if ids[tier+"_"+zone] = *subnet; tier != "ISOLATED" {
				rig.Must(client.AssociateRouteTable(ctx, &ec2.AssociateRouteTableInput{RouteTableId: table, SubnetId: subnet}))(t)
			}
		}
	}
	gateway := rig.Must(client.CreateInternetGateway(ctx, &ec2.CreateInternetGatewayInput{}))(t).InternetGateway.InternetGatewayId
	rig.Must(client.AttachInternetGateway(ctx, &ec2.AttachInternetGatewayInput{VpcId: vpc, InternetGatewayId: gateway}))(t)
	address := rig.Must(client.AllocateAddress(ctx, &ec2.AllocateAddressInput{Domain: types.DomainTypeVpc}))(t)
	nat := rig.Must(client.CreateNatGateway(ctx, &ec2.CreateNatGatewayInput{SubnetId: new(ids["PUBLIC_a"]), AllocationId: address.AllocationId}))(t).NatGateway.NatGatewayId
	hub := rig.Must(client.CreateTransitGateway(ctx, &ec2.CreateTransitGatewayInput{}))(t).TransitGateway.TransitGatewayId
	ids["ATTACHMENT"] = *rig.Must(client.CreateTransitGatewayVpcAttachment(ctx, &ec2.CreateTransitGatewayVpcAttachmentInput{
		TransitGatewayId: hub, VpcId: vpc, SubnetIds: []string{ids["TRANSIT_a"]},
	}))(t).TransitGatewayVpcAttachment.TransitGatewayAttachmentId
	ids["GATEWAY"], ids["NAT"], ids["ADDRESS"] = *gateway, *nat, *address.PublicIp
	for tier, route := range map[string]ec2.CreateRouteInput{"PUBLIC": {GatewayId: gateway}, "PRIVATE": {NatGatewayId: nat}, "TRANSIT": {TransitGatewayId: hub}} {
		route.RouteTableId, route.DestinationCidrBlock = new(ids[tier+"_TABLE"]), anywhere
		rig.Must(client.CreateRoute(ctx, &route))(t)
	}
	service := "com.amazonaws." + rig.Region
	rig.Must(client.CreateVpcEndpoint(ctx, &ec2.CreateVpcEndpointInput{
		VpcId: vpc, ServiceName: new(service + ".s3"), VpcEndpointType: types.VpcEndpointTypeGateway, RouteTableIds: []string{ids["PRIVATE_TABLE"]},
	}))(t)
	for service, privateDNS := range map[string][]bool{service + ".logs": {true}, service + ".sts": {true, false}} {
		for _, enabled := range privateDNS {
			rig.Must(client.CreateVpcEndpoint(ctx, &ec2.CreateVpcEndpointInput{
				VpcId: vpc, ServiceName: &service, VpcEndpointType: types.VpcEndpointTypeInterface, SubnetIds: []string{ids["PRIVATE_a"]}, PrivateDnsEnabled: &enabled,
			}))(t)
		}
	}
	return ids
}

// Other routes and the wording of each refusal are tested in components/vpc, and what runs in the network in wiring/existing.txtar.
func TestAnExistingVpcIsComparedWithAWS(t *testing.T) {
	t.Parallel()
	account := rig.NewAccount(t)
	ids := foreignNetwork(t, account.EC2)
	var pairs []string
	for placeholder, id := range ids {
		pairs = append(pairs, placeholder, id)
	}
	filled := strings.NewReplacer(pairs...).Replace
	source, before := filled(testdata(t, "inputs/existing.yaml")), account.Inventory()

	project := rig.NewStack(t, account, source)
	project.Pulumi("up", "--stack", "dev", "--yes", "--skip-preview").OK()
	assert.NotContains(t, project.Blueprint("preview", "--expect-no-changes").OK().Output(), "error", "two endpoints for a service are no fault")
	assertEveryPolicyIsJudged(t, account, project)
	var outputs struct {
		Network                         kit.Network
		Gateway                         string
		Nats, Addresses, IsolatedTables []string
		ByZone                          map[string]string
	}
	project.Outputs(&outputs)
	tier := func(name string) []string { return []string{ids[name+"_b"], ids[name+"_a"]} }
	assert.Equal(t, kit.Network{
		VpcID: ids["VPC"], Region: rig.Region, CidrBlock: "10.7.0.0/16", PublicPrefixLength: 24, Reaches: []string{"internet", "logs", "s3", "sts"},
		PublicSubnetIDs: tier("PUBLIC"), PrivateSubnetIDs: tier("PRIVATE"), IsolatedSubnetIDs: tier("ISOLATED"),
	}, outputs.Network)
	assert.Equal(t, []any{ids["GATEWAY"], []string{ids["NAT"]}, []string{ids["ADDRESS"]}, []string{ids["MAIN"]}, ids["PRIVATE_a"]},
		[]any{outputs.Gateway, outputs.Nats, outputs.Addresses, outputs.IsolatedTables, outputs.ByZone[rig.Region+"a"]})

	// Routes outlive what they lead to. A broken network does not keep the stack from being destroyed.
	rig.Must(account.EC2.DeleteNatGateway(t.Context(), &ec2.DeleteNatGatewayInput{NatGatewayId: new(ids["NAT"])}))(t)
	rig.Must(account.EC2.DeleteTransitGatewayVpcAttachment(t.Context(), &ec2.DeleteTransitGatewayVpcAttachmentInput{TransitGatewayAttachmentId: new(ids["ATTACHMENT"])}))(t)
	project.Write("Pulumi.yaml", filled(`name: existing
runtime: yaml
resources:
  net:
    type: secopslog:index:ExistingVpc
    properties: {vpcId: VPC, privateSubnetIds: [TRANSIT_a, PRIVATE_b], egress: other, gatewayEndpoints: [s3, dynamodb], interfaceEndpoints: [s3]}
`))
	project.Blueprint("preview").Fails().Says(filled("NAT, the default route of PRIVATE_b, is deleted"), "is not attached to",
		filled("is not associated with the route table TRANSIT_TABLE"), "has no gateway endpoint for dynamodb", "has no interface endpoint for s3")
	project.Blueprint("destroy", "--yes", "--stack", "dev").OK()
	after := account.Inventory()
	for id := range before {
		if id != ids["NAT"] {
			assert.Contains(t, after, id)
		}
	}
}
