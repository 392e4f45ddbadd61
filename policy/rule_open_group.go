package policy

import (
	"slices"
	"strings"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/kit"
)

const narrowGroup = "allow only the CIDR ranges that need access, or a security group; if the rule was added manually, remove it and refresh"

func openGroup() *Rule {
	return &Rule{
		Name: "open-group",
		Why: "No security group may open ports other than 80 and 443 to the internet, however it was created. " +
			"On any other port, all its rules together may allow at most as many public addresses as an IPv4 /8 or an IPv6 /16.",
		Fix:      "Allow only the CIDR ranges that need access, or a security group.",
		Controls: []string{"EC2.18", "EC2.19", "EC2.53", "EC2.54"},
		Check: func(s *Subject) {
			openings, complete := s.ingress()
			if open := awstypes.Exposed(openings); len(open) > 0 {
				s.fail(narrowGroup, "ports other than 80 and 443 are open to the internet: %s", describe(openings, open))
			} else if !complete {
				s.Unknown(unknown)
			}
		},
		CheckStack: checkRulesTogether,
	}
}

// checkRulesTogether finds the internet cut into pieces that pass one by one.
// It reports on the first of a group's resources that is checked.
func checkRulesTogether(s *Subject) {
	if s.firewall() == nil {
		return
	}
	members := s.stack.network.members[s.groupID()]
	first := slices.IndexFunc(members, func(n *Node) bool { return !n.ContextOnly })
	if len(members) < 2 || members[first] != s.Node {
		return
	}
	var pieces []kit.Traffic
	for _, member := range members {
		if openings, _ := member.ingress(); member.Unfinished == "" && len(awstypes.Exposed(openings)) == 0 {
			pieces = append(pieces, openings...)
		}
	}
	if open := awstypes.Exposed(pieces); len(open) > 0 {
		s.fail(narrowGroup, "the group's rules together open ports other than 80 and 443 to the internet: %s", describe(pieces, open))
	}
}

func describe(openings []kit.Traffic, chosen []int) string {
	const most = 3
	var parts []string
	for _, i := range chosen[:min(most, len(chosen))] {
		parts = append(parts, describeTraffic(openings[i]))
	}
	if len(chosen) > most {
		parts = append(parts, "and more")
	}
	return strings.Join(parts, ", ")
}
