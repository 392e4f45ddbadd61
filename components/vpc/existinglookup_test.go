package vpc_test

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/vpc"
)

// routes are the tables of foreignAWS. subnet-NAME is in zone a, and subnet-NAMEb in zone b, both with the table rtb-NAME.
var routes = map[string][]any{
	"public":   {route("cidrBlock", "0.0.0.0/0", "gatewayId", "igw-1")},
	"nat":      {route("cidrBlock", "0.0.0.0/0", "natGatewayId", "nat-1")},
	"transit":  {route("cidrBlock", "0.0.0.0/0", "transitGatewayId", "tgw-1")},
	"firewall": {route("cidrBlock", "0.0.0.0/0", "vpcEndpointId", "vpce-1")},
	"halves":   {route("cidrBlock", "0.0.0.0/1", "natGatewayId", "nat-1"), route("cidrBlock", "128.0.0.0/1", "natGatewayId", "nat-1")},
	"ipv6":     {route("ipv6CidrBlock", "2000::/3", "egressOnlyGatewayId", "eigw-1")},
	"office":   {route("cidrBlock", "10.0.0.0/8", "transitGatewayId", "tgw-1")},
	"vpn":      {}, // The provider leaves out a propagated route.
}

func route(family, destination, kind, target string) any {
	return map[string]any{family: destination, kind: target}
}

// foreignAWS answers an ExistingVpc's lookups. It has every endpoint twice.
type foreignAWS struct{ shared bool }

func (foreignAWS) NewResource(pulumi.MockResourceArgs) (string, resource.PropertyMap, error) {
	return "", nil, nil
}

func (aws foreignAWS) Call(call pulumi.MockCallArgs) (resource.PropertyMap, error) {
	args, function := resource.FromResourcePropertyMap(call.Args), kit.LastPart(call.Token)
	if aws.shared && slices.Contains([]string{"getNatGateway", "getVpcAttachments", "getVpcEndpoint"}, function) {
		return nil, errors.New("no matching resource")
	} else if function == "getVpcEndpoint" {
		return nil, errors.New("multiple EC2 VPC Endpoints matched")
	}
	subnet := strings.TrimPrefix(cmp.Or(kit.Text(args, "id"), kit.Text(args, "filters", 0, "values", 0)), "subnet-")
	table, inB := strings.CutSuffix(subnet, "b")
	return resource.NewPropertyMapFromMap(map[string]map[string]any{
		"getRegion":         {"name": "us-east-1"},
		"getCallerIdentity": {"accountId": map[bool]string{false: "1", true: "2"}[aws.shared]},
		"getVpc":            {"cidrBlock": "10.0.0.0/16", "ownerId": "1", "enableDnsSupport": true, "enableDnsHostnames": true},
		"getSubnet": {
			"vpcId": map[bool]string{false: "vpc-1", true: "vpc-2"}[table == "stranger"], "cidrBlock": "10.0.0.0/24",
			"availabilityZone": map[bool]string{false: "us-east-1a", true: "us-east-1b"}[inB],
		},
		"getRouteTables":    {"ids": []any{"rtb-" + strings.Replace(table, "0.0.0.0/0", "vpn", 1)}},
		"getRouteTable":     {"routes": routes[strings.TrimPrefix(kit.Text(args, "routeTableId"), "rtb-")]},
		"getNatGateway":     {"state": "available", "subnetId": "subnet-public"},
		"getVpcAttachments": {"ids": []any{"tgw-attach-1"}},
	}[function]), nil
}

func TestAnExistingVpcIsComparedWithAWS(t *testing.T) {
	subnets := func(names string) (ids pulumi.StringArray) {
		for name := range strings.FieldsSeq(names) {
			ids = append(ids, pulumi.String("subnet-"+name))
		}
		return ids
	}
	for _, c := range []struct {
		public, private, isolated, egress, zones, want string
		shared                                         bool
	}{
		{public: "firewall", private: "firewallb", egress: "other", want: "has no subnet in us-east-1b"},
		{public: "public firewallb", private: "nat halvesb", isolated: "office"},
		{private: "nat transitb", egress: "other", shared: true},
		{private: "vpn firewallb", egress: "other"},
		{private: "ipv6 officeb", egress: "none"},
		{private: "vpn", egress: "none", want: "set egress: other"},
		{private: "transit", want: "set egress: transitGateway"},
		{private: "nat transitb", want: "so set egress: other"},
		{private: "nat officeb", want: "all have a default route"},
		{private: "public", want: "is public"},
		{private: "nat halves", want: "are both in us-east-1a"},
		{private: "natb", zones: "us-east-1a", want: "but availabilityZones has us-east-1a"},
		{private: "stranger", want: "is in vpc-2, not in vpc-1"},
		{public: "office", want: "rtb-office has no default route"},
		{isolated: "vpn", want: "has an outbound route"},
		{isolated: "halves", want: "has an outbound route"},
		{isolated: "ipv6", want: "has an outbound route"},
	} {
		args := vpc.ExistingArgs{
			VpcID: pulumi.String("vpc-1"), Egress: c.egress, GatewayEndpoints: []string{"s3"},
			PublicSubnetIDs: subnets(c.public), PrivateSubnetIDs: subnets(c.private), IsolatedSubnetIDs: subnets(c.isolated),
		}
		if c.zones != "" {
			args.AvailabilityZones = strings.Fields(c.zones)
		}
		err := pulumi.RunErr(func(ctx *pulumi.Context) error {
			_, err := vpc.NewExisting(ctx, "net", args)
			return err
		}, pulumi.WithMocks("shop", "dev", foreignAWS{c.shared}))
		if c.want == "" {
			assert.NoError(t, err, "%+v", c)
		} else {
			assert.ErrorContains(t, err, c.want, "%+v", c)
		}
	}
}
