package summary

import (
	"fmt"
	"strings"

	"github.com/secopslog/blueprint/components/kit"
)

// nouns are for the types whose names say too little without their service's.
var nouns = map[string]string{
	"aws:kms/grant:Grant": "KMS grant", "aws:route53/record:Record": "DNS record", "aws:servicediscovery/service:Service": "Cloud Map service",
}

var spellings = map[string]string{
	"acl": "ACL", "cidr": "CIDR", "cors": "CORS", "dns": "DNS", "eip": "Elastic IP address", "id": "ID", "ipv6": "IPv6", "nat": "NAT", "vpc": "VPC", "v2": "",
}

// qualifiers go before the names that several AWS services use.
var qualifiers = map[string]string{
	"aws:appautoscaling/policy:Policy": "scaling ", "aws:appautoscaling/target:Target": "scaling ", "aws:ec2/instance:Instance": "EC2 ",
	"aws:ecs/cluster:Cluster": "ECS ", "aws:ecs/service:Service": "ECS ", "aws:iam/role:Role": "IAM ", "aws:kms/key:Key": "KMS ",
	"aws:rds/instance:Instance": "database ",
}

// Count gives "2 NAT gateways" for aws:ec2/natGateway:NatGateway.
func Count(count int, token string) string {
	if count == 1 {
		return "1 " + noun(token)
	}
	return fmt.Sprint(count, " ", plural(noun(token)))
}

// noun has only letters, digits and spaces.
func noun(token string) string { return qualifiers[token] + plainNoun(token) }

func plainNoun(token string) string {
	if name, special := nouns[token]; special {
		return name
	}
	words := kit.Words(kit.LastPart(token))
	for i, word := range words {
		if spelling, special := spellings[word]; special {
			words[i] = spelling
		}
	}
	return strings.TrimSpace(strings.Join(words, " "))
}

func plural(noun string) string {
	switch {
	case strings.HasSuffix(noun, "ss"), strings.HasSuffix(noun, "as"):
		return noun + "es"
	case strings.HasSuffix(noun, "s"):
		return noun
	case strings.HasSuffix(noun, "cy"), strings.HasSuffix(noun, "ry"):
		return strings.TrimSuffix(noun, "y") + "ies"
	}
	return noun + "s"
}
