package policy_test

import (
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/policy"
)

const (
	secureBucket = "secopslog:index:SecureBucket"
	bucketType   = "aws:s3/bucketV2:BucketV2"
	policyType   = "aws:s3/bucketPolicy:BucketPolicy"
	groupType    = "aws:ec2/securityGroup:SecurityGroup"
	ingressType  = "aws:vpc/securityGroupIngressRule:SecurityGroupIngressRule"
	roleType     = "aws:iam/role:Role"

	tlsOnly = `{"Effect": "Deny", "Principal": "*", "Action": "s3:*", "Resource": ["arn:aws:s3:::b", "arn:aws:s3:::b/*"],
		"Condition": {"Bool": {"aws:SecureTransport": "false"}}}`
)

// entry is a resource whose values are YAML, in which UNKNOWN is unknown and {secret: x} a secret.
type entry struct{ name, typ, parent, id, values string }

type stack []entry

func policyOf(statements string) string {
	return `{bucket: b, policy: '{"Statement": ` + statements + `}'}`
}

// paved is the part of three components that the rules look at.
func paved() stack {
	return stack{
		{"root", "pulumi:pulumi:Stack", "", "", ""},
		{"aws", "pulumi:providers:aws", "", "", "{region: eu-west-1}"},
		{"shared", "pulumi:pulumi:StackReference", "root", "", "{name: x}"},
		{"data", secureBucket, "root", "", ""},
		{"bucket", bucketType, "data", "b", "{bucket: b, tags: {team: a}}"},
		{"versioning", "aws:s3/bucketVersioningV2:BucketVersioningV2", "data", "b", "{bucket: b, versioningConfiguration: {status: Enabled}}"},
		{
			"sse", "aws:s3/bucketServerSideEncryptionConfigurationV2:BucketServerSideEncryptionConfigurationV2", "data", "b",
			"{bucket: b, rules: [{applyServerSideEncryptionByDefault: {sseAlgorithm: AES256}}]}",
		},
		{
			"block", "aws:s3/bucketPublicAccessBlock:BucketPublicAccessBlock", "data", "b",
			"{bucket: b, blockPublicAcls: true, blockPublicPolicy: true, ignorePublicAcls: true, restrictPublicBuckets: true}",
		},
		{"ownership", "aws:s3/bucketOwnershipControls:BucketOwnershipControls", "data", "b", "{bucket: b, rule: {objectOwnership: BucketOwnerEnforced}}"},
		{"policy", policyType, "data", "b", policyOf("[" + tlsOnly + "]")},
		{"lifecycle", "aws:s3/bucketLifecycleConfigurationV2:BucketLifecycleConfigurationV2", "data", "b", "{bucket: b}"},
		{"net", "secopslog:index:Vpc", "root", "", "{flowLogs: reject}"},
		{"vpc", "aws:ec2/vpc:Vpc", "net", "vpc-1", "{cidrBlock: 10.0.0.0/16, tags: {team: a}}"},
		{"default", "aws:ec2/defaultSecurityGroup:DefaultSecurityGroup", "net", "sg-0", "{vpcId: vpc-1, ingress: [], egress: [], tags: {team: a}}"},
		{"log", "aws:ec2/flowLog:FlowLog", "net", "fl-1", "{vpcId: vpc-1, tags: {team: a}}"},
		{"endpoints", groupType, "net", "sg-1", "{vpcId: vpc-1, tags: {team: a}}"},
		{"web", "secopslog:index:SecurityGroup", "root", "", ""},
		{"group", groupType, "web", "sg-2", "{vpcId: vpc-1, tags: {team: a}}"},
		{"https", ingressType, "web", "sgr-1", "{securityGroupId: sg-2, ipProtocol: tcp, fromPort: 443, toPort: 443, cidrIpv4: 0.0.0.0/0, tags: {team: a}}"},
	}
}

func (s stack) add(name, typ, parent, values string) stack {
	return append(s, entry{name, typ, parent, "", values})
}

func (s stack) without(names ...string) stack {
	return slices.DeleteFunc(s, func(e entry) bool { return slices.Contains(names, e.name) })
}

func (s stack) find(name string) *entry {
	return &s[slices.IndexFunc(s, func(e entry) bool { return e.name == name })]
}

func (s stack) edit(name, from, to string) stack {
	e := s.find(name)
	if !strings.Contains(e.values, from) {
		panic(name + " has no " + from)
	}
	e.values = strings.Replace(e.values, from, to, 1)
	return s
}

func (s stack) set(name, values string) stack {
	s.find(name).values = values
	return s
}

func (s stack) move(name, parent string) stack {
	s.find(name).parent = parent
	return s
}

func (s stack) retype(name, typ string) stack {
	s.find(name).typ = typ
	return s
}

func (s stack) resources() []policy.Resource {
	urn := func(name string) string {
		switch i := slices.IndexFunc(s, func(e entry) bool { return e.name == name }); {
		case name == "":
			return ""
		case i < 0:
			return "urn:pulumi:dev::shop::gone:index:Gone::" + name
		default:
			return "urn:pulumi:dev::shop::" + s[i].typ + "::" + name
		}
	}
	resources := make([]policy.Resource, len(s))
	for i, e := range s {
		resources[i] = policy.Resource{
			URN: urn(e.name), Type: e.typ, Parent: urn(e.parent), ID: e.id,
			Outputs: policy.Known(parse(e.values)), Provider: policy.Known(parse(s.find("aws").values)),
		}
	}
	return resources
}

func parse(values string) property.Map {
	var plain map[string]any
	if err := yaml.Unmarshal([]byte(values), &plain); err != nil {
		panic(err)
	}
	var mark func(any) (resource.PropertyValue, bool)
	mark = func(v any) (resource.PropertyValue, bool) {
		if fields, isMap := v.(map[string]any); isMap && fields["secret"] != nil {
			return resource.MakeSecret(resource.NewPropertyValueRepl(fields["secret"], nil, mark)), true
		}
		return resource.MakeComputed(resource.NewProperty("")), v == "UNKNOWN"
	}
	return resource.FromResourcePropertyMap(resource.NewPropertyMapFromMapRepl(plain, nil, mark))
}

// brief gives "rule resource" for each finding.
func brief(findings []finding.Finding) []string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, f.Rule+" "+f.Resource)
	}
	return lines
}
