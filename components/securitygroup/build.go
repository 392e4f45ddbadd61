package securitygroup

import (
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/vpc"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/secopslog/blueprint/components/kit"
)

func build(b *kit.Builder, args Args, self *SecurityGroup) error {
	group := kit.Child(b, "group", ec2.NewSecurityGroup, &ec2.SecurityGroupArgs{
		VpcId:       args.VpcID,
		Description: pulumi.String("Managed by blueprint"), // A change would replace the group.
		Tags:        b.NamedTags("group", args.Tags),
	}, b.Mirrors("ingress", "egress"))
	if args.Egress == nil {
		args.Egress = map[string]Rule{"https": https("0.0.0.0/0"), "https-ipv6": https("::/0")}
	}

	for _, name := range slices.Sorted(maps.Keys(args.Ingress)) {
		rule := args.Ingress[name].awsArgs(name, group, b.NamedTags("ingress-"+name, args.Tags))
		kit.Child(b, "ingress-"+name, vpc.NewSecurityGroupIngressRule, &rule)
	}
	for _, name := range slices.Sorted(maps.Keys(args.Egress)) {
		rule := vpc.SecurityGroupEgressRuleArgs(args.Egress[name].awsArgs(name, group, b.NamedTags("egress-"+name, args.Tags)))
		kit.Child(b, "egress-"+name, vpc.NewSecurityGroupEgressRule, &rule)
	}
	self.SecurityGroupID = group.ID().ToStringOutput()
	return nil
}

func https(cidr string) Rule {
	return Rule{Port: pulumi.Int(443), Protocol: pulumi.String("tcp"), Cidr: pulumi.String(cidr)}
}

func (r Rule) awsArgs(name string, group *ec2.SecurityGroup, tags pulumi.StringMapInput) vpc.SecurityGroupIngressRuleArgs {
	if r.Port != nil {
		r.FromPort, r.ToPort = r.Port, r.Port
	}
	if r.Description == nil {
		r.Description = pulumi.String(name)
	}
	protocol := r.Protocol.ToStringOutput()
	args := vpc.SecurityGroupIngressRuleArgs{
		SecurityGroupId:           group.ID(),
		IpProtocol:                kit.Apply(protocol, awsProtocol).(pulumi.StringOutput),
		FromPort:                  r.FromPort,
		ToPort:                    r.ToPort,
		ReferencedSecurityGroupId: r.SecurityGroupID,
		Description:               r.Description,
		Tags:                      tags,
	}
	if r.FromPort == nil {
		everyType := kit.Apply(protocol, portsOfPortless).(pulumi.IntPtrOutput)
		args.FromPort, args.ToPort = everyType, everyType
	}
	if r.Cidr != nil {
		args.CidrIpv4, args.CidrIpv6 = inFamily(r.Cidr, false), inFamily(r.Cidr, true)
	}
	return args
}

func awsProtocol(protocol string) string {
	if protocol == "all" {
		return "-1"
	}
	return protocol
}

// portsOfPortless is -1, every type and code, for ICMP. A rule for all protocols must have no ports.
func portsOfPortless(protocol string) *int {
	if protocol == "all" {
		return nil
	}
	return new(-1)
}

func inFamily(cidr pulumi.StringInput, ipv6 bool) pulumi.StringPtrOutput {
	return kit.Apply(cidr.ToStringOutput(), func(text string) *string {
		if isIPv6 := strings.Contains(text, ":") && !kit.HasStandIn(text); isIPv6 != ipv6 {
			return nil
		}
		return &text
	}).(pulumi.StringPtrOutput)
}
