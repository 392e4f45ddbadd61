package e2e

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/tests/e2e/rig"
)

// network is a deployed Vpc named net whose subnets have to keep their ids through every change.
type network struct {
	liveVpc
	account *rig.Account
	project *rig.Project
}

func deployNetwork(t *testing.T, properties string) network {
	account, project := deploy(t, `name: network
runtime: yaml
resources:
  net:
    type: secopslog:index:Vpc
    properties: {cidrBlock: 10.0.0.0/16, `+properties+`}
`)
	return network{liveVpc{t, account.Clients, idsOf(project.State(), vpcType)["net-vpc"]}, account, project}
}

func (n network) subnetIDsByRange() map[string]string {
	ids := map[string]string{}
	for id, subnet := range n.subnets() {
		ids[*subnet.CidrBlock] = id
	}
	return ids
}

func (n network) change(from, to string, wantRoutes map[string]string, upArgs ...string) {
	n.t.Helper()
	before := n.subnetIDsByRange()
	changeInPlace(n.t, n.project, from, to, upArgs...)
	require.Equal(n.t, wantRoutes, n.routes())
	for block, id := range n.subnetIDsByRange() {
		if old, existed := before[block]; existed {
			assert.Equal(n.t, old, id, "the subnet %s", block)
		}
	}
	n.assertSound()
}

var subnetRanges = map[string]struct{ private, public string }{
	"a": {"10.0.0.0/19", "10.0.192.0/22"},
	"b": {"10.0.32.0/19", "10.0.196.0/22"},
	"c": {"10.0.64.0/19", "10.0.200.0/22"},
}

// routed is the routes of a network, from where each zone's private subnet leads.
func routed(private map[string]string) map[string]string {
	routes := map[string]string{}
	for zone, target := range private {
		routes[subnetRanges[zone].private] = zone + " " + target
		routes[subnetRanges[zone].public] = zone + " internet"
	}
	return routes
}

func TestAddingAndRemovingAZone(t *testing.T) {
	t.Parallel()
	n := deployNetwork(t, "azCount: 2, enableNat: true, interfaceEndpoints: [ssm]")
	n.change("azCount: 2", "azCount: 3", routed(map[string]string{"a": "nat-in-a", "b": "nat-in-a", "c": "nat-in-a"}))
	assert.Len(t, n.endpoints()["ssm"].SubnetIds, 3)
	n.change("azCount: 3", "azCount: 2", routed(map[string]string{"a": "nat-in-a", "b": "nat-in-a"}),
		"--allow-destroy", "net-private-c", "--allow-destroy", "net-public-c")
	assert.Len(t, n.endpoints()["ssm"].SubnetIds, 2)
	assertDestroyLeavesNothing(t, n.account, n.project)
}

func TestDroppingAMiddleZoneAndThenTheNatsZone(t *testing.T) {
	t.Parallel()
	n := deployNetwork(t, "availabilityZones: [us-east-1a, us-east-1b, us-east-1c], enableNat: true")
	n.change("us-east-1b, ", "", routed(map[string]string{"a": "nat-in-a", "c": "nat-in-a"}), "--allow-destroy", "net")
	n.change("us-east-1a, ", "", routed(map[string]string{"c": "nat-in-c"}), "--allow-destroy", "net")
	assertDestroyLeavesNothing(t, n.account, n.project)
}

func TestChangingTheNatMode(t *testing.T) {
	t.Parallel()
	const none, shared, perZone, eipType = "enableNat: false", "enableNat: true", "enableNat: true, haNat: true", "aws:ec2/eip:Eip"
	n := deployNetwork(t, none)
	n.change(none, shared, routed(map[string]string{"a": "nat-in-a", "b": "nat-in-a"}))
	address := idsOf(n.project.State(), eipType)
	n.change(shared, perZone, routed(map[string]string{"a": "nat-in-a", "b": "nat-in-b"}))
	n.change(perZone, shared, routed(map[string]string{"a": "nat-in-a", "b": "nat-in-a"}), "--allow-destroy", "net-nat-b-ip")
	assert.Equal(t, address, idsOf(n.project.State(), eipType), "the first gateway keeps its address")
	n.change(shared, none, routed(map[string]string{"a": "nowhere", "b": "nowhere"}), "--allow-destroy", "net-nat-a-ip")
	assertDestroyLeavesNothing(t, n.account, n.project)
}

func TestAddingAndRemovingIPv6AndATier(t *testing.T) {
	t.Parallel()
	const without, with = "ipv6: false", "ipv6: true, isolatedSubnets: true"
	n := deployNetwork(t, "azCount: 1, "+without)
	n.change(without, with, map[string]string{
		"10.0.0.0/19": "a nowhere, IPv6 egress-only", "10.0.192.0/22": "a internet, IPv6 internet", "10.0.224.0/22": "a nowhere",
	})
	n.change(with, without, routed(map[string]string{"a": "nowhere"}), "--allow-destroy", "net")
	for id, subnet := range n.subnets() {
		for _, block := range subnet.Ipv6CidrBlockAssociationSet {
			assert.EqualValues(t, "disassociated", block.Ipv6CidrBlockState.State, id)
		}
	}
	assertDestroyLeavesNothing(t, n.account, n.project)
}

func TestChangingRulesAndTags(t *testing.T) {
	t.Parallel()
	account, project := deploy(t, `name: rules
runtime: yaml
resources:
  net:
    type: secopslog:index:Vpc
    properties: {cidrBlock: 10.0.0.0/16, azCount: 1, tags: {team: old}}
  desk:
    type: secopslog:index:SecurityGroup
    properties:
      vpcId: ${net.vpcId}
      egress: {}
      ingress: {ssh: {port: 22, cidr: 203.0.113.7/32}}
`)
	group := idsOf(project.State(), "aws:ec2/securityGroup:SecurityGroup")["desk-group"]
	rules := slices.Collect(maps.Keys(groupRules(t, account.Clients, group)))
	require.Len(t, rules, 1)

	changeInPlace(t, project, "port: 22, cidr: 203.0.113.7/32", "port: 2222, cidr: 203.0.113.8/32")
	assert.Equal(t, map[string]string{rules[0]: "in tcp 2222-2222 203.0.113.8/32 (ssh)"}, groupRules(t, account.Clients, group))

	changeInPlace(t, project, "{team: old}", "{owner: new}")
	vpc := liveVpc{t, account.Clients, idsOf(project.State(), vpcType)["net-vpc"]}
	assert.Equal(t, map[string]string{"Name": "net-vpc", "owner": "new"}, rig.Tags(vpc.describe().Tags))
}
