package vpc

import (
	"fmt"
	"net/netip"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/securitygroup"
)

const (
	vpcType    = "aws:ec2/vpc:Vpc"
	subnetType = "aws:ec2/subnet:Subnet"
	natType    = "aws:ec2/natGateway:NatGateway"
)

// List prices in USD per hour; see kit.PricesDate.
const (
	natHourly           = 0.045
	publicAddressHourly = 0.005
	endpointZoneHourly  = 0.01
)

var (
	roleName     = &kit.AutoName{Property: "name", MaxLength: 64, Fault: kit.Allowing("_+=,.@-")}
	logGroupName = &kit.AutoName{Property: "name", MaxLength: 512, Fault: kit.Allowing("_./#-")}
)

var types = []kit.ResourceType{
	{
		Token: vpcType, ReplacedBy: []string{"cidrBlock", "instanceTenancy", "ipv4IpamPoolId", "ipv4NetmaskLength"}, Taggable: true,
		Holds: "its address range and all that runs in it", Shown: []string{"cidrBlock"}, Simulate: kit.SimulateEC2("vpc", "vpc"),
	},
	{
		Token:      subnetType,
		ReplacedBy: []string{"availabilityZone", "availabilityZoneId", "cidrBlock", "ipv6Native", "outpostArn", "vpcId"},
		Taggable:   true, Holds: "its addresses", Shown: []string{"availabilityZone", "cidrBlock"}, Simulate: kit.SimulateEC2("subnet", "subnet"),
	},
	{
		Token:      "aws:ec2/vpcIpv6CidrBlockAssociation:VpcIpv6CidrBlockAssociation",
		ReplacedBy: []string{"assignGeneratedIpv6CidrBlock", "ipv6CidrBlock", "ipv6IpamPoolId", "ipv6NetmaskLength", "ipv6Pool", "vpcId"},
		Holds:      "its IPv6 addresses",
		Simulate: func(s kit.Simulation) (string, map[string]string) {
			block := netip.MustParsePrefix(fmt.Sprintf("2001:db8:%s:ab00::/56", s.Hex(4)))
			return "vpc-cidr-assoc-" + s.Hex(17), map[string]string{"ipv6CidrBlock": block.String()}
		},
	},
	{
		Token: "aws:ec2/defaultSecurityGroup:DefaultSecurityGroup", ReplacedBy: []string{"vpcId"}, Taggable: true,
		Simulate: securitygroup.GroupType.Simulate,
	},
	{Token: "aws:ec2/internetGateway:InternetGateway", Taggable: true, Simulate: kit.SimulateEC2("igw", "internet-gateway")},
	{
		Token: "aws:ec2/egressOnlyInternetGateway:EgressOnlyInternetGateway", ReplacedBy: []string{"vpcId"}, Taggable: true,
		Simulate: simulateID("eigw"),
	},
	{Token: "aws:ec2/routeTable:RouteTable", ReplacedBy: []string{"vpcId"}, Taggable: true, Simulate: kit.SimulateEC2("rtb", "route-table")},
	{
		Token:      "aws:ec2/route:Route",
		ReplacedBy: []string{"destinationCidrBlock", "destinationIpv6CidrBlock", "destinationPrefixListId", "routeTableId"},
		Shown:      []string{"destinationCidrBlock", "destinationIpv6CidrBlock"}, Simulate: simulateID("r"),
	},
	{Token: "aws:ec2/routeTableAssociation:RouteTableAssociation", ReplacedBy: []string{"gatewayId", "subnetId"}, Simulate: simulateID("rtbassoc")},
	{
		Token: "aws:ec2/eip:Eip", ReplacedBy: []string{"address", "domain", "ipamPoolId", "networkBorderGroup", "publicIpv4Pool", "vpc"}, Taggable: true,
		Holds: "its public address", MonthlyUSD: kit.Monthly(publicAddressHourly * kit.HoursPerMonth),
		Simulate: func(s kit.Simulation) (string, map[string]string) {
			id := "eipalloc-" + s.Hex(17)
			return id, map[string]string{"allocationId": id, "publicIp": simulatedAddress(id)}
		},
	},
	{
		Token: natType, ReplacedBy: []string{"allocationId", "connectivityType", "privateIp", "subnetId"}, Taggable: true,
		MonthlyUSD: kit.Monthly(natHourly * kit.HoursPerMonth),
		Simulate: func(s kit.Simulation) (string, map[string]string) {
			return "nat-" + s.Hex(17), map[string]string{"publicIp": simulatedAddress(kit.Text(s.Inputs, "allocationId"))}
		},
	},
	{
		Token: "aws:ec2/vpcEndpoint:VpcEndpoint", Taggable: true, Sets: []string{"routeTableIds", "securityGroupIds", "subnetIds"},
		ReplacedBy: []string{"resourceConfigurationArn", "serviceName", "serviceNetworkArn", "serviceRegion", "vpcEndpointType", "vpcId"},
		MonthlyUSD: endpointPrice, Shown: []string{"serviceName", "vpcEndpointType"}, Simulate: kit.SimulateEC2("vpce", "vpc-endpoint"),
	},
	securitygroup.GroupType,
	securitygroup.IngressType,
	{
		Token: "aws:ec2/flowLog:FlowLog",
		ReplacedBy: []string{
			"deliverCrossAccountRole", "destinationOptions", "eniId", "iamRoleArn", "logDestination", "logDestinationType", "logFormat",
			"logGroupName", "maxAggregationInterval", "subnetId", "trafficType", "transitGatewayAttachmentId", "transitGatewayId", "vpcId",
		},
		Taggable: true, Shown: []string{"trafficType"}, Simulate: kit.SimulateEC2("fl", "vpc-flow-log"),
	},
	{
		Token: "aws:cloudwatch/logGroup:LogGroup", ReplacedBy: []string{"logGroupClass", "name", "namePrefix"}, AutoName: logGroupName, Taggable: true,
		Holds: "its logs", Shown: []string{"retentionInDays"},
		Simulate: func(s kit.Simulation) (string, map[string]string) {
			name := kit.Text(s.Inputs, "name")
			return name, map[string]string{"arn": s.ARN("logs", "log-group:"+name)}
		},
	},
	{
		Token: "aws:iam/role:Role", ReplacedBy: []string{"name", "namePrefix", "path"}, AutoName: roleName, Taggable: true,
		Simulate: func(s kit.Simulation) (string, map[string]string) {
			name := kit.Text(s.Inputs, "name")
			s.Region = ""
			return name, map[string]string{"arn": s.ARN("iam", "role/"+name)}
		},
	},
	{
		Token: "aws:iam/rolePolicy:RolePolicy", ReplacedBy: []string{"name", "namePrefix", "role"}, AutoName: roleName,
		Simulate: func(s kit.Simulation) (string, map[string]string) {
			return kit.Text(s.Inputs, "role") + ":" + kit.Text(s.Inputs, "name"), nil
		},
	},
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
