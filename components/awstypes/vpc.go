package awstypes

import (
	"fmt"
	"net/netip"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
)

// List prices in USD per hour; see kit.PricesDate.
const (
	natHourly           = 0.045
	publicAddressHourly = 0.005
	endpointZoneHourly  = 0.01
)

var routeDestinations = []string{"destinationCidrBlock", "destinationIpv6CidrBlock"}

// A VPC and its parts. A subnet's child suffix starts with its tier, as in "public-a".
var (
	Vpc = kit.ResourceType{
		Token: "aws:ec2/vpc:Vpc", ReplacedBy: []string{"cidrBlock", "instanceTenancy", "ipv4IpamPoolId", "ipv4NetmaskLength"}, Taggable: true,
		Holds: "its address range and everything that runs in it", ExactlyOne: true,
		Drawing: &kit.Drawing{As: kit.SymbolNetwork, Range: "cidrBlock"},
		Shown:   []string{"cidrBlock"}, Simulate: kit.SimulateEC2("vpc", "vpc"),
	}
	Subnet = kit.ResourceType{
		Token:      "aws:ec2/subnet:Subnet",
		ReplacedBy: []string{"availabilityZone", "availabilityZoneId", "cidrBlock", "ipv6Native", "outpostArn", "vpcId"},
		Taggable:   true, Holds: "its addresses",
		Drawing: &kit.Drawing{As: kit.SymbolSubnet, Within: "vpcId", Zone: "availabilityZone", Range: "cidrBlock", Tier: firstWord},
		Shown:   []string{"availabilityZone", "cidrBlock"}, Simulate: kit.SimulateEC2("subnet", "subnet"),
	}
	VpcIPv6Block = kit.ResourceType{
		Token:      "aws:ec2/vpcIpv6CidrBlockAssociation:VpcIpv6CidrBlockAssociation",
		ReplacedBy: []string{"assignGeneratedIpv6CidrBlock", "ipv6CidrBlock", "ipv6IpamPoolId", "ipv6NetmaskLength", "ipv6Pool", "vpcId"},
		Holds:      "its IPv6 addresses",
		Simulate: func(s kit.Simulation) (string, map[string]string) {
			block := netip.MustParsePrefix(fmt.Sprintf("2001:db8:%s:ab00::/56", s.Hex(4)))
			return "vpc-cidr-assoc-" + s.Hex(17), map[string]string{"ipv6CidrBlock": block.String()}
		},
	}
	InternetGateway = kit.ResourceType{
		Token: "aws:ec2/internetGateway:InternetGateway", Taggable: true,
		Drawing: &kit.Drawing{As: kit.SymbolInternetGateway, Within: "vpcId"}, Simulate: kit.SimulateEC2("igw", "internet-gateway"),
	}
	EgressOnlyGateway = kit.ResourceType{
		Token: "aws:ec2/egressOnlyInternetGateway:EgressOnlyInternetGateway", ReplacedBy: []string{"vpcId"}, Taggable: true,
		Drawing: &kit.Drawing{As: kit.SymbolEgressOnlyGateway, Within: "vpcId"}, Simulate: simulateID("eigw"),
	}
	RouteTable = kit.ResourceType{
		Token: "aws:ec2/routeTable:RouteTable", ReplacedBy: []string{"vpcId"}, Taggable: true, Simulate: kit.SimulateEC2("rtb", "route-table"),
	}
	Route = kit.ResourceType{
		Token: "aws:ec2/route:Route",
		ImportID: func(inputs property.Map) string {
			return joinID("_", kit.Text(inputs, "routeTableId"), kit.FirstText(inputs, routeDestinations...))
		},
		ReplacedBy: []string{"destinationCidrBlock", "destinationIpv6CidrBlock", "destinationPrefixListId", "routeTableId"},
		Drawing: &kit.Drawing{
			As: kit.SymbolLink, From: "routeTableId", To: []string{"natGatewayId", "egressOnlyGatewayId", "gatewayId"}, Destination: routeDestinations,
		},
		Shown: routeDestinations, Simulate: simulateID("r"),
	}
	RouteTableAssociation = kit.ResourceType{
		Token:      "aws:ec2/routeTableAssociation:RouteTableAssociation",
		ImportID:   idFrom("/", "subnetId", "routeTableId"),
		ReplacedBy: []string{"gatewayId", "subnetId"},
		Drawing:    &kit.Drawing{As: kit.SymbolLink, From: "subnetId", To: []string{"routeTableId"}},
		Simulate:   simulateID("rtbassoc"),
	}
	ElasticIP = kit.ResourceType{
		Token: "aws:ec2/eip:Eip", ReplacedBy: []string{"address", "domain", "ipamPoolId", "networkBorderGroup", "publicIpv4Pool", "vpc"}, Taggable: true,
		Holds: "its public address", MonthlyUSD: kit.Monthly(publicAddressHourly * kit.HoursPerMonth),
		Simulate: func(s kit.Simulation) (string, map[string]string) {
			id := "eipalloc-" + s.Hex(17)
			return id, map[string]string{"allocationId": id, "publicIp": simulatedAddress(id)}
		},
	}
	NatGateway = kit.ResourceType{
		Token: "aws:ec2/natGateway:NatGateway", ReplacedBy: []string{"allocationId", "connectivityType", "privateIp", "subnetId"}, Taggable: true,
		Drawing:    &kit.Drawing{As: kit.SymbolNATGateway, Within: "subnetId"},
		MonthlyUSD: kit.Monthly(natHourly * kit.HoursPerMonth),
		Simulate: func(s kit.Simulation) (string, map[string]string) {
			return "nat-" + s.Hex(17), map[string]string{"publicIp": simulatedAddress(kit.Text(s.Inputs, "allocationId"))}
		},
	}
	VpcEndpoint = kit.ResourceType{
		Token: "aws:ec2/vpcEndpoint:VpcEndpoint", Taggable: true, Sets: []string{"routeTableIds", "securityGroupIds", "subnetIds"},
		ReplacedBy: []string{"resourceConfigurationArn", "serviceName", "serviceNetworkArn", "serviceRegion", "vpcEndpointType", "vpcId"},
		UniqueBy:   []string{"vpcId", "serviceName", "vpcEndpointType"}, // The second could not have the private DNS name.
		Occupies:   listAt("subnetIds"),
		MonthlyUSD: endpointPrice, Shown: []string{"serviceName", "vpcEndpointType"}, Simulate: kit.SimulateEC2("vpce", "vpc-endpoint"),
	}
	FlowLog = kit.ResourceType{
		Token: "aws:ec2/flowLog:FlowLog",
		ReplacedBy: []string{
			"deliverCrossAccountRole", "destinationOptions", "eniId", "iamRoleArn", "logDestination", "logDestinationType", "logFormat",
			"logGroupName", "maxAggregationInterval", "subnetId", "trafficType", "transitGatewayAttachmentId", "transitGatewayId", "vpcId",
		},
		Taggable: true, Shown: []string{"trafficType"}, Simulate: kit.SimulateEC2("fl", "vpc-flow-log"),
	}
)

// FlowLogsAreOff reads the outputs of a component that makes a Vpc. With the output flowLogs set to
// "off", it says that it has no FlowLog by choice.
func FlowLogsAreOff(outputs property.Map) bool { return kit.Text(outputs, "flowLogs") == "off" }

// listAt reads the list at a path of inputs.
func listAt(path ...string) func(property.Map) []property.Value {
	return func(inputs property.Map) []property.Value {
		value := property.New(inputs)
		for _, key := range path {
			if !value.IsMap() {
				return nil
			}
			value = value.AsMap().Get(key)
		}
		return kit.InspectList(value)
	}
}

func firstWord(suffix string) string {
	word, _, _ := strings.Cut(suffix, "-")
	return word
}

func simulateID(prefix string) func(kit.Simulation) (string, map[string]string) {
	return func(s kit.Simulation) (string, map[string]string) { return prefix + "-" + s.Hex(17), nil }
}

// simulatedAddress lies in a range kept for documentation, and is the same for an address and its gateway.
func simulatedAddress(allocationID string) string {
	return fmt.Sprintf("198.51.100.%d", kit.Simulation{Seed: allocationID}.Bytes()[0]%254+1)
}

func endpointPrice(inputs property.Map) float64 {
	if subnets := inputs.Get("subnetIds"); kit.Text(inputs, "vpcEndpointType") == "Interface" && subnets.IsArray() {
		return float64(subnets.AsArray().Len()) * endpointZoneHourly * kit.HoursPerMonth
	}
	return 0
}
