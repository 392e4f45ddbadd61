package vpc

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/secopslog/blueprint/components/kit"
)

// ExistingArgs are an ExistingVpc's inputs.
type ExistingArgs struct {
	VpcID              pulumi.StringInput      `pulumi:"vpcId" kind:"VPC id" doc:"The VPC's id."`
	PublicSubnetIDs    pulumi.StringArrayInput `pulumi:"publicSubnetIds,optional" kind:"subnet id" doc:"Subnets with a default route to an internet gateway, at most one per availability zone. Each zone that has a private subnet needs one."`
	PrivateSubnetIDs   pulumi.StringArrayInput `pulumi:"privateSubnetIds,optional" kind:"subnet id" doc:"Subnets with no route to an internet gateway, at most one per availability zone. Services run in them."`
	IsolatedSubnetIDs  pulumi.StringArrayInput `pulumi:"isolatedSubnetIds,optional" kind:"subnet id" doc:"Subnets with no route to the internet, at most one per availability zone. Databases run in them if there are any."`
	Egress             string                  `pulumi:"egress,optional" default:"nat" input:"enum=nat|transitGateway|other|none" doc:"How the private subnets reach the internet: through NAT gateways, a transit gateway, something else such as a firewall or a VPN, or not at all."`
	GatewayEndpoints   []string                `pulumi:"gatewayEndpoints,optional" input:"enum=s3|dynamodb" doc:"The gateway endpoints that the private subnets' route tables have."`
	InterfaceEndpoints []string                `pulumi:"interfaceEndpoints,optional" input:"max=255" doc:"The services that have an interface endpoint in the VPC, such as ecr.api or logs."`
	CidrBlock          pulumi.StringInput      `pulumi:"cidrBlock,optional" kind:"CIDR range" doc:"The VPC's primary IPv4 range. Set it if validate, plan or the sandbox need the value, because they do not call AWS."`
	AvailabilityZones  []string                `pulumi:"availabilityZones,optional" kind:"availability zone" input:"min=1" doc:"The availability zones of the subnets, in the same order as each subnet list. Set it if the blueprint selects a subnet by zone, because plan and the sandbox do not call AWS."`
}

// ExistingVpc is a network that something else manages. It has the outputs of a Vpc, with its subnets in the order given.
type ExistingVpc Vpc

var existingComponent = kit.NewComponent(kit.Definition{
	Token: "secopslog:index:ExistingVpc",
	Summary: "Describes a VPC that is managed elsewhere, and has the same outputs as a Vpc. It creates and changes nothing. " +
		"Each preview checks in AWS that the subnets belong to the VPC, and that their routes match their tier (public, private or isolated).",
	Example: `net:
  type: secopslog:index:ExistingVpc
  properties:
    vpcId: vpc-0a1b2c3d4e5f60718
    publicSubnetIds: [subnet-0a1b2c3d4e5f60001, subnet-0a1b2c3d4e5f60002]
    privateSubnetIds: [subnet-0a1b2c3d4e5f60003, subnet-0a1b2c3d4e5f60004]
`,
	Rules:          []kit.Rule{ruleZones, ruleEndpoints},
	CheckInputs:    checkExisting,
	ForeseeOutputs: foreseeExisting,
}, buildExisting)

// ExistingEntry is the catalog's entry for ExistingVpc.
var ExistingEntry = existingComponent.Entry

// NewExisting describes an ExistingVpc in a Go program.
func NewExisting(ctx *pulumi.Context, name string, args ExistingArgs, opts ...pulumi.ResourceOption) (*ExistingVpc, error) {
	return existingComponent.New(ctx, name, args, opts...)
}

// The values of ExistingArgs.Egress.
const (
	egressNat     = "nat"
	egressTransit = "transitGateway"
	egressOther   = "other"
	egressNone    = "none"
)

var existingTiers = []tier{private, public, isolated}

func subnetsInput(t tier) string { return fmt.Sprintf("%sSubnetIds", t) }

// foreignVpc is what the inputs claim, and what AWS adds to that.
type foreignVpc struct {
	args          ExistingArgs
	id, region    string
	block         string
	subnets       map[tier][]*foreignSubnet
	gateway       string
	nats, natIPs  []string
	publicLongest int // prefix length
}

type foreignSubnet struct {
	id, zone, block string
	routes          foreignTable
}

func buildExisting(b *kit.Builder, args ExistingArgs, self *ExistingVpc) error {
	regionName, err := b.Region()
	if err != nil {
		return err
	}
	block := args.CidrBlock
	if block == nil {
		block = pulumi.String("")
	}
	given := pulumi.All(args.VpcID, block, kit.OrEmpty(args.PrivateSubnetIDs), kit.OrEmpty(args.PublicSubnetIDs), kit.OrEmpty(args.IsolatedSubnetIDs))
	described := kit.Apply(given, func(known []any) (any, error) {
		v := &foreignVpc{args: args, region: regionName, id: known[0].(string), block: known[1].(string), subnets: map[tier][]*foreignSubnet{}}
		for i, t := range existingTiers {
			for _, id := range known[2+i].([]string) {
				v.subnets[t] = append(v.subnets[t], &foreignSubnet{id: id})
			}
		}
		if kit.IsOffline(b.Context.Context()) {
			v.assume(b.Name)
			for _, outputs := range kit.Exported(b.Context.Context()) {
				v.recall(outputs)
			}
			return v, nil
		}
		switch err := (&inspection{Builder: b, foreignVpc: v}).run(); {
		case errors.Is(err, errNoAnswer):
			return pulumi.UnsafeUnknownOutput(nil), nil
		case err != nil && pulumi.IsSecret(given):
			return nil, fmt.Errorf("%s: the VPC in AWS does not match the inputs; the details are hidden because its ids are secrets, so use non-secret values to see them", b.Name)
		case err != nil:
			return nil, err
		}
		return v, nil
	})
	// What is in the VPC must not look replaced while only a subnet is unknown.
	self.VpcID = args.VpcID.ToStringOutput()
	self.FlowLogs = pulumi.String("unknown").ToStringOutput()
	setOutputs(self, described)
	return nil
}

func setOutputs(self *ExistingVpc, described pulumi.Output) {
	text := func(pick func(*foreignVpc) string) pulumi.StringOutput {
		return kit.Apply(described, func(v any) string { return pick(v.(*foreignVpc)) }).(pulumi.StringOutput)
	}
	list := func(pick func(*foreignVpc) []string) pulumi.StringArrayOutput {
		return kit.Apply(described, func(v any) []string { return append([]string{}, pick(v.(*foreignVpc))...) }).(pulumi.StringArrayOutput)
	}
	ofTier := func(t tier) (ids pulumi.StringArrayOutput, byZone pulumi.StringMapOutput, tables pulumi.StringArrayOutput) {
		return list(func(v *foreignVpc) []string { return v.subnetIDs(t) }),
			kit.Apply(described, func(v any) map[string]string { return v.(*foreignVpc).byZone(t) }).(pulumi.StringMapOutput),
			list(func(v *foreignVpc) []string { return v.each(func(s *foreignSubnet) string { return s.routes.id }, t) })
	}
	self.CidrBlock = text(func(v *foreignVpc) string { return v.block })
	self.InternetGatewayID = text(func(v *foreignVpc) string { return v.gateway })
	self.NatGatewayIDs = list(func(v *foreignVpc) []string { return v.nats })
	self.NatPublicIPs = list(func(v *foreignVpc) []string { return v.natIPs })
	self.AvailabilityZones = list(func(v *foreignVpc) []string {
		return v.each(func(s *foreignSubnet) string { return s.zone }, existingTiers...)
	})
	self.PublicSubnetIDs, self.PublicSubnetIDsByZone, self.PublicRouteTableIDs = ofTier(public)
	self.PrivateSubnetIDs, self.PrivateSubnetIDsByZone, self.PrivateRouteTableIDs = ofTier(private)
	self.IsolatedSubnetIDs, self.IsolatedSubnetIDsByZone, self.IsolatedRouteTableIDs = ofTier(isolated)
	self.Network = kit.Apply(described, func(v any) kit.Network { return v.(*foreignVpc).network() }).(kit.NetworkOutput)
}

func (v *foreignVpc) network() kit.Network {
	return kit.Network{
		VpcID: v.id, Region: v.region, CidrBlock: v.block, PublicPrefixLength: v.publicLongest,
		PublicSubnetIDs: v.subnetIDs(public), PrivateSubnetIDs: v.subnetIDs(private), IsolatedSubnetIDs: v.subnetIDs(isolated),
		Reaches: append([]string{}, reaches(v.args.Egress != egressNone, v.args.GatewayEndpoints, v.args.InterfaceEndpoints)...),
	}
}

// each lists the distinct values that the subnets of these tiers have.
func (v *foreignVpc) each(pick func(*foreignSubnet) string, tiers ...tier) []string {
	values := []string{}
	for _, t := range tiers {
		for _, s := range v.subnets[t] {
			if value := pick(s); value != "" && !slices.Contains(values, value) {
				values = append(values, value)
			}
		}
	}
	return values
}

func (v *foreignVpc) subnetIDs(t tier) []string {
	return v.each(func(s *foreignSubnet) string { return s.id }, t)
}

func (v *foreignVpc) byZone(t tier) map[string]string {
	ids := map[string]string{}
	for _, s := range v.subnets[t] {
		ids[s.zone] = s.id
	}
	return ids
}
