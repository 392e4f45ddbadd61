package vpc

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"

	"github.com/secopslog/blueprint/components/kit"
)

// errNoAnswer comes from a preview whose provider has unknown settings. The deployment then asks.
var errNoAnswer = errors.New("the provider answers nothing yet")

// inspection compares an ExistingVpc's inputs with AWS, and fills in what they leave out.
type inspection struct {
	*kit.Builder
	*foreignVpc
	mainTable string
	// shared is set for a VPC of another account, which does not show its gateways, attachments and endpoints.
	shared bool

	mutex  sync.Mutex
	faults []string
}

func (n *inspection) fail(format string, args ...any) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.faults = append(n.faults, n.Name+": "+fmt.Sprintf(format, args...))
}

// failed reports a lookup's error, on one line.
func (n *inspection) failed(err error, what string) bool {
	if err != nil {
		parts := strings.SplitN(err.Error(), " returned an error: ", 2) // What comes before is the engine's.
		n.fail("looking up %s in %s: %s", what, n.region, strings.Trim(strings.Join(strings.Fields(parts[len(parts)-1]), " "), ": "))
	}
	return err != nil
}

func (n *inspection) failure() error {
	if n.faults == nil {
		return nil
	}
	return errors.New(strings.Join(slices.Compact(slices.Sorted(slices.Values(n.faults))), "\n"))
}

// run reports all that is wrong with the subnets at once, and then all that is wrong with their routes.
func (n *inspection) run() error {
	found, err := ec2.LookupVpc(n.Context, &ec2.LookupVpcArgs{Id: &n.id}, n.Parent())
	if n.failed(err, "the VPC "+n.id) {
		return n.failure()
	} else if found.CidrBlock == "" && n.Context.DryRun() {
		return errNoAnswer
	}
	caller, err := aws.GetCallerIdentity(n.Context, &aws.GetCallerIdentityArgs{}, n.Parent())
	if n.failed(err, "the account") {
		return n.failure()
	}
	if n.block != "" && n.block != found.CidrBlock {
		n.fail("cidrBlock is %s, but %s has %s; correct it, or leave it out", n.block, n.id, found.CidrBlock)
	}
	n.block, n.mainTable, n.shared = found.CidrBlock, found.MainRouteTableId, found.OwnerId != caller.AccountId

	var lookups sync.WaitGroup
	for t, subnets := range n.subnets {
		for _, s := range subnets {
			lookups.Go(func() { n.lookUpSubnet(t, s) })
		}
	}
	if lookups.Wait(); n.faults != nil {
		return n.failure()
	}
	n.checkZones()
	n.checkRoutes()
	n.checkEndpoints()
	for _, s := range n.subnets[public] {
		if block, err := netip.ParsePrefix(s.block); err == nil {
			n.publicLongest = max(n.publicLongest, block.Bits())
		}
	}
	if n.faults == nil && (!found.EnableDnsSupport || !found.EnableDnsHostnames) {
		return n.Context.Log.Warn(n.Name+": the VPC has DNS resolution or DNS hostnames turned off, so the names of internal services will not resolve", nil)
	}
	return n.failure()
}

func (n *inspection) lookUpSubnet(t tier, s *foreignSubnet) {
	found, err := ec2.LookupSubnet(n.Context, &ec2.LookupSubnetArgs{Id: &s.id}, n.Parent())
	switch {
	case n.failed(err, s.id+" of "+subnetsInput(t)):
	case found.VpcId != n.id:
		n.fail("%s of %s is in %s, not in %s; correct the subnet, or vpcId", s.id, subnetsInput(t), found.VpcId, n.id)
	case found.CidrBlock == "":
		n.fail("%s of %s has no IPv4 range; list a subnet that has one", s.id, subnetsInput(t))
	default:
		s.zone, s.block = found.AvailabilityZone, found.CidrBlock
		s.routes, _ = n.routesOf(s.id)
	}
}

func (n *inspection) checkZones() {
	claimed := n.args.AvailabilityZones
	for t, subnets := range n.subnets {
		for i, s := range subnets {
			if first := subnets[slices.IndexFunc(subnets, func(other *foreignSubnet) bool { return other.zone == s.zone })]; first != s {
				n.fail("%s and %s of %s are both in %s; list one subnet for each zone", first.id, s.id, subnetsInput(t), s.zone)
			} else if i < len(claimed) && claimed[i] != s.zone {
				n.fail("%s of %s is in %s, but availabilityZones has %s at that position; put the lists in the same order", s.id, subnetsInput(t), s.zone, claimed[i])
			}
		}
	}
	for _, s := range n.subnets[private] {
		if covered := n.byZone(public); len(covered) > 0 && covered[s.zone] == "" {
			n.fail("publicSubnetIds has no subnet in %s, so a load balancer would not reach the tasks in %s; add one, or remove that private subnet", s.zone, s.id)
		}
	}
}

func (n *inspection) checkEndpoints() {
	if n.shared {
		return
	}
	var lookups sync.WaitGroup
	for _, name := range n.args.GatewayEndpoints {
		lookups.Go(func() {
			found := n.lookUpEndpoint("gatewayEndpoints", "Gateway", parseService(name))
			for _, s := range n.subnets[private] {
				if found != nil && !slices.Contains(found.RouteTableIds, s.routes.id) {
					n.fail("%s, the gateway endpoint for %s, is not associated with %s of %s; add it there, or remove %s from gatewayEndpoints", found.Id, name, s.routes, s.id, name)
				}
			}
		})
	}
	for _, name := range n.args.InterfaceEndpoints {
		lookups.Go(func() {
			s := parseService(name)
			if found := n.lookUpEndpoint("interfaceEndpoints", "Interface", s); found != nil && s.hasPrivateDNS() && !found.PrivateDnsEnabled {
				n.fail("%s, the interface endpoint for %s, has private DNS turned off, so clients would not find it; turn it on, or remove %s from interfaceEndpoints", found.Id, name, name)
			}
		})
	}
	lookups.Wait()
}

// lookUpEndpoint returns nil if there is none, which it reports, or several, of which the provider shows none.
func (n *inspection) lookUpEndpoint(input, kind string, s service) *ec2.LookupVpcEndpointResult {
	found, err := ec2.LookupVpcEndpoint(n.Context, &ec2.LookupVpcEndpointArgs{VpcId: &n.id, State: new("available"), Filters: []ec2.GetVpcEndpointFilter{
		{Name: "service-name", Values: s.fullNames(n.region)}, {Name: "vpc-endpoint-type", Values: []string{kind}},
	}}, n.Parent())
	switch {
	case err == nil:
		return found
	case strings.Contains(err.Error(), "no matching"):
		n.fail("%s has no %s endpoint for %s; add one, or remove it from %s", n.id, strings.ToLower(kind), s.given, input)
	case !strings.Contains(err.Error(), "multiple"):
		n.failed(err, "the endpoint for "+s.given)
	}
	return nil
}
