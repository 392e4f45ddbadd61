package kit

import (
	"context"
	"reflect"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// Internet is what Network.Reaches lists when the private subnets have NAT.
const Internet = "internet"

// Network says where things may run.
type Network struct {
	VpcID              string   `pulumi:"vpcId" kind:"VPC id" doc:"The VPC's id."`
	Region             string   `pulumi:"region,optional" doc:"The VPC's region."`
	CidrBlock          string   `pulumi:"cidrBlock,optional" kind:"CIDR range" doc:"The VPC's IPv4 range."`
	PublicSubnetIDs    []string `pulumi:"publicSubnetIds" kind:"subnet id" doc:"One public subnet in each availability zone, or none."`
	PrivateSubnetIDs   []string `pulumi:"privateSubnetIds" kind:"subnet id" doc:"One private subnet in each availability zone."`
	IsolatedSubnetIDs  []string `pulumi:"isolatedSubnetIds,optional" kind:"subnet id" doc:"One subnet with no route to the internet in each availability zone, or none."`
	PublicPrefixLength int      `pulumi:"publicPrefixLength,optional" doc:"The prefix length of the public subnets, such as 24 for a /24."`
	Reaches            []string `pulumi:"reaches" doc:"What the private subnets can reach: internet if they have a route to it, and each service that has a VPC endpoint, such as s3 or ecr.api."`
}

func (Network) shared() *Shared { return &Shared{Noun: "a network", Example: "${net.network}"} }

// NetworkInput is the type of a component's network input: a NetworkOutput, or NetworkArgs.
type NetworkInput interface {
	pulumi.Input
	ToNetworkOutput() NetworkOutput
}

// NetworkArgs is a Network whose parts may be outputs.
type NetworkArgs struct {
	VpcID              pulumi.StringInput      `pulumi:"vpcId"`
	Region             pulumi.StringInput      `pulumi:"region"`
	CidrBlock          pulumi.StringInput      `pulumi:"cidrBlock"`
	PublicSubnetIDs    pulumi.StringArrayInput `pulumi:"publicSubnetIds"`
	PrivateSubnetIDs   pulumi.StringArrayInput `pulumi:"privateSubnetIds"`
	IsolatedSubnetIDs  pulumi.StringArrayInput `pulumi:"isolatedSubnetIds"`
	PublicPrefixLength pulumi.IntInput         `pulumi:"publicPrefixLength"`
	Reaches            pulumi.StringArrayInput `pulumi:"reaches"`
}

// ElementType implements pulumi.Input.
func (NetworkArgs) ElementType() reflect.Type { return reflect.TypeFor[Network]() }

// ToNetworkOutput joins the parts. A list that is left out is empty.
func (a NetworkArgs) ToNetworkOutput() NetworkOutput {
	return Apply(pulumi.ToOutputWithContext(context.Background(), a), func(n Network) Network {
		for _, list := range []*[]string{&n.PublicSubnetIDs, &n.PrivateSubnetIDs, &n.IsolatedSubnetIDs, &n.Reaches} {
			*list = append([]string{}, *list...)
		}
		return n
	}).(NetworkOutput)
}

// NetworkOutput is the type of a component's network output.
type NetworkOutput struct{ *pulumi.OutputState }

// ElementType implements pulumi.Input.
func (NetworkOutput) ElementType() reflect.Type { return reflect.TypeFor[Network]() }

// ToNetworkOutput implements NetworkInput.
func (o NetworkOutput) ToNetworkOutput() NetworkOutput { return o }

// VpcID is the VPC's id. For a child's input, use Builder.VpcID.
func (o NetworkOutput) VpcID() pulumi.StringOutput {
	return Apply(o, func(n Network) string { return n.VpcID }).(pulumi.StringOutput)
}

// PublicSubnetIDs are the ids of the public subnets.
func (o NetworkOutput) PublicSubnetIDs() pulumi.StringArrayOutput {
	return Apply(o, func(n Network) []string { return n.PublicSubnetIDs }).(pulumi.StringArrayOutput)
}

// PrivateSubnetIDs are the ids of the private subnets.
func (o NetworkOutput) PrivateSubnetIDs() pulumi.StringArrayOutput {
	return Apply(o, func(n Network) []string { return n.PrivateSubnetIDs }).(pulumi.StringArrayOutput)
}

// AsNetwork reads a network from an untyped output, such as another stack's.
func AsNetwork(output pulumi.AnyOutput) NetworkOutput { return decode[Network](output).(NetworkOutput) }

// Foreseen is the network as ForeseeOutputs gives it. An empty string is unknown, as is a prefix length of 0,
// so make([]string, 2) is two subnets. A VpcID that differs between resources lets validate tell their networks apart.
func (n Network) Foreseen() property.Value {
	list := func(items []string) property.Value {
		values := make([]property.Value, len(items))
		for i, item := range items {
			values[i] = orUnknown(item)
		}
		return property.New(property.NewArray(values))
	}
	length := unknown
	if n.PublicPrefixLength != 0 {
		length = property.New(float64(n.PublicPrefixLength))
	}
	return property.New(map[string]property.Value{
		"vpcId": orUnknown(n.VpcID), "region": orUnknown(n.Region), "cidrBlock": orUnknown(n.CidrBlock), "publicPrefixLength": length,
		"publicSubnetIds": list(n.PublicSubnetIDs), "privateSubnetIds": list(n.PrivateSubnetIDs),
		"isolatedSubnetIds": list(n.IsolatedSubnetIDs), "reaches": list(n.Reaches),
	})
}

func orUnknown(text string) property.Value {
	if text == "" {
		return unknown
	}
	return property.New(text)
}

// NetworkFix chooses the hint for a network that lacks something: the first if the blueprint can add that,
// and the second if it is known only to name the subnets of a VPC that exists.
func NetworkFix(network Value, made, existing string) string {
	if source, found := network.Source(); found && source.Entry.Inputs != nil && source.Entry.Inputs().Field("privateSubnetIds") != nil {
		return existing
	}
	return made
}

// CheckNetwork reports a network in another region than the resource.
func CheckNetwork(network Value, target Target) {
	if region, _ := network.Field("region").Text(); region != "" && target.Region != "" && region != target.Region {
		network.Fail(RuleConflictingInputs, "is in "+Quote(region)+", not in "+target.Region, "use a network in "+target.Region)
	}
}

// CountSubnets returns the length of one of a network's lists, such as privateSubnetIds, if that is known.
func CountSubnets(network Value, list string, target Target) (count int, known bool) {
	subnets := network.Field(list)
	items := subnets.Items()
	if target.Offline && len(items) == 1 && items[0].Unknown() { // The placeholder for a list of any length.
		return 0, false
	}
	return len(items), network.Given() && !subnets.Unknown()
}

// Unreachable returns those of the services, such as ecr.api or Internet, that a network's private subnets are known not to reach.
func Unreachable(network Value, services ...string) []string {
	reaches := network.Field("reaches")
	if !reaches.Given() || reaches.Unknown() {
		return nil
	}
	missing := slices.Clone(services)
	for _, item := range reaches.Items() {
		reached, known := item.Text()
		if !known || reached == Internet {
			return nil
		}
		missing = slices.DeleteFunc(missing, func(service string) bool { return service == reached })
	}
	return missing
}
