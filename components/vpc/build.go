package vpc

import (
	"fmt"
	"net/netip"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/secopslog/blueprint/components/kit"
)

// network is a Vpc while it is being built.
type network struct {
	*kit.Builder
	args    Args
	region  string
	zones   []string
	vpc     *ec2.Vpc
	gateway *ec2.InternetGateway
	// Both are nil without IPv6.
	ipv6       *ec2.VpcIpv6CidrBlockAssociation
	egressOnly *ec2.EgressOnlyInternetGateway
}

func build(b *kit.Builder, args Args, self *Vpc) (err error) {
	n := &network{Builder: b, args: args}
	if n.region, err = b.Region(); err != nil {
		return err
	}
	if n.zones, err = lookUpZones(b, args); err != nil {
		return err
	}
	n.createVpc()

	publicTier := n.publicTier()
	nats := n.natGateways(publicTier)
	privateTier := n.privateTier(nats)
	isolatedTier := n.isolatedTier()
	n.gatewayEndpoints(publicTier, privateTier, isolatedTier)
	n.interfaceEndpoints(privateTier)
	n.flowLogs()

	self.VpcID = n.vpc.ID().ToStringOutput()
	self.CidrBlock = n.vpc.CidrBlock
	self.AvailabilityZones = pulumi.ToStringArray(n.zones).ToStringArrayOutput()
	self.FlowLogs = pulumi.String(args.FlowLogs).ToStringOutput() // See awstypes.FlowLogsAreOff.
	self.InternetGatewayID = n.gateway.ID().ToStringOutput()
	self.NatGatewayIDs, self.NatPublicIPs = natOutputs(nats)
	self.PublicSubnetIDs, self.PublicSubnetIDsByZone, self.PublicRouteTableIDs = publicTier.outputs(n.zones)
	self.PrivateSubnetIDs, self.PrivateSubnetIDsByZone, self.PrivateRouteTableIDs = privateTier.outputs(n.zones)
	self.IsolatedSubnetIDs, self.IsolatedSubnetIDsByZone, self.IsolatedRouteTableIDs = isolatedTier.outputs(n.zones)
	return nil
}

func (n *network) tags(suffix string) pulumi.StringMapInput { return n.NamedTags(suffix, n.args.Tags) }

func (n *network) createVpc() {
	n.vpc = kit.Child(n.Builder, "vpc", ec2.NewVpc, &ec2.VpcArgs{
		CidrBlock:          n.args.CidrBlock,
		EnableDnsSupport:   pulumi.Bool(true),
		EnableDnsHostnames: pulumi.Bool(true),
		Tags:               n.tags("vpc"),
	}, pulumi.IgnoreChanges([]string{"assignGeneratedIpv6CidrBlock"})) // A refresh reads it back from the association below.
	kit.Child(n.Builder, "default-group", ec2.NewDefaultSecurityGroup, &ec2.DefaultSecurityGroupArgs{
		VpcId:   n.vpc.ID(),
		Ingress: ec2.DefaultSecurityGroupIngressArray{},
		Egress:  ec2.DefaultSecurityGroupEgressArray{},
		Tags:    n.tags("default-group"),
	})
	n.gateway = kit.Child(n.Builder, "igw", ec2.NewInternetGateway, &ec2.InternetGatewayArgs{VpcId: n.vpc.ID(), Tags: n.tags("igw")})
	if !n.args.IPv6 {
		return
	}
	// As a resource of its own, the block is released after the subnets have let go of their parts.
	n.ipv6 = kit.Child(n.Builder, "ipv6", ec2.NewVpcIpv6CidrBlockAssociation, &ec2.VpcIpv6CidrBlockAssociationArgs{
		VpcId: n.vpc.ID(), AssignGeneratedIpv6CidrBlock: pulumi.Bool(true),
	})
	n.egressOnly = kit.Child(n.Builder, "egress-igw", ec2.NewEgressOnlyInternetGateway, &ec2.EgressOnlyInternetGatewayArgs{
		VpcId: n.vpc.ID(), Tags: n.tags("egress-igw"),
	})
}

// subnet leaves assignIpv6AddressOnCreation off: with it on, the provider replaces a subnet whose IPv6 range changes.
func (n *network) subnet(suffix string, t tier, zone string) *ec2.Subnet {
	args := &ec2.SubnetArgs{
		VpcId:               n.vpc.ID(),
		AvailabilityZone:    pulumi.String(zone),
		CidrBlock:           carve(n.args.CidrBlock, subnetRange, t, zone),
		MapPublicIpOnLaunch: pulumi.Bool(false),
		Tags:                n.tags(suffix),
	}
	switch t {
	case public:
		args.MapPublicIpOnLaunch = n.args.MapPublicIPOnLaunch
		args.Tags = n.NamedTags(suffix, n.args.Tags, n.args.PublicSubnetTags)
	case private:
		args.Tags = n.NamedTags(suffix, n.args.Tags, n.args.PrivateSubnetTags)
	case isolated:
	}
	if n.ipv6 != nil {
		args.Ipv6CidrBlock = carve(n.ipv6.Ipv6CidrBlock, subnetRangeIPv6, t, zone)
	}
	// A replacement made first would collide with the old subnet's range.
	return kit.Child(n.Builder, suffix, ec2.NewSubnet, args, pulumi.DeleteBeforeReplace(true))
}

func carve(block pulumi.StringInput, place func(netip.Prefix, tier, int) netip.Prefix, t tier, zone string) pulumi.StringOutput {
	return kit.Apply(block.ToStringOutput(), func(text string) (string, error) {
		if kit.HasStandIn(text) {
			return fmt.Sprintf("%s-%s of %s", t, letter(zone), text), nil
		}
		prefix, err := netip.ParsePrefix(text)
		if err != nil {
			return "", err
		}
		return place(prefix, t, slot(zone)).String(), nil
	}).(pulumi.StringOutput)
}
