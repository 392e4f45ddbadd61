package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/awstypes"
	"github.com/secopslog/blueprint/components/kit"
)

// UnmanagedRule names the rule that preview, up and refresh also run on the state, to show such drift.
const UnmanagedRule = "unmanaged-rule"

func unmanagedRule() *Rule {
	return &Rule{
		Name:       UnmanagedRule,
		Why:        "A component's security group has a rule that this stack does not manage. It was added manually or by another stack, and no deployment would remove it.",
		Fix:        "Remove it with the command shown in the finding, and refresh. If you need the traffic, then add the rule to the component's inputs.",
		AuditOnly:  true,
		CheckStack: checkRulesAreManaged,
	}
}

// checkRulesAreManaged compares the rules that a group's outputs list with the resources that make rules for it.
func checkRulesAreManaged(s *Subject) {
	if !s.isGroup() || !s.Declared() {
		return
	}
	listed, complete := s.firewall().Allows(s.recorded())
	if complete && len(listed) == 0 {
		return
	}
	managed := map[kit.Traffic]bool{}
	var ruleIDs []string
	for _, member := range s.stack.network.members[s.groupID()] {
		values := member.values()
		if member.isGroup() {
			values = member.asked().Set("id", property.New(s.id()))
		} else if member.ID != "" {
			ruleIDs = append(ruleIDs, member.ID)
		}
		allowed, known := member.firewall().Allows(values)
		complete = complete && known
		for _, t := range allowed {
			managed[identityOf(t)] = true
		}
	}
	if !complete {
		s.Unknown(unknown)
		return
	}
	for _, t := range listed {
		if managed[identityOf(t)] {
			continue
		}
		direction := "ingress"
		if t.Egress {
			direction = "egress"
		}
		s.fail(s.revokeCommand(t, direction, ruleIDs), "the group has an %s rule that the stack does not manage: %s",
			direction, describeTraffic(t))
		s.findings[len(s.findings)-1].Input = direction
	}
}

// identityOf leaves out a peer's account, which the provider gives only for some.
func identityOf(t kit.Traffic) kit.Traffic {
	t.Secret, t.Peer = false, t.Peer[strings.LastIndex(t.Peer, "/")+1:]
	return t
}

func (s *Subject) revokeCommand(t kit.Traffic, direction string, managedIDs []string) string {
	if s.kind != &awstypes.SecurityGroup {
		return "remove the rule, and refresh"
	}
	ec2 := []string{"aws", "ec2"}
	if region := s.region(); text(region) != "" && !region.Secret() {
		ec2 = append(ec2, "--region", text(region))
	}
	if profile := s.providerConfig("profile"); text(profile) != "" && !profile.Secret() {
		ec2 = append(ec2, "--profile", text(profile))
	}
	command := func(args ...string) string { return shellquote.Join(slices.Concat(ec2, args)...) }
	revoke := command("revoke-security-group-"+direction, "--group-id", s.id())
	if !t.Secret {
		// With a space in it, the JSON gets quotes around it instead of a backslash before each bracket.
		return revoke + " --ip-permissions " + shellquote.Join(strings.ReplaceAll(awstypes.IPPermissions(t), `,"`, `, "`))
	}
	// The rule's values must not be shown, so the command finds the rules that are not the stack's.
	query := fmt.Sprintf("SecurityGroupRules[?IsEgress == `%t`", t.Egress)
	for _, id := range managedIDs {
		query += fmt.Sprintf(" && SecurityGroupRuleId != `%q`", id)
	}
	return revoke + " --security-group-rule-ids $(" + command("describe-security-group-rules",
		"--filters", "Name=group-id,Values="+s.id(), "--output", "text", "--query", query+"].SecurityGroupRuleId") + ")"
}
