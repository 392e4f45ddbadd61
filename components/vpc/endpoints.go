package vpc

import (
	"slices"
	"strings"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"
	awsvpc "github.com/pulumi/pulumi-aws/sdk/v6/go/aws/vpc"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/secopslog/blueprint/components/kit"
)

const endpointsSuffix = "endpoints"

// serviceName leaves a full name alone, since some services and partitions do not follow the usual form.
func (n *network) serviceName(service string) pulumi.String {
	for _, prefix := range []string{"com.amazonaws.", "cn.com.amazonaws.", "aws."} {
		if strings.HasPrefix(service, prefix) {
			return pulumi.String(service)
		}
	}
	return pulumi.String("com.amazonaws." + n.region + "." + service)
}

func (n *network) gatewayEndpoints(tiers ...*routedTier) {
	var tables pulumi.StringArray
	for _, t := range tiers {
		tables = slices.Concat(tables, t.tableIDs)
	}
	for _, service := range n.args.GatewayEndpoints {
		suffix := "gateway-" + service
		kit.Child(n.Builder, suffix, ec2.NewVpcEndpoint, &ec2.VpcEndpointArgs{
			VpcId:           n.vpc.ID(),
			ServiceName:     n.serviceName(service),
			VpcEndpointType: pulumi.String("Gateway"),
			RouteTableIds:   tables,
			Tags:            n.tags(suffix),
		})
	}
}

func (n *network) interfaceEndpoints(privateTier *routedTier) {
	if len(n.args.InterfaceEndpoints) == 0 {
		return
	}
	// Without a group of their own, endpoints get the emptied default one and answer nobody.
	group := kit.Child(n.Builder, endpointsSuffix, ec2.NewSecurityGroup, &ec2.SecurityGroupArgs{
		VpcId:       n.vpc.ID(),
		Description: pulumi.String("Interface endpoints"),
		Tags:        n.tags(endpointsSuffix),
	}, n.Mirrors("ingress"))
	kit.Child(n.Builder, endpointsSuffix+"-https", awsvpc.NewSecurityGroupIngressRule, &awsvpc.SecurityGroupIngressRuleArgs{
		SecurityGroupId: group.ID(),
		Description:     pulumi.String("HTTPS from the VPC"),
		IpProtocol:      pulumi.String("tcp"),
		FromPort:        pulumi.Int(443),
		ToPort:          pulumi.Int(443),
		CidrIpv4:        n.args.CidrBlock,
		Tags:            n.tags(endpointsSuffix + "-https"),
	})
	for _, service := range n.args.InterfaceEndpoints {
		suffix := "interface-" + service
		args := &ec2.VpcEndpointArgs{
			VpcId:             n.vpc.ID(),
			ServiceName:       n.serviceName(service),
			VpcEndpointType:   pulumi.String("Interface"),
			SubnetIds:         privateTier.subnetIDs,
			SecurityGroupIds:  pulumi.StringArray{group.ID()},
			PrivateDnsEnabled: pulumi.Bool(service != "dynamodb" && !strings.Contains(service, ".vpce.")), // They may have no private name.
			Tags:              n.tags(suffix),
		}
		if service == "s3" { // AWS's default here fails unless the gateway endpoint already exists.
			args.DnsOptions = ec2.VpcEndpointDnsOptionsArgs{PrivateDnsOnlyForInboundResolverEndpoint: pulumi.Bool(false)}
		}
		kit.Child(n.Builder, suffix, ec2.NewVpcEndpoint, args)
	}
}
