package securitygroup

import (
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
)

// punctuation is what AWS allows in a group's name and in descriptions, beside letters and digits.
const punctuation = " ._-:/()#,@[]+=&;{}!$*"

// The types that other components use for groups of their own.
var (
	GroupType = kit.ResourceType{
		Token:      "aws:ec2/securityGroup:SecurityGroup",
		ReplacedBy: []string{"description", "name", "namePrefix", "vpcId"},
		AutoName:   &kit.AutoName{Property: "name", MaxLength: 255, Fault: groupNameFault},
		Taggable:   true,
		Simulate:   kit.SimulateEC2("sg", "security-group"),
	}
	IngressType = ruleType("aws:vpc/securityGroupIngressRule:SecurityGroupIngressRule")
)

var egressType = ruleType("aws:vpc/securityGroupEgressRule:SecurityGroupEgressRule")

func groupNameFault(name string) string {
	if strings.HasPrefix(name, "sg-") {
		return "starts with sg-, like a group's id"
	}
	return kit.Allowing(punctuation)(name)
}

func ruleType(token string) kit.ResourceType {
	return kit.ResourceType{
		Token:      token,
		ReplacedBy: []string{"securityGroupId"},
		ReplacedWhen: func(old, next property.Map) []string {
			if was, now := sourceKind(old), sourceKind(next); was != now {
				return []string{was, now}
			}
			return nil
		},
		Taggable: true,
		Shown:    []string{"ipProtocol", "fromPort", "toPort", "cidrIpv4", "cidrIpv6", "referencedSecurityGroupId"},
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
