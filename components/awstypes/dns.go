package awstypes

import (
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
)

const hostedZoneMonthly = 0.5

// Public and private names, and their certificates.
var (
	Certificate = kit.ResourceType{
		Token:        "aws:acm/certificate:Certificate",
		ReplacedBy:   []string{"certificateAuthorityArn", "domainName", "keyAlgorithm", "validationMethod", "validationOptions"},
		ReplacedWhen: onceKnown("subjectAlternativeNames"),
		Taggable:     true, Shown: []string{"domainName"},
		Simulate: simulateARN("acm", func(s kit.Simulation) string { return "certificate/" + s.Hex(32) }),
		Outputs: func(s kit.Simulation) property.Map {
			domain := kit.Text(s.Inputs, "domainName")
			token := kit.Simulation{Seed: domain}.Hex(32)
			return property.NewMap(map[string]property.Value{
				"domainValidationOptions": property.New([]property.Value{property.New(map[string]property.Value{
					"resourceRecordName":  property.New("_" + token + "." + domain + "."),
					"resourceRecordValue": property.New("_" + token + ".acm-validations.aws."),
				})}),
			})
		},
	}
	CertificateValidation = kit.ResourceType{
		Token: "aws:acm/certificateValidation:CertificateValidation", ReplacedBy: []string{"certificateArn", "validationRecordFqdns"},
		Simulate: simulateID("validation"),
	}
	DNSRecord = kit.ResourceType{
		Token: "aws:route53/record:Record", ImportID: recordID, ReplacedBy: []string{"name", "zoneId"},
		Holds: "the domain name that clients use",
		// A record that only proves a domain to ACM may be overwritten, and nobody else looks it up.
		HoldsWhen: func(inputs property.Map) bool { return !kit.True(inputs, "allowOverwrite") },
		Shown:     []string{"type"},
		Simulate: func(s kit.Simulation) (string, map[string]string) {
			return recordID(s.Inputs), map[string]string{"fqdn": kit.Text(s.Inputs, "name")}
		},
	}
	PrivateNamespace = kit.ResourceType{
		Token: "aws:servicediscovery/privateDnsNamespace:PrivateDnsNamespace", ReplacedBy: []string{"name", "vpc"}, Taggable: true,
		AutoName: &kit.AutoName{Property: "name", MaxLength: 253},
		Holds:    "the private DNS name that other services call", MonthlyUSD: kit.Monthly(hostedZoneMonthly),
		Simulate: simulateID("ns"),
	}
	DiscoveryService = kit.ResourceType{
		Token: "aws:servicediscovery/service:Service", ReplacedBy: []string{"healthCheckCustomConfig", "name", "namespaceId", "type"}, Taggable: true,
		ReplacedWhen: func(old, next property.Map) []string {
			for _, part := range [][]any{{"namespaceId"}, {"routingPolicy"}, {"dnsRecords", 0, "type"}} {
				if part = append([]any{"dnsConfig"}, part...); !kit.Equal(kit.At(old, part...), kit.At(next, part...)) {
					return onceKnown("dnsConfig")(old, next)
				}
			}
			return nil
		},
		AutoName: &kit.AutoName{Property: "name", MaxLength: 127},
		Simulate: func(s kit.Simulation) (string, map[string]string) {
			id := "srv-" + s.Hex(16)
			return id, map[string]string{"arn": s.ARN("servicediscovery", "service/"+id)}
		},
	}
)

func recordID(inputs property.Map) string { return idFrom("_", "zoneId", "name", "type")(inputs) }
