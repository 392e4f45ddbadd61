// Package vpc is a VPC whose subnets keep their names and ranges through every change.
package vpc

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/kit"
)

// Args are a Vpc's inputs.
type Args struct {
	CidrBlock           pulumi.StringInput    `pulumi:"cidrBlock" kind:"CIDR range" input:"range" doc:"The IPv4 CIDR range, from /16 to /24, such as 10.0.0.0/16. A /24 has room for availability zones a to d only. Changing it replaces the VPC."`
	AzCount             *int                  `pulumi:"azCount,optional" default:"2" input:"min=1,max=6,excludes=availabilityZones" doc:"How many of the region's availability zones to use, taken in alphabetical order."`
	AvailabilityZones   []string              `pulumi:"availabilityZones,optional" kind:"availability zone" input:"min=1,max=6" doc:"The availability zones to use, such as eu-west-1a, instead of azCount. Their order does not matter."`
	EnableNat           bool                  `pulumi:"enableNat,optional" default:"false" doc:"Lets the private subnets reach the internet through a NAT gateway in the first zone."`
	HaNat               bool                  `pulumi:"haNat,optional" default:"false" doc:"Creates a NAT gateway in every availability zone, for high availability. Requires enableNat."`
	IsolatedSubnets     bool                  `pulumi:"isolatedSubnets,optional" default:"false" doc:"Adds a subnet in each availability zone with no route to the internet."`
	FlowLogs            string                `pulumi:"flowLogs,optional" default:"reject" input:"enum=reject|all|off" doc:"Which traffic the VPC flow logs record. They are kept in CloudWatch for a year."`
	GatewayEndpoints    []string              `pulumi:"gatewayEndpoints,optional" default:"[\"s3\",\"dynamodb\"]" input:"enum=s3|dynamodb" doc:"The gateway endpoints to add to every subnet's route table. They are free. Use [] for none."`
	InterfaceEndpoints  []string              `pulumi:"interfaceEndpoints,optional" input:"max=255" doc:"AWS services to reach from the private subnets without NAT, by short name (such as ecr.api or ssm) or full service name. Each endpoint is created in the zones that offer the service, and is billed per zone."`
	IPv6                bool                  `pulumi:"ipv6,optional" default:"false" doc:"Gives every subnet an IPv6 /64 from an Amazon-provided block, and gives the private subnets outbound IPv6 access. Instances get an IPv6 address only if they request one."`
	MapPublicIPOnLaunch pulumi.BoolInput      `pulumi:"mapPublicIpOnLaunch,optional" default:"false" doc:"Gives instances in the public subnets a public IP address by default."`
	Tags                pulumi.StringMapInput `pulumi:"tags,optional" doc:"Tags for the VPC and all of its child resources. A Name tag is used for the VPC, and as the prefix of each child resource's Name tag."`
	PublicSubnetTags    pulumi.StringMapInput `pulumi:"publicSubnetTags,optional" doc:"Additional tags for the public subnets."`
	PrivateSubnetTags   pulumi.StringMapInput `pulumi:"privateSubnetTags,optional" doc:"Additional tags for the private subnets."`
}

// Vpc is a deployed network. Its lists are in the order of AvailabilityZones.
type Vpc struct {
	pulumi.ResourceState
	kit.Stamp

	VpcID                   pulumi.StringOutput      `pulumi:"vpcId" kind:"VPC id" doc:"The VPC's id."`
	Network                 kit.NetworkOutput        `pulumi:"network" doc:"The VPC, its subnets and what they can reach, as one value. Pass it to the network input of a Service or Database."`
	CidrBlock               pulumi.StringOutput      `pulumi:"cidrBlock" kind:"CIDR range" doc:"The VPC's primary IPv4 CIDR range."`
	AvailabilityZones       pulumi.StringArrayOutput `pulumi:"availabilityZones" kind:"availability zone" doc:"The availability zones in use. A Vpc sorts them, and its per-zone lists have the same order. An ExistingVpc has them in the order of its private, public and isolated subnets."`
	FlowLogs                pulumi.StringOutput      `pulumi:"flowLogs" doc:"Which traffic the flow logs record: reject, all or off. For an ExistingVpc it is the string unknown."`
	InternetGatewayID       pulumi.StringOutput      `pulumi:"internetGatewayId" kind:"internet gateway id" doc:"The id of the internet gateway that the public subnets route to. Empty if there is none."`
	NatGatewayIDs           pulumi.StringArrayOutput `pulumi:"natGatewayIds" kind:"NAT gateway id" doc:"The ids of the NAT gateways that the private subnets route to."`
	NatPublicIPs            pulumi.StringArrayOutput `pulumi:"natPublicIps" kind:"IP address" doc:"The public IP addresses of the NAT gateways. Empty for an ExistingVpc that another account shares with you."`
	PublicSubnetIDs         pulumi.StringArrayOutput `pulumi:"publicSubnetIds" kind:"subnet id" doc:"The ids of the public subnets. They resolve after the routes exist."`
	PrivateSubnetIDs        pulumi.StringArrayOutput `pulumi:"privateSubnetIds" kind:"subnet id" doc:"The ids of the private subnets. They resolve after the routes and endpoints exist."`
	IsolatedSubnetIDs       pulumi.StringArrayOutput `pulumi:"isolatedSubnetIds" kind:"subnet id" doc:"The ids of the isolated subnets. Empty if there are none."`
	PublicSubnetIDsByZone   pulumi.StringMapOutput   `pulumi:"publicSubnetIdsByZone" kind:"subnet id" doc:"The ids of the public subnets, by availability zone."`
	PrivateSubnetIDsByZone  pulumi.StringMapOutput   `pulumi:"privateSubnetIdsByZone" kind:"subnet id" doc:"The ids of the private subnets, by availability zone."`
	IsolatedSubnetIDsByZone pulumi.StringMapOutput   `pulumi:"isolatedSubnetIdsByZone" kind:"subnet id" doc:"The ids of the isolated subnets, by availability zone."`
	PublicRouteTableIDs     pulumi.StringArrayOutput `pulumi:"publicRouteTableIds" kind:"route table id" doc:"The ids of the public subnets' route tables, without duplicates. A Vpc has one."`
	PrivateRouteTableIDs    pulumi.StringArrayOutput `pulumi:"privateRouteTableIds" kind:"route table id" doc:"The ids of the private subnets' route tables, without duplicates. A Vpc has one per zone."`
	IsolatedRouteTableIDs   pulumi.StringArrayOutput `pulumi:"isolatedRouteTableIds" kind:"route table id" doc:"The ids of the isolated subnets' route tables, without duplicates. A Vpc has one if isolatedSubnets is true."`
}

var component = kit.NewComponent(kit.Definition{
	Token: "secopslog:index:Vpc",
	Summary: "A VPC with a public and a private subnet in each availability zone, route tables, flow logs and an empty default security group. " +
		"Changing its zones, subnet tiers, NAT or IPv6 never changes the CIDR range of an existing subnet.",
	Example: `net:
  type: secopslog:index:Vpc
  properties:
    cidrBlock: 10.0.0.0/16
    azCount: 2
    enableNat: true
`,
	Instead: []string{
		awstypes.Vpc.Token, awstypes.Subnet.Token, awstypes.NatGateway.Token,
		"aws:ec2/defaultVpc:DefaultVpc", "aws:ec2/defaultSubnet:DefaultSubnet",
		"aws-native:ec2:Vpc", "aws-native:ec2:Subnet", "aws-native:ec2:NatGateway",
	},
	Types: []kit.ResourceType{
		awstypes.Vpc, awstypes.Subnet, awstypes.VpcIPv6Block, awstypes.DefaultSecurityGroup, awstypes.InternetGateway,
		awstypes.EgressOnlyGateway, awstypes.RouteTable, awstypes.Route, awstypes.RouteTableAssociation, awstypes.ElasticIP,
		awstypes.NatGateway, awstypes.VpcEndpoint, awstypes.SecurityGroup, awstypes.IngressRule, awstypes.FlowLog,
		awstypes.LogGroup, awstypes.Role, awstypes.RolePolicy,
	},
	Rules:          []kit.Rule{ruleZones, ruleEndpoints, kit.RuleQuota},
	CheckInputs:    check,
	ForeseeOutputs: foresee,
	Quotas:         quotas,
}, build)

// Entry is the catalog's entry.
var Entry = component.Entry

// New creates a Vpc in a Go program.
func New(ctx *pulumi.Context, name string, args Args, opts ...pulumi.ResourceOption) (*Vpc, error) {
	return component.New(ctx, name, args, opts...)
}
