package vpc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
)

func checkExisting(in kit.Value, target kit.Target) {
	checkID(in.Field("vpcId"), "vpc-", "a VPC")
	if block, ok := kit.CheckRange(in.Field("cidrBlock")); ok && !block.Addr().Is4() {
		in.Field("cidrBlock").Fail(kit.RuleAddressRange, "is not an IPv4 range", "write one like 10.0.0.0/16")
	}
	zones := in.Field("availabilityZones")
	checkZoneNames(zones, target, 'z'-'a'+1)
	kit.CheckDistinct(in.Field("gatewayEndpoints"))
	checkServices(in, target)

	seen, none := map[string]tier{}, true
	for _, t := range existingTiers {
		list := in.Field(subnetsInput(t))
		none = none && !list.Unknown() && len(list.Items()) == 0
		for _, item := range list.Items() {
			checkID(item, "subnet-", "a subnet")
			key, known := item.Identity()
			if first, repeated := seen[key]; known && repeated {
				item.Fail(kit.RuleInputValue, "is already in "+subnetsInput(first), "list each subnet once, in the tier that matches its routes")
			}
			seen[key] = t
		}
		if count := len(zones.Items()); count > 0 && len(list.Items()) > count {
			list.Fail(ruleZones, fmt.Sprintf("has more subnets than availabilityZones has zones (%d)", count), "list one subnet for each zone")
		}
	}
	if none {
		in.Field(subnetsInput(private)).Fail(kit.RuleMissingInput, "is required, because no subnets are listed", "list the subnets that services may run in")
	}
}

func checkID(v kit.Value, prefix, of string) {
	id, known := v.Text()
	digits, prefixed := strings.CutPrefix(id, prefix)
	if _, stray := kit.Stray(digits, ""); known && (!prefixed || digits == "" || stray) {
		v.Fail(kit.RuleInputValue, "is not the id of "+of, "write one like "+prefix+"0a1b2c3d4e5f60718")
	}
}

// foreseeExisting gives what the inputs claim, so that validate can judge what is to run in the network.
func foreseeExisting(in kit.Value, target kit.Target) map[string]property.Value {
	egress, _ := in.Field("egress").Text()
	foreseen := kit.Network{Region: target.Region, Reaches: []string{""}}
	if !in.Field("egress").Unknown() {
		foreseen.Reaches = reaches(egress != egressNone, texts(in.Field("gatewayEndpoints")), texts(in.Field("interfaceEndpoints")))
	}
	foreseen.VpcID, _ = in.Field("vpcId").Text()
	network, outputs := foreseen.Foreseen().AsMap(), map[string]property.Value{}
	for _, t := range existingTiers {
		name := subnetsInput(t)
		outputs[name] = kit.Unknown()
		if list := in.Field(name); !list.Unknown() {
			outputs[name] = property.New(property.NewArray(slices.Repeat([]property.Value{kit.Unknown()}, len(list.Items()))))
		}
		network = network.Set(name, outputs[name])
	}
	outputs["network"] = property.New(network)
	return outputs
}

// texts reads a list of strings. What is unknown is one empty string.
func texts(list kit.Value) (names []string) {
	if list.Unknown() {
		return []string{""}
	}
	for _, item := range list.Items() {
		name, _ := item.Text()
		names = append(names, name)
	}
	return names
}
