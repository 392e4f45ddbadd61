package securitygroup

import (
	"net/netip"
	"slices"
	"strconv"

	"github.com/secopslog/blueprint/components/kit"
)

const endInputs = "cidr, cidrs, securityGroupId, prefixListId or self: true"

// end is a source or destination. AWS makes a rule of each.
type end struct {
	kit.Value
	// identity is the same for two ends that are sure to be equal, or else empty.
	identity string
	isRange  bool
	// block is valid for a range that is known.
	block netip.Prefix
}

func checkEnds(in, rule kit.Value) (ends []end) {
	given := slices.DeleteFunc([]string{"cidr", "securityGroupId", "cidrs", "prefixListId", "self"}, func(name string) bool {
		v := rule.Field(name)
		return !v.Given() || name == "self" && !v.True() && !v.Unknown()
	})
	switch {
	case rule.Unknown():
		return nil
	case len(given) == 0:
		rule.Fail(ruleGroupRule, "has no source or destination", "add "+endInputs)
		return nil
	case len(given) > 1:
		if given[1] != "securityGroupId" { // A tag reports that pair.
			rule.Field(given[1]).Fail(kit.RuleConflictingInputs, "cannot be combined with "+given[0], "remove one of them, or write two rules")
		}
		return nil
	}
	checkBothSides(rule)
	v := rule.Field(given[0])
	switch given[0] {
	case "cidr":
		return []end{checkRange(v)}
	case "cidrs":
		for _, item := range v.Items() {
			ends = append(ends, checkRange(item))
		}
		return ends
	case "securityGroupId":
		checkID(v, "sg-", "a security group")
		checkSameVpc(in.Field("vpcId"), v)
	case "prefixListId":
		checkID(v, "pl-", "a prefix list")
	}
	identity, _ := v.Identity()
	return []end{{Value: v, identity: identity}}
}

func checkRange(v kit.Value) end {
	block, _ := kit.CheckRange(v)
	e := end{Value: v, isRange: true, block: block}
	if source, found := componentBehind(v); found && len(source.Output) == 1 { // A network's range is the one that it was given.
		if field := source.Entry.Inputs().Field(source.Output.String()); field != nil && field.AddressRange {
			v = source.Input(field.Name)
			block, _ = kit.CheckRange(v)
		}
	}
	if e.identity, _ = v.Identity(); isLiteral(v) && block.IsValid() {
		e.identity = block.String()
	}
	return e
}

// isLiteral tells a string that is given from an example of an output.
func isLiteral(v kit.Value) bool {
	text, known := v.Text()
	identity, _ := v.Identity()
	return known && identity == strconv.Quote(text)
}

func checkBothSides(rule kit.Value) {
	flag, group := rule.Field("bothSides"), rule.Field("securityGroupId")
	source, found := group.Source()
	switch {
	case !flag.True():
	case !group.Given():
		flag.Fail(ruleGroupRule, "requires securityGroupId", "add securityGroupId, or remove bothSides")
	case slices.ContainsFunc([]string{"port", "fromPort", "toPort", "protocol", "description"}, func(name string) bool { return rule.Field(name).Secret() }):
		flag.Fail(ruleGroupRule, "would add a secret value to the other group's rules, which a refresh stores in plain text", "do not use secrets in this rule")
	case found && !source.Entry.IsComponent():
		flag.Warn(ruleGroupRule, "adds a rule to a security group in another stack, which would block that stack's deployments",
			"remove bothSides, and add the rule where that group is defined")
	}
}

// checkSameVpc compares two written ids, or two resources of this blueprint.
func checkSameVpc(ours, group kit.Value) {
	source, found := componentBehind(group)
	if !found {
		return
	}
	theirs := source.Input("vpcId")
	if !theirs.Given() {
		theirs = source.Input("network").Field("vpcId")
	}
	ourVpc, ourFound := componentBehind(ours)
	theirVpc, theirFound := componentBehind(theirs)
	if ourFound && theirFound && ourVpc.Name != theirVpc.Name || isLiteral(ours) && isLiteral(theirs) && !ours.Same(theirs) {
		group.Warn(ruleGroupRule, "refers to the security group of "+source.Name+", which is in another VPC",
			"AWS allows that only between VPCs that are already connected; use a security group in this VPC, or a CIDR range")
	}
}

// componentBehind is Source without other stacks, whose outputs may be anything.
func componentBehind(v kit.Value) (kit.Source, bool) {
	source, found := v.Source()
	return source, found && source.Entry.IsComponent()
}
