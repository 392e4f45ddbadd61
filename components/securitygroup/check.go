package securitygroup

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/kit"
)

var (
	ruleGroupRule = kit.Rule{
		Name: "group-rule",
		Why: "AWS rejects a rule that does not have exactly one source or destination, has ports that its protocol does not support, " +
			"duplicates another rule, or refers to a security group in an unconnected VPC.",
		Fix: "Give each rule one of " + endInputs + ", and for tcp and udp either port or fromPort and toPort.",
	}
	ruleOpenIngress = kit.Rule{
		Name: "open-ingress",
		Why: "Only ports 80 and 443 may be open to the internet. " +
			"On any other port, all the rules together may allow at most as many public addresses as an IPv4 /8 or an IPv6 /16.",
		Fix: "Allow only the CIDR ranges that need access, or a security group.",
	}
)

const longestRuleName = 64

func check(in kit.Value, target kit.Target) {
	awstypes.SecurityGroup.AutoName.Check(in, target, "group")
	kit.CheckTags(in.Field("tags"), target, kit.NameTag)
	checkID(in.Field("vpcId"), "vpc-", "a VPC")
	checkRules(in, in.Field("egress"))

	openings, sources := checkRules(in, in.Field("ingress"))
	exposed := awstypes.Exposed(openings)
	for _, i := range exposed {
		fault := "opens ports other than 80 and 443 to the internet"
		if len(awstypes.Exposed(openings[i:i+1])) == 0 {
			fault = "and other rules together open ports other than 80 and 443 to the internet"
		}
		sources[i].Fail(ruleOpenIngress, fault, "allow only the CIDR ranges that need access, or use securityGroupId")
	}
}

// checkRules returns what the rules are known to open, each with its range.
func checkRules(in, rules kit.Value) (openings []kit.Traffic, sources []kit.Value) {
	var all []end
	seen := map[[2]string]string{}
	for name, rule := range rules.Entries() {
		if _, stray := kit.Stray(name, "_.-"); stray || name == "" || len(name) > longestRuleName {
			rule.FailKey(ruleGroupRule, "is not a valid rule name", fmt.Sprintf("use up to %d letters, digits and _ . -", longestRuleName))
		}
		kit.CheckCharacters(rule.Field("description"), awstypes.GroupPunctuation)
		ends := checkEnds(in, rule)
		all = append(all, ends...)
		opening, portsKnown := checkPorts(rule)
		ports := portsIdentity(rule)
		for _, end := range ends {
			key, subject := [2]string{ports, end.identity}, rule
			if rule.Field("cidrs").Given() {
				subject = end.Value
			}
			switch first, repeated := seen[key]; {
			case repeated && first == name:
				subject.Fail(ruleGroupRule, "is in the list twice", "remove one of them")
				continue
			case repeated:
				subject.Fail(ruleGroupRule, "allows the same traffic as the rule "+kit.Quote(first), "remove one of them")
				continue
			case ports != "" && end.identity != "":
				seen[key] = name
			}
			if opening.Range = end.block; portsKnown && end.block.IsValid() {
				openings, sources = append(openings, opening), append(sources, end.Value)
			}
		}
	}
	checkQuota(rules, all)
	return openings, sources
}

// checkQuota counts as AWS does: IPv4 and IPv6 apart, and a group in both. A prefix list counts for at least one.
func checkQuota(rules kit.Value, ends []end) {
	const quota = 60
	var ipv4, ipv6 int
	for _, end := range ends {
		if !end.block.Addr().Is6() {
			ipv4++
		}
		if !end.isRange || end.block.Addr().Is6() {
			ipv6++
		}
	}
	if count := max(ipv4, ipv6); count > quota {
		rules.Warn(kit.RuleQuota, fmt.Sprintf("results in %d rules, and AWS allows %d by default", count, quota),
			"merge CIDR ranges or ports, split the group, or request a quota increase")
	}
}

// portsIdentity is the same for two rules whose protocol and ports are sure to be equal, or else empty.
func portsIdentity(rule kit.Value) string {
	protocol, from, to := rule.Field("protocol"), rule.Field("fromPort"), rule.Field("toPort")
	if port := rule.Field("port"); port.Given() {
		from, to = port, port
	}
	parts := []string{strconv.Quote("tcp"), "", ""}
	for i, v := range []kit.Value{protocol, from, to} {
		if identity, found := v.Identity(); found {
			parts[i] = identity
		} else if v.Given() {
			return ""
		}
	}
	return strings.Join(parts, " ")
}

func checkPorts(rule kit.Value) (opening kit.Traffic, known bool) {
	port, from, to := rule.Field("port"), rule.Field("fromPort"), rule.Field("toPort")
	protocol, given := rule.Field("protocol").Text()
	if !given {
		protocol = "tcp"
	}
	switch {
	case rule.Field("protocol").Unknown():
	case !awstypes.HasPorts(protocol) && (port.Given() || from.Given() || to.Given()):
		rule.Field("protocol").Fail(ruleGroupRule, "does not support ports", "remove the ports, or use tcp or udp")
	case !awstypes.HasPorts(protocol):
		return kit.Traffic{Protocol: protocol}, true
	case port.Given() && (from.Given() || to.Given()):
		port.Fail(ruleGroupRule, "cannot be combined with fromPort or toPort", "use either port, or fromPort and toPort")
	case port.Given():
		return portRange(protocol, port, port)
	case !from.Given() || !to.Given():
		rule.Fail(ruleGroupRule, "has no ports", "add port, or both fromPort and toPort")
	default:
		return portRange(protocol, from, to)
	}
	return kit.Traffic{}, false
}

func portRange(protocol string, from, to kit.Value) (kit.Traffic, bool) {
	first, firstKnown := from.Int()
	last, lastKnown := to.Int()
	if firstKnown && lastKnown && last < first {
		to.Fail(ruleGroupRule, "is less than "+from.String(), "swap them")
	}
	return kit.Traffic{Protocol: protocol, FromPort: first, ToPort: last}, firstKnown && lastKnown && first <= last
}

func checkID(v kit.Value, prefix, what string) {
	id, known := v.Text()
	if digits, hasPrefix := strings.CutPrefix(id, prefix); known && (!hasPrefix || digits == "" || strings.Trim(digits, "0123456789abcdef") != "") {
		v.Fail(kit.RuleInputValue, "is not the id of "+what, "use another resource's output, or an id like "+prefix+"0123456789abcdef0")
	}
}
