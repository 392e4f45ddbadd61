package securitygroup

import (
	"cmp"
	"fmt"
	"net/netip"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ec2"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/kit"
)

// closedPrefixList is the id of an ingress rule's prefix list, once AWS has shown that its entries do not
// let the internet in. No offline check or policy can see them.
func (r *rules) closedPrefixList(name string, rule Rule) pulumi.StringOutput {
	none := pulumi.IntInput(pulumi.Int(0))
	inputs := pulumi.All(rule.PrefixListID, rule.Protocol, cmp.Or(rule.Port, rule.FromPort, none), cmp.Or(rule.Port, rule.ToPort, none))
	return kit.Apply(inputs, func(known []any) (string, error) {
		id := known[0].(string)
		list, err := ec2.LookupManagedPrefixList(r.Context, &ec2.LookupManagedPrefixListArgs{Id: &id}, r.Parent())
		if err != nil {
			return "", fmt.Errorf("%s: looking up the prefix list of the rule %s: %w", r.Name, kit.Quote(name), err)
		}
		var openings []kit.Traffic
		for _, entry := range list.Entries {
			if block, err := netip.ParsePrefix(entry.Cidr); err == nil {
				openings = append(openings, kit.Traffic{Protocol: known[1].(string), FromPort: known[2].(int), ToPort: known[3].(int), Range: block})
			}
		}
		if len(awstypes.Exposed(openings)) > 0 {
			return "", fmt.Errorf("%s: the prefix list of the rule %s opens ports other than 80 and 443 to the internet; "+
				"narrow its entries, or allow only the CIDR ranges that need access", r.Name, kit.Quote(name))
		}
		return id, nil
	}).(pulumi.StringOutput)
}
