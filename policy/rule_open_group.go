package policy

import (
	"strings"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
)

const narrowGroup = "name the ranges that need access, or a security group; if the rule was added by hand, remove it and refresh"

var openGroup = Rule{
	Rule: kit.Rule{
		Name: "open-group",
		Why: "No security group, whatever made it, may be open to the internet beyond ports 80 and 443. Its rules count " +
			"together: on any other port they may let in no more public addresses than an IPv4 /8 or an IPv6 /16 holds.",
		Fix: "Name the ranges that need access, or a security group.",
	},
	Severity: finding.Error,
	Controls: []string{"EC2.18", "EC2.19", "EC2.53", "EC2.54"},
	early: func(j *judgement) {
		openings, complete := j.openings()
		if open := exposed(openings); len(open) > 0 {
			j.fail(narrowGroup, "the internet is let in beyond ports 80 and 443: %s", describe(openings, open))
		} else if !complete {
			j.undecided(unknown)
		}
	},
	late: checkRulesTogether,
}

// checkRulesTogether finds the internet cut into pieces that pass one by one.
// It reports on the first of a group's resources that is judged.
func checkRulesTogether(j *judgement) {
	if j.kind != kindGroup && j.kind != kindIngress && j.kind != kindGroupRule {
		return
	}
	group := j.groupID()
	members := j.stack.network.members[group]
	delete(j.stack.network.members, group)
	if len(members) < 2 {
		return
	}
	var pieces []opening
	for _, member := range members {
		if openings, _ := member.openings(); len(exposed(openings)) == 0 {
			pieces = append(pieces, openings...)
		}
	}
	if open := exposed(pieces); len(open) > 0 {
		j.fail(narrowGroup, "the group's rules together let the internet in beyond ports 80 and 443: %s", describe(pieces, open))
	}
}

func describe(openings []opening, chosen []int) string {
	const most = 3
	var parts []string
	for _, i := range chosen[:min(most, len(chosen))] {
		parts = append(parts, openings[i].String())
	}
	if len(chosen) > most {
		parts = append(parts, "and more")
	}
	return strings.Join(parts, ", ")
}
