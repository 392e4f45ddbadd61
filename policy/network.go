package policy

import (
	"fmt"
	"math"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/securitygroup"
)

// network is what a whole stack says of its VPCs and groups, by their ids.
type network struct {
	logged        map[string]bool
	defaultGroups map[string]*Node
	// members holds each group, if the stack has it, and the rules that are resources of their own.
	members map[string][]*Node
}

func newNetwork(nodes []*Node) *network {
	w := &network{logged: map[string]bool{}, defaultGroups: map[string]*Node{}, members: map[string][]*Node{}}
	for _, n := range nodes {
		switch n.kind {
		case kindFlowLog:
			w.logged[text(n.get("vpcId"))] = true
		case kindVpc:
			w.defaultGroups[n.output("defaultSecurityGroupId")] = n
		case kindDefaultGroup:
			w.defaultGroups[n.id()] = n
		case kindGroup, kindIngress, kindGroupRule:
			group := n.groupID()
			w.members[group] = append(w.members[group], n)
		default:
		}
	}
	delete(w.logged, "")
	delete(w.defaultGroups, "")
	delete(w.members, "")
	return w
}

// groupID is the id of a group, or of a rule's group. While that is unknown,
// the component stands for it.
func (n *Node) groupID() string {
	id := text(either(n.get(), "securityGroupId", "groupId"))
	if n.kind == kindGroup {
		id = n.id()
	}
	if id == "" && n.Declared() {
		return n.Owner.URN
	}
	return id
}

// opening is one source that a resource lets in.
type opening struct {
	securitygroup.Opening
	secret bool
}

func (o opening) String() string {
	switch {
	case o.secret:
		return "a secret rule"
	case o.Protocol == "-1" || o.Protocol == "all":
		return fmt.Sprintf("all traffic from %s", o.Source)
	case !slices.Contains([]string{"tcp", "udp", "6", "17"}, o.Protocol):
		return fmt.Sprintf("protocol %s from %s", o.Protocol, o.Source)
	case o.FromPort == o.ToPort:
		return fmt.Sprintf("%s %d from %s", o.Protocol, o.FromPort, o.Source)
	default:
		return fmt.Sprintf("%s %d-%d from %s", o.Protocol, o.FromPort, o.ToPort, o.Source)
	}
}

// openings returns what a group or a rule is known to let in, and whether that is all.
func (n *Node) openings() (openings []opening, complete bool) {
	complete = true
	for _, rule := range n.ingressRules() {
		protocol, from, to := either(rule, "ipProtocol", "protocol"), at(rule, "fromPort"), at(rule, "toPort")
		if protocol.IsNumber() {
			protocol = property.WithGoValue(protocol, strconv.Itoa(int(protocol.AsNumber())))
		}
		for _, key := range []string{"cidrIpv4", "cidrIpv6", "cidrIp", "cidrBlocks", "ipv6CidrBlocks"} {
			for _, source := range items(at(rule, key)) {
				parts := []property.Value{protocol, from, to, source}
				if slices.ContainsFunc(parts, property.Value.IsComputed) {
					complete = false
				} else if prefix, err := netip.ParsePrefix(text(source)); err == nil {
					openings = append(openings, opening{
						Opening: securitygroup.Opening{
							Protocol: strings.ToLower(text(protocol)), FromPort: port(from, 0), ToPort: port(to, math.MaxUint16), Source: prefix,
						},
						secret: slices.ContainsFunc(parts, property.Value.Secret),
					})
				}
			}
		}
	}
	return openings, complete
}

func (n *Node) ingressRules() []property.Value {
	switch n.kind {
	case kindGroup:
		return items(either(n.get(), "ingress", "securityGroupIngress"))
	case kindIngress:
		return []property.Value{n.get()}
	case kindGroupRule:
		if direction := n.get("type"); direction.IsComputed() {
			return []property.Value{unknown}
		} else if text(direction) != "egress" {
			return []property.Value{n.get()}
		}
	default:
	}
	return nil
}

// port gives the widest bound for one that is missing or -1, which means every port.
func port(v property.Value, widest int) int {
	if v.IsNumber() && v.AsNumber() >= 0 {
		return int(v.AsNumber())
	}
	return widest
}

func exposed(openings []opening) []int {
	if len(openings) == 0 {
		return nil
	}
	plain := make([]securitygroup.Opening, len(openings))
	for i := range openings {
		plain[i] = openings[i].Opening
	}
	return securitygroup.Exposed(plain)
}
