package vpc

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"
	awsvpc "github.com/pulumi/pulumi-aws/sdk/v6/go/aws/vpc"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/secopslog/blueprint/components/kit"
)

const endpointsSuffix = "endpoints"

// gatewayEndpoints returns the endpoints by service.
func (n *network) gatewayEndpoints(tiers ...*routedTier) map[string]pulumi.Resource {
	var tables pulumi.StringArray
	for _, t := range tiers {
		tables = slices.Concat(tables, t.tableIDs)
	}
	endpoints := map[string]pulumi.Resource{}
	for _, service := range n.args.GatewayEndpoints {
		suffix := "gateway-" + service
		endpoints[service] = kit.Child(n.Builder, suffix, ec2.NewVpcEndpoint, &ec2.VpcEndpointArgs{
			VpcId:           n.vpc.ID(),
			ServiceName:     n.regional("com.amazonaws." + n.region + "." + service),
			VpcEndpointType: pulumi.String("Gateway"),
			RouteTableIds:   tables,
			Tags:            n.tags(suffix),
		})
	}
	return endpoints
}

// offer is a service as AWS has it for this account.
type offer struct {
	service
	name string
	// zones are those of the VPC that have the service.
	zones []string
}

func (n *network) lookUpServices() ([]offer, error) {
	offers, failures := make([]offer, len(n.args.InterfaceEndpoints)), make([]error, len(n.args.InterfaceEndpoints))
	var lookups sync.WaitGroup
	for i, name := range n.args.InterfaceEndpoints {
		lookups.Go(func() { offers[i], failures[i] = n.lookUpService(parseService(name)) })
	}
	lookups.Wait()
	return offers, cmp.Or(failures...)
}

func (n *network) lookUpService(s service) (offer, error) {
	names := s.fullNames(n.region)
	query := &ec2.LookupVpcEndpointServiceArgs{ServiceType: new("Interface")}
	if len(names) == 1 {
		query.ServiceName = &names[0]
	} else { // AWS fails on a name that it lacks, but not on a filter's value.
		query.Filters = []ec2.GetVpcEndpointServiceFilter{{Name: "service-name", Values: names}}
	}
	found, err := ec2.LookupVpcEndpointService(n.Context, query, n.Parent())
	if err != nil {
		return offer{}, fmt.Errorf("%s: looking up the service %s of interfaceEndpoints: %w", n.Name, strings.Join(names, " or "), err)
	}
	// A provider whose settings are still unknown answers nothing, and some partitions list no zones.
	zones := slices.DeleteFunc(slices.Clone(n.zones), func(zone string) bool {
		return len(found.AvailabilityZones) > 0 && !slices.Contains(found.AvailabilityZones, zone)
	})
	if len(zones) == 0 {
		return offer{}, fmt.Errorf("%s: the service %s of interfaceEndpoints is available only in %s; add one of them to availabilityZones",
			n.Name, s.given, strings.Join(slices.Sorted(slices.Values(found.AvailabilityZones)), ", "))
	}
	return offer{service: s, name: cmp.Or(found.ServiceName, names[0]), zones: zones}, nil
}

// interfaceEndpoints returns all that must exist before they answer.
func (n *network) interfaceEndpoints(offers []offer, privateTier *routedTier, s3Gateway pulumi.Resource) (needed []pulumi.Resource) {
	if len(offers) == 0 {
		return nil
	}
	// Without a group of their own, endpoints get the emptied default one and answer nobody.
	group := kit.Child(n.Builder, endpointsSuffix, ec2.NewSecurityGroup, &ec2.SecurityGroupArgs{
		VpcId:       n.vpc.ID(),
		Description: pulumi.String("Interface endpoints"),
		Tags:        n.tags(endpointsSuffix),
	}, n.Mirrors("ingress"))
	needed = append(needed, n.admit(group, "https", "HTTPS", 443))
	if slices.ContainsFunc(offers, func(o offer) bool { return o.family() == "email-smtp" }) {
		for _, port := range []int{25, 465, 587, 2465, 2587} {
			needed = append(needed, n.admit(group, "smtp-"+strconv.Itoa(port), "SMTP", port))
		}
	}
	for _, o := range offers {
		var subnets pulumi.StringArray
		for _, zone := range o.zones {
			subnets = append(subnets, privateTier.subnetIDs[slices.Index(n.zones, zone)])
		}
		suffix := "interface-" + o.given
		args := &ec2.VpcEndpointArgs{
			VpcId:             n.vpc.ID(),
			ServiceName:       n.regional(o.name),
			VpcEndpointType:   pulumi.String("Interface"),
			SubnetIds:         subnets,
			SecurityGroupIds:  pulumi.StringArray{group.ID()},
			PrivateDnsEnabled: pulumi.Bool(o.hasPrivateDNS()),
			Tags:              n.tags(suffix),
		}
		var after []pulumi.Resource
		if o.short == "s3" {
			// AWS's default for this setting needs the gateway endpoint, and in some regions the provider does not send ours.
			args.DnsOptions = ec2.VpcEndpointDnsOptionsArgs{PrivateDnsOnlyForInboundResolverEndpoint: pulumi.Bool(false)}
			if s3Gateway != nil {
				after = append(after, s3Gateway)
			}
		}
		needed = append(needed, kit.Child(n.Builder, suffix, ec2.NewVpcEndpoint, args, kit.DependsOn(after...)))
	}
	return needed
}

func (n *network) admit(group *ec2.SecurityGroup, name, protocol string, port int) pulumi.Resource {
	suffix := endpointsSuffix + "-" + name
	return kit.Child(n.Builder, suffix, awsvpc.NewSecurityGroupIngressRule, &awsvpc.SecurityGroupIngressRuleArgs{
		SecurityGroupId: group.ID(),
		Description:     pulumi.String(protocol + " from the VPC"),
		IpProtocol:      pulumi.String("tcp"),
		FromPort:        pulumi.Int(port),
		ToPort:          pulumi.Int(port),
		CidrIpv4:        n.args.CidrBlock,
		Tags:            n.tags(suffix),
	})
}
