package vpc

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2transitgateway"
)

// hiddenTarget stands for that of a route which the provider leaves out, such as one that a VPN propagates.
const hiddenTarget = "a VPN or another account's network interface"

// foreignTable is what a subnet's table says of the way to the internet.
type foreignTable struct {
	id   string
	main bool
	// exit is the target of the IPv4 default route, and exitIPv6 that of the IPv6 one.
	exit, exitIPv6 string
	// gateway is an internet gateway that any route leads to.
	gateway string
}

func (r foreignTable) String() string {
	if r.main {
		return "the main route table " + r.id
	}
	return "the route table " + r.id
}

func (r foreignTable) describeExit() string {
	if r.exit == "" {
		return r.String() + " has no default route"
	}
	return r.String() + " has its default route to " + r.exit
}

// isPublic also accepts a firewall's endpoint in front of the internet gateway.
func (r foreignTable) isPublic() bool {
	return r.exit != "" && r.exit == r.gateway || strings.HasPrefix(r.exit, "vpce-")
}

// egress is the value of the input that fits the table.
func (r foreignTable) egress() string {
	switch kind, _, _ := strings.Cut(r.exit, "-"); kind {
	case "", "pcx": // A peered VPC passes nothing on to the internet.
		return egressNone
	case "nat":
		return egressNat
	case "tgw":
		return egressTransit
	}
	return egressOther
}

func (n *inspection) tablesWith(filters ...ec2.GetRouteTablesFilter) (ids []string, ok bool) {
	found, err := ec2.GetRouteTables(n.Context, &ec2.GetRouteTablesArgs{VpcId: &n.id, Filters: filters}, n.Parent())
	if n.failed(err, "the route tables of "+n.id) {
		return nil, false
	}
	return found.Ids, true
}

// routesOf reads a subnet's table, which is the VPC's main one unless another is associated with it.
func (n *inspection) routesOf(subnet string) (table foreignTable, ok bool) {
	own, ok := n.tablesWith(ec2.GetRouteTablesFilter{Name: "association.subnet-id", Values: []string{subnet}})
	if !ok {
		return table, false
	}
	table.id = append(own, n.mainTable)[0]
	table.main = table.id == n.mainTable
	found, err := ec2.LookupRouteTable(n.Context, &ec2.LookupRouteTableArgs{RouteTableId: &table.id}, n.Parent())
	if n.failed(err, table.String()) {
		return table, false
	}
	for _, r := range found.Routes {
		target := cmp.Or(r.NatGatewayId, r.TransitGatewayId, r.GatewayId, r.EgressOnlyGatewayId, r.VpcEndpointId, r.VpcPeeringConnectionId,
			r.InstanceId, r.NetworkInterfaceId, r.CoreNetworkArn, r.LocalGatewayId, r.CarrierGatewayId)
		if strings.HasPrefix(target, "igw-") {
			table.gateway = target
		}
		// Two halves are a common way to override a default route, and 2000::/3 is all of the IPv6 internet.
		if strings.HasSuffix(r.CidrBlock, "/1") || r.CidrBlock == anywhere && table.exit == "" {
			table.exit = target
		} else if r.Ipv6CidrBlock == anywhereIPv6 || r.Ipv6CidrBlock == "2000::/3" {
			table.exitIPv6 = target
		}
	}
	if table.exit == "" {
		var routed []string
		if routed, ok = n.tablesWith(ec2.GetRouteTablesFilter{Name: "route.destination-cidr-block", Values: []string{anywhere}}); slices.Contains(routed, table.id) {
			table.exit = hiddenTarget
		}
	}
	return table, ok
}

func (n *inspection) checkRoutes() {
	for _, s := range n.subnets[public] {
		if n.gateway = cmp.Or(n.gateway, s.routes.gateway); !s.routes.isPublic() {
			n.fail("%s of publicSubnetIds is not routed to an internet gateway: %s; list it in another tier", s.id, s.routes.describeExit())
		}
	}
	for _, s := range n.subnets[isolated] {
		if way := cmp.Or(s.routes.gateway, s.routes.exit, s.routes.exitIPv6); way != "" {
			n.fail("%s of isolatedSubnetIds has an outbound route: %s routes to %s; list it in another tier", s.id, s.routes, way)
		}
	}
	var exits []string
	for _, s := range n.subnets[private] {
		switch claimed, actual := n.args.Egress, s.routes.egress(); {
		case s.routes.gateway != "":
			n.fail("%s of privateSubnetIds is public: %s routes to %s; list it in publicSubnetIds", s.id, s.routes, s.routes.gateway)
		case claimed != actual && (claimed != egressOther || actual == egressNone):
			n.fail("egress is %s, but for %s of privateSubnetIds %s; %s", claimed, s.id, s.routes.describeExit(), n.egressFix())
		case !slices.Contains(exits, s.routes.exit):
			exits = append(exits, s.routes.exit)
			switch actual {
			case egressNat:
				n.checkNat(s)
			case egressTransit:
				n.checkAttachment(s)
			}
		}
	}
}

// egressFix names the value that fits all the private subnets, if one does.
func (n *inspection) egressFix() string {
	kinds := n.each(func(s *foreignSubnet) string { return s.routes.egress() }, private)
	switch {
	case len(kinds) == 1:
		return "set egress: " + kinds[0] + ", or list another subnet"
	case slices.Contains(kinds, egressNone):
		return "list private subnets that all have a default route, or that all have none"
	}
	return "the private subnets differ in their default routes, so set egress: " + egressOther
}

// checkNat follows a route to its gateway and on, since a route outlives what it leads to.
func (n *inspection) checkNat(s *foreignSubnet) {
	id := s.routes.exit
	if n.nats = append(n.nats, id); n.shared {
		return
	}
	found, err := ec2.LookupNatGateway(n.Context, &ec2.LookupNatGatewayArgs{Id: &id}, n.Parent())
	switch {
	case n.failed(err, id+" (the default route of "+s.id+")"):
		return
	case found.State != "available":
		n.fail("%s, the default route of %s, is %s; route the subnet to a NAT gateway that works", id, s.id, found.State)
	case n.args.Egress == egressOther:
	case found.ConnectivityType == "private":
		n.fail("%s, the default route of %s, is a private NAT gateway; if it still leads to the internet, set egress: other", id, s.id)
	case found.SubnetId != "": // A regional gateway is in no subnet.
		if onward, ok := n.routesOf(found.SubnetId); ok && !onward.isPublic() {
			n.fail("%s, the default route of %s, does not reach the internet: for its subnet %s, %s; route that subnet to an internet gateway",
				id, s.id, found.SubnetId, onward.describeExit())
		}
	}
	if found.PublicIp != "" {
		n.natIPs = append(n.natIPs, found.PublicIp)
	}
}

// checkAttachment goes as far as the VPC. What lies beyond is usually another account's.
func (n *inspection) checkAttachment(s *foreignSubnet) {
	if n.shared {
		return
	}
	found, err := ec2transitgateway.GetVpcAttachments(n.Context, &ec2transitgateway.GetVpcAttachmentsArgs{Filters: []ec2transitgateway.GetVpcAttachmentsFilter{
		{Name: "vpc-id", Values: []string{n.id}}, {Name: "transit-gateway-id", Values: []string{s.routes.exit}},
		{Name: "state", Values: []string{"available", "modifying"}},
	}}, n.Parent())
	if !n.failed(err, "the attachment to "+s.routes.exit) && len(found.Ids) == 0 {
		n.fail("%s, the default route of %s, is not attached to %s; attach it, or correct the route", s.routes.exit, s.id, n.id)
	}
}
