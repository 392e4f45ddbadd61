package awstypes

import (
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
)

// GroupPunctuation is what AWS allows in a security group's name and in descriptions, beside letters and digits.
const GroupPunctuation = " ._-:/()#,@[]+=&;{}!$*"

// Security groups and their rules.
var (
	SecurityGroup = kit.ResourceType{
		Token:       "aws:ec2/securityGroup:SecurityGroup",
		Equivalents: []string{"aws-native:ec2:SecurityGroup"},
		ReplacedBy:  []string{"description", "name", "namePrefix", "vpcId"},
		AutoName:    &kit.AutoName{Property: "name", MaxLength: 255, Fault: groupNameFault},
		Taggable:    true,
		Firewall:    &kit.Firewall{Allows: groupTraffic},
		Simulate:    kit.SimulateEC2("sg", "security-group"),
	}
	DefaultSecurityGroup = kit.ResourceType{
		Token: "aws:ec2/defaultSecurityGroup:DefaultSecurityGroup", ReplacedBy: []string{"vpcId"}, Taggable: true,
		Simulate: SecurityGroup.Simulate,
	}
	// The older SecurityGroupRule is for ingress unless its input "type" says otherwise.
	IngressRule = groupRule(false, "aws:vpc/securityGroupIngressRule:SecurityGroupIngressRule",
		"aws-native:ec2:SecurityGroupIngress", "aws:ec2/securityGroupRule:SecurityGroupRule")
	EgressRule = groupRule(true, "aws:vpc/securityGroupEgressRule:SecurityGroupEgressRule", "aws-native:ec2:SecurityGroupEgress")
)

func groupNameFault(name string) string {
	if strings.HasPrefix(name, "sg-") {
		return "starts with sg-, which AWS reserves for security group ids"
	}
	return kit.Allowing(GroupPunctuation)(name)
}

func groupRule(egress bool, token string, equivalents ...string) kit.ResourceType {
	return kit.ResourceType{
		Token:       token,
		Equivalents: equivalents,
		ReplacedBy:  []string{"securityGroupId"},
		UniqueBy: []string{
			"securityGroupId", "ipProtocol", "fromPort", "toPort", "cidrIpv4", "cidrIpv6", "prefixListId", "referencedSecurityGroupId",
		},
		ReplacedWhen: func(old, next property.Map) []string {
			if was, now := sourceKind(old), sourceKind(next); was != now {
				return []string{was, now}
			}
			return nil
		},
		Taggable: true,
		Firewall: &kit.Firewall{
			Group:  []string{"securityGroupId", "groupId"},
			Allows: func(values property.Map) ([]kit.Traffic, bool) { return ruleTraffic(values, egress) },
		},
		Shown:    []string{"ipProtocol", "fromPort", "toPort", "cidrIpv4", "cidrIpv6", "prefixListId", "referencedSecurityGroupId"},
		Simulate: kit.SimulateEC2("sgr", "security-group-rule"),
	}
}

func sourceKind(inputs property.Map) string {
	for _, kind := range []string{"cidrIpv4", "cidrIpv6", "prefixListId"} {
		if !inputs.Get(kind).IsNull() {
			return kind
		}
	}
	return "referencedSecurityGroupId"
}
