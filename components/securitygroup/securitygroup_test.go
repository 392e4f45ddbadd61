package securitygroup_test

import (
	"fmt"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components/kit/kittest"
	"github.com/secopslog/blueprint/components/securitygroup"
)

func TestChecks(t *testing.T) {
	ingress := func(rules string) string { return `{vpcId: vpc-0a1b, ingress: {` + rules + `}}` }
	kittest.CheckCases(t, securitygroup.Entry, []kittest.Case{
		{Inputs: ingress(`a: {port: 443, cidr: 0.0.0.0/0}, b: {port: 80, cidr: "::/0"}, c: {port: 443, protocol: udp, cidr: 0.0.0.0/0}`)},
		{Inputs: ingress(`a: {protocol: all, cidr: 10.0.0.0/8}, b: {port: 22, cidr: <unknown>}, c: {port: 5432, securityGroupId: sg-0a}`)},
		{Inputs: `{vpcId: <unknown>, egress: {all: {protocol: all, cidr: 0.0.0.0/0}}}`},
		{Inputs: `{vpcId: my-vpc}`, Want: "is not the id of a VPC"},
		{Inputs: ingress(`a: {port: 22, cidr: 0.0.0.0/0}`), Want: `open-ingress: ingress.a.cidr "0.0.0.0/0" opens ports other than 80 and 443`},
		{Inputs: ingress(`a: {port: 22, cidr: "0:0::0/0"}`), Want: "open-ingress"},
		{Inputs: ingress(`a: {port: 22, cidr: "2000::/3"}`), Want: "open-ingress"},
		{Inputs: ingress(`a: {fromPort: 80, toPort: 443, cidr: 0.0.0.0/0}`), Want: "open-ingress"},
		{Inputs: ingress(`a: {protocol: all, cidr: 0.0.0.0/0}`), Want: "open-ingress"},
		{Inputs: ingress(`a: {protocol: icmp, cidr: 0.0.0.0/0}`), Want: "open-ingress"},
		{Inputs: ingress(`a: {port: 22, cidr: 1.2.3.4/0}`), Want: "host bits"},
		{Inputs: ingress(`a: {port: 22, cidr: "::ffff:0.0.0.0/96"}`), Want: "not a CIDR range"},
		{Inputs: ingress(`a: {port: 22, cidr: 203.0.113.9}`), Want: "203.0.113.9/32"},
		{Inputs: ingress(`a: {port: 22}`), Want: "add cidr, cidrs, securityGroupId"},
		{Inputs: ingress(`a: {port: 22, cidr: 10.0.0.0/8, securityGroupId: sg-0a}`), Want: "conflicting-inputs"},
		{Inputs: ingress(`a: {fromPort: 22, cidr: 10.0.0.0/8}`), Want: "has no ports"},
		{Inputs: ingress(`a: {port: 22, toPort: 23, cidr: 10.0.0.0/8}`), Want: "use either port, or fromPort"},
		{Inputs: ingress(`a: {fromPort: 23, toPort: 22, cidr: 10.0.0.0/8}`), Want: "is less than"},
		{Inputs: ingress(`a: {protocol: all, port: 22, cidr: 10.0.0.0/8}`), Want: "does not support ports"},
		{Inputs: ingress(`a: {port: 22, cidr: "fd00::/8"}, b: {fromPort: 22, toPort: 22, cidr: "FD00:0::/8"}`), Want: `same traffic as the rule "a"`},
		{Inputs: ingress(`a: {port: 22, cidr: 10.0.0.0/8, description: "Bob's"}`), Want: `contains '\''`},
		{Inputs: ingress(`a: {port: 22, cidrs: [10.0.0.0/8, <unknown>, <unknown>]}, b: {port: 22, self: true}, c: {port: 22, prefixListId: pl-0a}`)},
		{Inputs: ingress(`a: {port: 22, cidrs: []}, b: {port: 22, self: false, securityGroupId: sg-0a, bothSides: true}`)},
		{Inputs: ingress(`a: {port: 22, self: false}`), Want: "has no source"},
		{Inputs: ingress(`a: {port: 22, self: true, prefixListId: pl-0a}`), Want: "self true cannot be combined with prefixListId"},
		{Inputs: ingress(`a: {port: 22, cidr: 10.0.0.0/8, cidrs: [10.1.0.0/16]}`), Want: "cannot be combined with cidr"},
		{Inputs: ingress(`a: {port: 22, cidrs: <unknown>}`), Want: "known-input"},
		{Inputs: ingress(`a: {port: 22, prefixListId: sg-0a}`), Want: "is not the id of a prefix list"},
		{Inputs: ingress(`a: {port: 22, cidrs: [10.0.0.0/8, 0.0.0.0/0]}`), Want: `open-ingress: ingress.a.cidrs[1] "0.0.0.0/0" opens`},
		{Inputs: ingress(`a: {port: 22, cidrs: [10.0.0.0/8, 10.0.0.0/8]}`), Want: "cidrs[1] \"10.0.0.0/8\" is in the list twice"},
		{Inputs: ingress(`a: {port: 22, cidr: 10.0.0.0/8}, b: {port: 22, cidrs: [10.0.0.0/8]}`), Want: `same traffic as the rule "a"`},
		{Inputs: ingress(`a: {port: 22, self: true}, b: {port: 22, protocol: tcp, self: true}`), Want: "same traffic"},
		{Inputs: ingress(`a: {port: 22, prefixListId: <ref>x}, b: {port: 22, prefixListId: <ref>x}`), Want: "same traffic"},
		{Inputs: ingress(`a: {port: <ref>p, cidr: <ref>x}, b: {fromPort: <ref>p, toPort: <ref>p, cidrs: [<ref>x]}`), Want: "same traffic"},
		{Inputs: ingress(`a: {port: 22, cidr: <ref>x}, b: {port: 22, cidr: <ref>y}, c: {port: <unknown>, cidr: <ref>x}, d: {port: <unknown>, cidr: <ref>x}`)},
		{Inputs: ingress(`a: {port: 22, self: true, bothSides: true}`), Want: "requires securityGroupId"},
		{Inputs: ingress(`a: {port: 22, securityGroupId: sg-0a, description: <secret>x, bothSides: true}`), Want: "would add a secret value to the other group"},
		{Inputs: ingress(`a: {port: 22, cidrs: [` + ranges("10.0.%d.0/24", 60) + ranges(`"fd00:%x::/32"`, 60) + `]}`)},
		{Inputs: ingress(`a: {port: 22, cidrs: [` + ranges("10.0.%d.0/24", 61) + `]}`), Want: "warning quota: ingress results in 61 rules"},
		{Inputs: ingress(`a: {port: 22, cidrs: [` + ranges(`"fd00:%x::/32"`, 60) + `]}, b: {port: 22, self: true}`), Want: "results in 61 rules"},
		{Inputs: ingress(`"a::b": {port: 22, cidr: 10.0.0.0/8}`), Want: "not a valid rule name"},
	})
}

func ranges(format string, count int) (list string) {
	for i := range count {
		list += fmt.Sprintf(format+", ", i)
	}
	return list
}

func TestTheIDWaitsForTheRules(t *testing.T) {
	engine := kittest.Start(t, securitygroup.Entry)
	require.NoError(t, engine.Run(func(ctx *pulumi.Context) error {
		web, err := securitygroup.New(ctx, "web", securitygroup.Args{VpcID: pulumi.String("vpc-0a")})
		if err != nil {
			return err
		}
		return ctx.RegisterResource("test:index:User", "user", pulumi.Map{"group": web.SecurityGroupID}, &pulumi.CustomResourceState{})
	}))
	assert.Contains(t, engine.Named("user").Dependencies, string(engine.Named("web-egress-https").URN))
}

func TestASecretRangeStaysOutOfNames(t *testing.T) {
	engine := kittest.Start(t, securitygroup.Entry)
	require.NoError(t, engine.Run(func(ctx *pulumi.Context) error {
		secret := pulumi.ToSecret(pulumi.String("203.0.113.0/24")).(pulumi.StringOutput)
		_, err := securitygroup.New(ctx, "web", securitygroup.Args{
			VpcID:   pulumi.String("vpc-0a"),
			Ingress: map[string]securitygroup.Rule{"ssh": {Port: pulumi.Int(22), Cidrs: []pulumi.StringInput{pulumi.String("10.0.0.0/8"), secret}}},
		})
		return err
	}))
	assert.NotNil(t, engine.Named("web-ingress-ssh+10.0.0.0-8"))
	assert.True(t, engine.Named("web-ingress-ssh+1").Inputs.Get("cidrIpv4").Secret())
}

func TestAnAddressKnownOnlyAtDeploymentIsStillChecked(t *testing.T) {
	engine := kittest.Start(t, securitygroup.Entry)
	err := engine.Run(func(ctx *pulumi.Context) error {
		_, err := securitygroup.New(ctx, "web", securitygroup.Args{
			VpcID:   pulumi.String("vpc-0a"),
			Ingress: map[string]securitygroup.Rule{"ssh": {Port: pulumi.Int(22), Cidr: pulumi.Sprintf("%s/0", pulumi.String("0.0.0.0"))}},
		})
		return err
	})
	require.ErrorContains(t, err, "opens ports other than 80 and 443")
	assert.Nil(t, engine.Named("web-ingress-ssh"))
}
