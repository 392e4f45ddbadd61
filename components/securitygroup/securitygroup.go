// Package securitygroup is a security group that cannot be opened to the internet beyond the web ports.
package securitygroup

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/kit"
)

// Args are a SecurityGroup's inputs.
type Args struct {
	VpcID   pulumi.StringInput    `pulumi:"vpcId" kind:"VPC id" doc:"The id of the VPC that the group belongs to."`
	Ingress map[string]Rule       `pulumi:"ingress,optional" input:"plain,max=1000" doc:"Inbound rules, as a map from a rule name of your choice to a rule. By default, no inbound traffic is allowed."`
	Egress  map[string]Rule       `pulumi:"egress,optional" input:"plain,max=1000" doc:"Outbound rules, as a map from a rule name of your choice to a rule. The default allows HTTPS to anywhere. Use {} to allow nothing."`
	Tags    pulumi.StringMapInput `pulumi:"tags,optional" doc:"Tags for the group and its rules. A Name tag is used for the group, and as the prefix of each rule's Name tag."`
}

// Rule allows traffic from or to a range, a list of ranges, a group or a prefix list.
type Rule struct {
	Port            pulumi.IntInput      `pulumi:"port,optional" input:"min=0,max=65535" doc:"A single port. A tcp or udp rule needs either this, or fromPort and toPort."`
	FromPort        pulumi.IntInput      `pulumi:"fromPort,optional" input:"min=0,max=65535" doc:"The first port of a range."`
	ToPort          pulumi.IntInput      `pulumi:"toPort,optional" input:"min=0,max=65535" doc:"The last port of a range."`
	Protocol        pulumi.StringInput   `pulumi:"protocol,optional" default:"tcp" input:"enum=tcp|udp|icmp|icmpv6|all" doc:"The protocol. Only tcp and udp take ports."`
	Cidr            pulumi.StringInput   `pulumi:"cidr,optional" kind:"CIDR range" input:"excludes=securityGroupId" doc:"An IPv4 or IPv6 CIDR range. For a single address, use /32 or /128."`
	Cidrs           []pulumi.StringInput `pulumi:"cidrs,optional" kind:"CIDR range" input:"plain,max=1000" doc:"Several CIDR ranges, instead of cidr. Each becomes a separate rule in AWS."`
	SecurityGroupID pulumi.StringInput   `pulumi:"securityGroupId,optional" kind:"security group id" doc:"The id of another security group, instead of cidr."`
	BothSides       bool                 `pulumi:"bothSides,optional" doc:"Also adds the matching rule to the group in securityGroupId: egress for an ingress rule, and ingress for an egress rule. Use it when two groups need to refer to each other."`
	Self            bool                 `pulumi:"self,optional" doc:"Allows traffic between the members of this group, instead of cidr."`
	PrefixListID    pulumi.StringInput   `pulumi:"prefixListId,optional" kind:"prefix list id" doc:"The id of a managed prefix list, instead of cidr. For ingress, a preview reads its entries from AWS and checks them like cidrs."`
	Description     pulumi.StringInput   `pulumi:"description,optional" input:"max=255" doc:"What the rule is for. The default is the rule's name."`
}

// SecurityGroup is a deployed group.
type SecurityGroup struct {
	pulumi.ResourceState
	kit.Stamp

	SecurityGroupID pulumi.StringOutput `pulumi:"securityGroupId" kind:"security group id" doc:"The security group's id. It resolves after the rules are created."`
}

var component = kit.NewComponent(kit.Definition{
	Token:   "secopslog:index:SecurityGroup",
	Summary: "A security group with named rules. Only ports 80 and 443 can be opened to the internet.",
	Example: `net:
  type: secopslog:index:Vpc
  properties: {cidrBlock: 10.0.0.0/16}
web:
  type: secopslog:index:SecurityGroup
  properties:
    vpcId: ${net.vpcId}
    ingress:
      https: {port: 443, cidr: 0.0.0.0/0}
      office-ssh: {port: 22, cidr: 203.0.113.0/24}
db:
  type: secopslog:index:SecurityGroup
  properties:
    vpcId: ${net.vpcId}
    ingress:
      web:
        port: 5432
        securityGroupId: ${web.securityGroupId}
        bothSides: true
      replicas: {port: 5432, self: true}
`,
	Instead:     []string{awstypes.SecurityGroup.Token, "aws-native:ec2:SecurityGroup"},
	Types:       []kit.ResourceType{awstypes.SecurityGroup, awstypes.IngressRule, awstypes.EgressRule},
	Rules:       []kit.Rule{ruleGroupRule, ruleOpenIngress, kit.RuleQuota},
	CheckInputs: check,
	CycleFix: "for a rule that refers to its own group, write self: true instead of securityGroupId; " +
		"for two groups that refer to each other, keep the rule in one of them and add bothSides: true",
}, build)

// Entry is the catalog's entry.
var Entry = component.Entry

// New creates a SecurityGroup in a Go program.
func New(ctx *pulumi.Context, name string, args Args, opts ...pulumi.ResourceOption) (*SecurityGroup, error) {
	return component.New(ctx, name, args, opts...)
}
