package vpc_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"net/netip"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/kit/kittest"
	"github.com/secopslog/blueprint/components/vpc"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func TestChecks(t *testing.T) {
	in := func(region string) *kit.Target { return &kit.Target{Name: "net", Region: region} }
	kittest.CheckCases(t, vpc.Entry, []kittest.Case{
		{Inputs: `{cidrBlock: 10.0.0.0/16, azCount: 6, enableNat: true, haNat: true}`},
		{Inputs: `{cidrBlock: <unknown>, mapPublicIpOnLaunch: <unknown>}`},
		{Inputs: `{}`, Want: "cidrBlock is required"},
		{Inputs: `{cidrBlock: 10.0.0.0/15}`, Want: "use a range like 10.0.0.0/16"},
		{Inputs: `{cidrBlock: 10.2.0.0/27}`, Want: "10.2.0.0/24"},
		{Inputs: `{cidrBlock: "fd00::/16"}`, Want: "not an IPv4 range"},
		{Inputs: `{cidrBlock: 169.254.0.0/16}`, Want: "address-range: cidrBlock \"169.254.0.0/16\" is in"},
		{Inputs: `{cidrBlock: 172.17.4.0/24}`, Want: "warning address-range"},
		{Inputs: `{cidrBlock: 8.8.0.0/16}`, Want: "is a public range"},
		{Inputs: `{cidrBlock: 10.0.0.0/16, azCount: 3}`, Target: in("us-west-1"), Want: "more than the 2 zones of us-west-1"},
		{Inputs: `{cidrBlock: 10.0.0.0/16, azCount: 6}`, Target: in("xx-new-1")},
		{Inputs: `{cidrBlock: 10.0.0.0/24, azCount: 3}`, Target: in("ap-northeast-1")},
		{Inputs: `{cidrBlock: 10.0.0.0/24, azCount: 5}`, Want: "after d"},
		{Inputs: `{cidrBlock: 10.0.0.0/24, availabilityZones: [us-east-1e]}`, Want: "has room for zones a to d"},
		{Inputs: `{cidrBlock: 10.0.0.0/16, availabilityZones: [eu-west-1a]}`, Want: "is not in us-east-1"},
		{Inputs: `{cidrBlock: 10.0.0.0/16, availabilityZones: [eu-west-1a, eu-west-2a]}`, Target: in(""), Want: "is not in eu-west-1"},
		{Inputs: `{cidrBlock: 10.0.0.0/16, availabilityZones: [eu-west-1f]}`, Target: in(""), Want: "warning zones: availabilityZones[0] \"eu-west-1f\" is not a zone that this version of blueprint knows"},
		{Inputs: `{cidrBlock: 10.0.0.0/24, availabilityZones: [eu-west-2d]}`, Target: in("eu-west-2")},
		{Inputs: `{cidrBlock: 10.0.0.0/16, availabilityZones: [eu-west-1g]}`, Target: in(""), Want: "has room for zones a to f"},
		{Inputs: `{cidrBlock: 10.0.0.0/16, availabilityZones: [eusc-de-east-1a]}`, Target: in("eusc-de-east-1")},
		{Inputs: `{cidrBlock: 10.0.0.0/16, availabilityZones: [us-east-1-bos-1a]}`, Want: "not the name of an availability zone"},
		{Inputs: `{cidrBlock: 10.0.0.0/16, availabilityZones: [use1-az1]}`, Want: "not the name of an availability zone"},
		{Inputs: `{cidrBlock: 10.0.0.0/16, availabilityZones: [us-east-1a, us-east-1a]}`, Want: "repeats availabilityZones[0]"},
		{Inputs: `{cidrBlock: 10.0.0.0/16, haNat: true}`, Want: "add enableNat: true"},
		{Inputs: `{cidrBlock: 10.0.0.0/16, interfaceEndpoints: [ECR API]}`, Want: "not a valid service name"},
		{Inputs: `{cidrBlock: 10.0.0.0/16, tags: {Tier: a}, publicSubnetTags: {tier: b}}`, Want: "differs only in case"},
		{Inputs: `{cidrBlock: 10.0.0.0/16}`, Target: &kit.Target{Name: strings.Repeat("n", 42)}, Want: "shorten the resource's name to 41"},
		{Inputs: `{cidrBlock: 10.0.0.0/16}`, Target: &kit.Target{Name: "my net"}, Want: "contains ' '"},
		{Inputs: `{cidrBlock: 10.0.0.0/16, flowLogs: "off"}`, Target: &kit.Target{Name: "my net"}},
		{Inputs: `{cidrBlock: 10.0.0.0/16, interfaceEndpoints: [ssm]}`, Target: &kit.Target{Name: "sg"}, Want: "starts with sg-"},
	})
}

func deploy(engine *kittest.Engine, args vpc.Args) error {
	return engine.Run(func(ctx *pulumi.Context) error {
		_, err := vpc.New(ctx, "net", args)
		return err
	})
}

func subnets(engine *kittest.Engine) map[string]*kittest.Resource {
	byName := map[string]*kittest.Resource{}
	for _, r := range engine.Resources() {
		if r.Type == "aws:ec2/subnet:Subnet" {
			byName[r.Name] = r
		}
	}
	return byName
}

func TestRanges(t *testing.T) {
	engine := kittest.Start(t, vpc.Entry)
	for block, want := range map[string]string{ // private, public and isolated, for zones a and d
		"10.1.0.0/16": "0.0/19 96.0/19 192.0/22 204.0/22 224.0/22 236.0/22",
		"10.1.4.0/22": "4.0/25 5.128/25 7.0/28 7.48/28 7.128/28 7.176/28",
		"10.1.2.0/23": "2.0/27 2.96/27 2.192/28 2.240/28 3.32/28 3.80/28",
		"10.1.1.0/24": "1.0/27 1.96/27 1.128/28 1.176/28 1.192/28 1.240/28",
	} {
		require.NoError(t, deploy(engine, vpc.Args{
			CidrBlock: pulumi.String(block), AvailabilityZones: []string{"us-east-1d", "us-east-1a"}, IsolatedSubnets: true,
		}))
		var got []string
		for _, name := range []string{"private-a", "private-d", "public-a", "public-d", "isolated-a", "isolated-d"} {
			got = append(got, strings.TrimPrefix(kit.Text(engine.Named("net-"+name).Inputs, "cidrBlock"), "10.1."))
		}
		assert.Equal(t, want, strings.Join(got, " "), block)
	}
}

func drawArgs(t *rapid.T, block netip.Prefix) vpc.Args {
	letters := []rune("abcdef")
	if block.Bits() == 24 {
		letters = letters[:4]
	}
	args := vpc.Args{
		CidrBlock:       pulumi.String(block.String()),
		EnableNat:       rapid.Bool().Draw(t, "nat"),
		IsolatedSubnets: rapid.Bool().Draw(t, "isolated"),
		IPv6:            rapid.Bool().Draw(t, "ipv6"),
	}
	args.HaNat = args.EnableNat && rapid.Bool().Draw(t, "haNat")
	count := rapid.IntRange(1, len(letters)).Draw(t, "zones")
	if rapid.Bool().Draw(t, "byCount") {
		args.AzCount = &count
		return args
	}
	for _, letter := range rapid.Permutation(letters).Draw(t, "letters")[:count] {
		args.AvailabilityZones = append(args.AvailabilityZones, kittest.Region+string(letter))
	}
	return args
}

func TestNoChangeReplacesASubnetThatStays(t *testing.T) {
	engine := kittest.Start(t, vpc.Entry)
	replacedBy := vpc.Entry.Type("aws:ec2/subnet:Subnet").ReplacedBy
	rapid.Check(t, func(t *rapid.T) {
		address := netip.AddrFrom4([4]byte{10, rapid.Byte().Draw(t, "second"), rapid.Byte().Draw(t, "third"), 0})
		block := netip.PrefixFrom(address, rapid.IntRange(16, 24).Draw(t, "bits")).Masked()
		require.NoError(t, deploy(engine, drawArgs(t, block)))
		all := subnets(engine)
		require.NoError(t, deploy(engine, drawArgs(t, block)))

		for name, after := range subnets(engine) {
			if before, stays := all[name]; stays {
				for _, input := range replacedBy {
					require.Equal(t, before.Inputs.Get(input), after.Inputs.Get(input), "%s of %s", input, name)
				}
			}
			all[name] = after
		}
		// New subnets are made before old ones are deleted, so even those may not overlap.
		for name, subnet := range all {
			own := netip.MustParsePrefix(kit.Text(subnet.Inputs, "cidrBlock"))
			require.True(t, block.Contains(own.Addr()) && own == own.Masked() && own.Bits() <= 28, "%s is %s", name, own)
			for otherName, other := range all {
				if otherName != name {
					require.False(t, own.Overlaps(netip.MustParsePrefix(kit.Text(other.Inputs, "cidrBlock"))), "%s and %s", name, otherName)
					ipv6 := kit.Text(subnet.Inputs, "ipv6CidrBlock")
					require.True(t, ipv6 == "" || ipv6 != kit.Text(other.Inputs, "ipv6CidrBlock"), "%s and %s", name, otherName)
				}
			}
		}
	})
}

func TestForeseenOutputsMatchTheRealOnes(t *testing.T) {
	engine := kittest.Start(t, vpc.Entry)
	for mode := range 6 {
		args := vpc.Args{CidrBlock: pulumi.String("10.0.0.0/16"), AzCount: new(3), EnableNat: mode%3 > 0, HaNat: mode%3 > 1, IsolatedSubnets: mode > 2}
		args.InterfaceEndpoints = []string{"s3", "com.amazonaws.us-east-1.ecr.api"}
		require.NoError(t, deploy(engine, args))
		foreseen := vpc.Entry.Foresee(kit.Target{Region: kittest.Region}, kittest.YAML(fmt.Sprintf(
			"{cidrBlock: 10.0.0.0/16, azCount: 3, enableNat: %t, haNat: %t, isolatedSubnets: %t, interfaceEndpoints: [s3, ecr.api]}",
			args.EnableNat, args.HaNat, args.IsolatedSubnets)))
		require.Len(t, foreseen, 13)
		for name, want := range foreseen["network"].AsMap().Delete("vpcId", "cidrBlock").All {
			if got := kit.At(engine.Named("net").Outputs, "network", name); want.HasComputed() {
				assert.Equal(t, want.AsArray().Len(), got.AsArray().Len(), name)
			} else {
				assert.Equal(t, want, got, name)
			}
		}
		for name, want := range foreseen {
			if got := engine.Named("net").Outputs.Get(name); want.IsArray() {
				assert.Equal(t, want.AsArray().Len(), got.AsArray().Len(), name)
			} else {
				assert.ElementsMatch(t, slices.Collect(want.AsMap().Keys()), slices.Collect(got.AsMap().Keys()), name)
			}
		}
	}
}

func TestZoneLookup(t *testing.T) {
	engine := kittest.Start(t, vpc.Entry)
	engine.Zones = []string{"us-east-1e", "us-east-1c", "us-east-1a"}
	require.NoError(t, deploy(engine, vpc.Args{CidrBlock: pulumi.String("10.0.0.0/16")}))
	assert.ElementsMatch(t, []string{"net-public-a", "net-public-c", "net-private-a", "net-private-c"}, slices.Collect(maps.Keys(subnets(engine))))
	asked := engine.Invokes()[1].Args.AsMap()
	assert.Equal(t, map[string]any{"filters": []any{map[string]any{"name": "opt-in-status", "values": []any{"opt-in-not-required"}}}}, asked)

	require.ErrorContains(t, deploy(engine, vpc.Args{CidrBlock: pulumi.String("10.0.0.0/16"), AzCount: new(4)}), "more than the 3 zones")
	require.ErrorContains(t, deploy(engine, vpc.Args{CidrBlock: pulumi.String("10.0.0.0/24"), AzCount: new(3)}), "after d")
	assert.Nil(t, engine.Named("net-vpc"))
}

func TestNamedZonesAreLookedUpOnlyIfTheyAreNew(t *testing.T) {
	engine := kittest.Start(t, vpc.Entry)
	engine.Region, engine.Zones = "eu-west-1", []string{"eu-west-1a", "eu-west-1d"}
	in := func(zone string) error {
		return deploy(engine, vpc.Args{CidrBlock: pulumi.String("10.0.0.0/16"), AvailabilityZones: []string{zone}})
	}
	require.NoError(t, in("eu-west-1a"))
	assert.Len(t, engine.Invokes(), 1)
	require.NoError(t, in("eu-west-1d"))
	require.ErrorContains(t, in("eu-west-1e"), "is not a zone that AWS lists for this account; use one of eu-west-1a, eu-west-1d")
	assert.Nil(t, engine.Named("net-vpc"))
}

func TestAnOutputWaitsForWhatItsUserNeedsAndNoMore(t *testing.T) {
	engine := kittest.Start(t, vpc.Entry)
	require.NoError(t, engine.Run(func(ctx *pulumi.Context) error {
		args := vpc.Args{CidrBlock: pulumi.String("10.0.0.0/16"), EnableNat: true, IsolatedSubnets: true, InterfaceEndpoints: []string{"ssm"}}
		net, err := vpc.New(ctx, "net", args)
		for name, output := range map[string]pulumi.Input{
			"id": net.VpcID, "public": net.PublicSubnetIDs, "private": net.PrivateSubnetIDs, "isolated": net.IsolatedSubnetIDs, "network": net.Network,
		} {
			err = errors.Join(err, ctx.RegisterResource("test:index:User", name, pulumi.Map{"input": output}, &pulumi.CustomResourceState{}))
		}
		return err
	}))
	var waitsFor func(name string) []string
	waitsFor = func(name string) (all []string) {
		for _, urn := range engine.Named(name).Dependencies {
			all = slices.Concat(all, []string{strings.TrimPrefix(kit.LastPart(urn), "net-")}, waitsFor(kit.LastPart(urn)))
		}
		return slices.Compact(slices.Sorted(slices.Values(all)))
	}
	endpoints := []string{"gateway-s3", "gateway-dynamodb", "interface-ssm", "endpoints-https"}
	for _, name := range []string{"private", "network"} {
		assert.Subset(t, waitsFor(name), append(endpoints, "private-b-default", "private-b-association", "nat-a", "public-a-association", "public-default"))
		assert.NotContains(t, waitsFor(name), "flow-logs")
	}
	assert.Subset(t, waitsFor("isolated"), append(endpoints, "isolated-b-association"))
	assert.NotContains(t, waitsFor("isolated"), "nat-a")
	assert.ElementsMatch(t, []string{
		"vpc", "igw", "public-routes", "public-default", "public-a", "public-b", "public-a-association", "public-b-association",
	}, waitsFor("public"))
	assert.Equal(t, []string{"vpc"}, waitsFor("id"))
	assert.Equal(t, []string{"igw", "nat-a-ip", "public-a", "vpc"}, waitsFor("net-nat-a"))
	assert.Empty(t, waitsFor("net-nat-a-ip"))
}

func TestANameTagNamesOnlyTheVpc(t *testing.T) {
	engine := kittest.Start(t, vpc.Entry)
	literal := pulumi.StringMap{"Name": pulumi.String("prod")}
	for _, tags := range []pulumi.StringMapInput{literal, literal.ToStringMapOutput()} {
		require.NoError(t, deploy(engine, vpc.Args{
			CidrBlock: pulumi.String("10.0.0.0/16"), EnableNat: true, IPv6: true, InterfaceEndpoints: []string{"ssm"}, Tags: tags,
			PublicSubnetTags: pulumi.StringMap{"Name": pulumi.String(strings.Repeat("é", 256))},
		}))
		named := map[string]string{}
		for _, r := range engine.Resources() {
			if name := kit.Text(r.Inputs, "tags", "Name"); name != "" {
				assert.Empty(t, named[name], "%s has the same Name", r.Name)
				named[name] = r.Name
			}
		}
		assert.Subset(t, named, map[string]string{
			"prod": "net-vpc", "prod-private-a": "net-private-a", strings.Repeat("é", 247) + "-public-b": "net-public-b",
		})
	}
}
