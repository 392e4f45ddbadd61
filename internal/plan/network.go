package plan

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/display"
	"github.com/secopslog/blueprint/internal/engine"
)

// reservedAddresses is how many of each subnet's addresses AWS keeps for itself.
const reservedAddresses = 5

// Network is a VPC as its resources describe it.
type Network struct {
	URN      string    `json:"urn"`
	Name     string    `json:"name"`
	Range    string    `json:"cidrBlock"`
	Subnets  []Subnet  `json:"subnets"`
	Gateways []Gateway `json:"gateways"`
}

// Subnet is one row of the table of subnets.
type Subnet struct {
	URN   string `json:"urn"`
	Zone  string `json:"zone"`
	Tier  string `json:"tier"`
	Range string `json:"cidrBlock"`
	// Usable is 0 when the range is not known.
	Usable int `json:"usableAddresses"`
	// Route and RouteIPv6 are the gateways of the default routes, or nil.
	Route     *Gateway `json:"defaultRoute"`
	RouteIPv6 *Gateway `json:"defaultRouteIpv6,omitempty"`
}

// Gateway is a way out of a network.
type Gateway struct {
	URN  string `json:"urn"`
	Kind string `json:"kind"`
	// Zone is that of a NAT gateway.
	Zone string `json:"zone,omitempty"`
}

// The kinds of Gateway.
const (
	InternetGateway   = "internet gateway"
	EgressOnlyGateway = "egress-only gateway"
	NATGateway        = "NAT gateway"
)

var gatewayKinds = map[string]string{
	"aws:ec2/internetGateway:InternetGateway":                     InternetGateway,
	"aws:ec2/egressOnlyInternetGateway:EgressOnlyInternetGateway": EgressOnlyGateway,
	"aws:ec2/natGateway:NatGateway":                               NATGateway,
}

// wiring follows the ids in the resources' inputs, so it shows the routes that are really made.
type wiring struct {
	byID   map[string]*engine.Resource
	tables map[string]string    // by subnet
	routes map[[2]string]string // the target, by table and destination
}

func networksOf(catalog *kit.Catalog, resources []*engine.Resource) []Network {
	w := wiring{byID: map[string]*engine.Resource{}, tables: map[string]string{}, routes: map[[2]string]string{}}
	networks := map[string]*Network{}
	for _, r := range resources {
		switch text := func(key string) string { return kit.Text(r.Inputs, key) }; r.Type {
		case "aws:ec2/vpc:Vpc":
			networks[r.ID] = &Network{URN: r.URN, Name: engine.NameOf(r.Parent), Range: shown(r, "cidrBlock")}
		case "aws:ec2/routeTableAssociation:RouteTableAssociation":
			w.tables[text("subnetId")] = text("routeTableId")
		case "aws:ec2/route:Route":
			destination := cmp.Or(text("destinationCidrBlock"), text("destinationIpv6CidrBlock"))
			w.routes[[2]string{text("routeTableId"), destination}] = cmp.Or(text("natGatewayId"), text("egressOnlyGatewayId"), text("gatewayId"))
		default:
			w.byID[r.ID] = r
		}
	}
	for _, r := range resources {
		switch network := networks[w.vpcOf(r)]; {
		case network == nil:
		case r.Type == "aws:ec2/subnet:Subnet":
			network.Subnets = append(network.Subnets, w.subnet(r))
		case gatewayKinds[r.Type] != "":
			network.Gateways = append(network.Gateways, *w.gateway(r.ID))
		}
	}
	return sorted(networks)
}

func sorted(networks map[string]*Network) []Network {
	list := make([]Network, 0, len(networks))
	for _, network := range networks {
		// Public, private and isolated happen to be in reverse alphabetical order.
		slices.SortFunc(network.Subnets, func(a, b Subnet) int { return cmp.Or(cmp.Compare(a.Zone, b.Zone), cmp.Compare(b.Tier, a.Tier)) })
		slices.SortFunc(network.Gateways, func(a, b Gateway) int { return cmp.Compare(a.URN, b.URN) })
		list = append(list, *network)
	}
	slices.SortFunc(list, func(a, b Network) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.URN, b.URN)) })
	return list
}

func (w wiring) vpcOf(r *engine.Resource) string {
	if subnet := w.subnetOf(r); subnet != nil {
		r = subnet
	}
	return kit.Text(r.Inputs, "vpcId")
}

func (w wiring) subnetOf(r *engine.Resource) *engine.Resource {
	if id := kit.Text(r.Inputs, "subnetId"); id != "" {
		return w.byID[id]
	}
	return nil
}

func (w wiring) subnet(r *engine.Resource) Subnet {
	// A subnet is named <component>-<tier>-<zone's letter>.
	tier, _, _ := strings.Cut(strings.TrimPrefix(r.Name, engine.NameOf(r.Parent)+"-"), "-")
	subnet := Subnet{
		URN: r.URN, Zone: shown(r, "availabilityZone"), Tier: tier, Range: shown(r, "cidrBlock"),
		Route:     w.gateway(w.routes[[2]string{w.tables[r.ID], "0.0.0.0/0"}]),
		RouteIPv6: w.gateway(w.routes[[2]string{w.tables[r.ID], "::/0"}]),
	}
	if prefix, err := netip.ParsePrefix(subnet.Range); err == nil {
		subnet.Usable = 1<<(prefix.Addr().BitLen()-prefix.Bits()) - reservedAddresses
	}
	return subnet
}

func (w wiring) gateway(id string) *Gateway {
	r := w.byID[id]
	if id == "" || r == nil {
		return nil
	}
	gateway := &Gateway{URN: r.URN, Kind: gatewayKinds[r.Type]}
	if subnet := w.subnetOf(r); subnet != nil {
		gateway.Zone = shown(subnet, "availabilityZone")
	}
	return gateway
}

// shown gives a text input, masked if it is secret.
func shown(r *engine.Resource, key string) string {
	text := fmt.Sprint(display.Plain(r.Inputs.Get(key), false))
	if kit.HasStandIn(text) {
		return "[not known]"
	}
	return text
}
