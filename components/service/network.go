package service

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/grants"
	"github.com/secopslog/blueprint/components/kit"
)

// checkNetwork reports tasks that could never start, or could not reach what they use.
func checkNetwork(in kit.Value, target kit.Target, uses []grants.Use) {
	network := in.Field("network")
	kit.CheckNetwork(network, target)
	zones, counted := kit.CountSubnets(network, "privateSubnetIds", target)
	if counted && zones == 0 {
		network.Fail(ruleUnreachable, "has no private subnet to run in", "list at least one under privateSubnetIds")
		return
	}
	needed := []string{"ecr.api", "ecr.dkr", "s3", "logs"} // ECR keeps an image's layers in S3.
	for _, use := range uses {
		needed = append(needed, use.Type.Endpoints...)
		if len(use.Type.Secrets) > 0 {
			needed = append(needed, "secretsmanager")
		}
	}
	missing := kit.Unreachable(network, slices.Compact(slices.Sorted(slices.Values(needed)))...)
	nat := fmt.Sprintf("on the Vpc, set enableNat: true ($%.2f a month)", awstypes.NatGateway.MonthlyUSD(property.Map{})+awstypes.ElasticIP.MonthlyUSD(property.Map{}))
	const existing = "ask the VPC's owner to add the missing route or endpoints, then declare them in the ExistingVpc's egress, interfaceEndpoints or gatewayEndpoints"
	switch {
	case needsInternet(in.Field("image"), target) && len(kit.Unreachable(network, kit.Internet)) > 0:
		fix := nat + ", or copy the image to a Registry in the same region"
		if len(missing) > 0 {
			fix += " and " + addEndpoints(missing, zones)
		}
		network.Fail(ruleUnreachable, "has no route to the internet, so tasks could not pull the image", kit.NetworkFix(network, fix, existing))
	case len(missing) > 0:
		network.Fail(ruleUnreachable, "has no NAT gateway and no VPC endpoint for "+strings.Join(missing, ", ")+", which the tasks need",
			kit.NetworkFix(network, nat+", or "+addEndpoints(missing, zones), existing))
	}
}

// needsInternet reports an image that is known to be anywhere but in the region's own ECR.
func needsInternet(image kit.Value, target kit.Target) bool {
	text, known := image.Text()
	kept, inECR := repositoryOf(text)
	return known && (!inECR || target.Region != "" && kept.region != target.Region)
}

// addEndpoints gives the price for one zone if the number of zones is not known.
func addEndpoints(services []string, zones int) string {
	var gateways, interfaces, steps []string
	for _, service := range services {
		if service == "s3" || service == "dynamodb" {
			gateways = append(gateways, service)
		} else {
			interfaces = append(interfaces, service)
		}
	}
	if interfaces != nil {
		each := awstypes.VpcEndpoint.MonthlyUSD(property.NewMap(map[string]property.Value{
			"vpcEndpointType": property.New("Interface"), "subnetIds": property.New(make([]property.Value, max(zones, 1))),
		}))
		period := "a month"
		if zones == 0 {
			period += " in each zone"
		}
		steps = append(steps, fmt.Sprintf("[%s] to interfaceEndpoints ($%.2f %s)", strings.Join(interfaces, ", "), each*float64(len(interfaces)), period))
	}
	if gateways != nil {
		steps = append(steps, "["+strings.Join(gateways, ", ")+"] to gatewayEndpoints (free)")
	}
	return "add " + strings.Join(steps, " and ")
}

func checkLoadBalancerSubnets(network kit.Value, target kit.Target) {
	const fewestZones, longestPrefix = 2, 27
	if zones, known := kit.CountSubnets(network, "publicSubnetIds", target); known && zones < fewestZones {
		network.Fail(ruleLoadBalancerSubnets, "has public subnets in fewer than two availability zones, and a load balancer needs two",
			kit.NetworkFix(network, "give the Vpc two zones, such as with azCount: 2", "list two subnets under publicSubnetIds"))
	} else if length, _ := network.Field("publicPrefixLength").Int(); length > longestPrefix {
		network.Fail(ruleLoadBalancerSubnets, fmt.Sprintf("has /%d public subnets, and a load balancer needs /%d or larger", length, longestPrefix),
			"use a Vpc with a larger cidrBlock, such as a /20")
	}
}
