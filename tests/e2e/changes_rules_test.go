package e2e

import (
	"maps"
	"slices"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/stretchr/testify/assert"

	"github.com/secopslog/blueprint/tests/e2e/rig"
)

func TestRenamingRulesAndEditingTheirRanges(t *testing.T) {
	t.Parallel()
	account := rig.NewAccount(t)
	vpc := rig.Must(account.EC2.CreateVpc(t.Context(), &ec2.CreateVpcInput{CidrBlock: new("10.0.0.0/16")}))(t).Vpc.VpcId
	project := rig.NewStack(t, account, `name: rules
runtime: yaml
resources:
  web:
    type: secopslog:index:SecurityGroup
    properties: {vpcId: `+*vpc+`}
  db:
    type: secopslog:index:SecurityGroup
    properties:
      vpcId: `+*vpc+`
      egress: {}
      ingress:
        ssh: {port: 22, cidrs: [203.0.113.0/24, 198.51.100.0/24]}
        web: {port: 5432, securityGroupId: "${web.securityGroupId}", bothSides: true}
`)
	project.Blueprint("up", "--yes").OK()
	groups := idsOf(project.State(), "aws:ec2/securityGroup:SecurityGroup")
	rules := func() map[string]string {
		all := groupRules(t, account.Clients, groups["web-group"])
		maps.Copy(all, groupRules(t, account.Clients, groups["db-group"]))
		return all
	}

	// Stock Pulumi names the ranges alike, and leaves the second alone when the first goes.
	project.Edit("203.0.113.0/24, ", "")
	assert.Equal(t, []string{"RevokeSecurityGroupIngress"}, writesDuring(account, func() { project.Pulumi("up", "--stack", "dev", "--yes", "--skip-preview").OK() }))

	before := rules()
	project.Edit("ssh:", "office:")
	project.Edit("web: {port", "from-web: {port")
	project.Edit("properties: {vpcId: "+*vpc, `properties: {egress: {out: {port: 443, cidrs: [0.0.0.0/0, "::/0"]}}, vpcId: `+*vpc)
	project.Pulumi("up", "--stack", "dev", "--yes", "--skip-preview").Fails().Says("InvalidPermission.Duplicate")
	project.Blueprint("up", "--yes").OK()
	after := rules()
	assert.ElementsMatch(t, slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after)), "no rule was revoked, even for a moment")
	assert.ElementsMatch(t, []string{
		"in tcp 22-22 198.51.100.0/24 (office)",
		"in tcp 5432-5432 " + groups["web-group"] + " (from-web)", "out tcp 5432-5432 " + groups["db-group"] + " (from-web)",
		"out tcp 443-443 0.0.0.0/0 (out)", "out tcp 443-443 ::/0 (out)",
	}, slices.Collect(maps.Values(after)))
	project.Pulumi("preview", "--stack", "dev", "--expect-no-changes").OK()

	// The other group's list of rules has the matching one too, which must not look like one added by hand.
	project.Blueprint("refresh", "--yes").OK()
	project.Edit(", bothSides: true", "")
	project.Blueprint("up", "--yes").OK()
	assert.Len(t, rules(), 4)
	project.Blueprint("audit").OK()

	project.Edit("cidrs: [198.51.100.0/24]", "prefixListId: "+createPrefixList(t, account, "0.0.0.0/0"))
	project.Blueprint("preview").Fails().Says(`the prefix list of the rule "office" opens ports other than 80 and 443`)
}

func createPrefixList(t *testing.T, account *rig.Account, cidr string) (id string) {
	return *rig.Must(account.EC2.CreateManagedPrefixList(t.Context(), &ec2.CreateManagedPrefixListInput{
		PrefixListName: new("partners"), AddressFamily: new("IPv4"), MaxEntries: new(int32(1)), Entries: []ec2types.AddPrefixListEntry{{Cidr: &cidr}},
	}))(t).PrefixList.PrefixListId
}

// The provider's table of regions ends before this one.
func TestEndpointsInARegionNewerThanTheProvider(t *testing.T) {
	t.Parallel()
	const region = "ap-southeast-6"
	account := rig.NewAccount(t)
	project := rig.NewStack(t, account, `name: endpoints
runtime: yaml
resources:
  net:
    type: secopslog:index:Vpc
    properties:
      cidrBlock: 10.0.0.0/16
      azCount: 1
      flowLogs: "off"
      gatewayEndpoints: [s3]
      interfaceEndpoints: [com.amazonaws.`+region+`.s3, email-smtp, teleport]
`)
	project.Blueprint("config", "set", "aws:region", region).OK()
	project.Blueprint("config", "set", "aws:skipRegionValidation", "true").OK() // the default of pulumi-aws
	assert.Empty(t, writesDuring(account, func() {
		project.Blueprint("up", "--yes").Fails().Says("looking up the service com.amazonaws." + region + ".teleport")
	}))

	project.Edit(", teleport", "")
	project.Blueprint("up", "--yes").OK()
	group := idsOf(project.State(), "aws:ec2/securityGroup:SecurityGroup")["net-endpoints"]
	assert.Contains(t, slices.Collect(maps.Values(groupRules(t, account.In(region), group))), "in tcp 587-587 10.0.0.0/16 (SMTP from the VPC)")

	project.Edit("com.amazonaws."+region+".s3", "s3")
	assert.Equal(t, []string{"CreateTags"}, writesDuring(account, func() { project.Blueprint("up", "--yes").OK() }))
	requireSettled(t, project)
}
