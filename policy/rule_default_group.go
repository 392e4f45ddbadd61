package policy

import (
	"slices"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
)

const useOwnGroup = "give the workload a SecurityGroup of its own, and remove the rule"

var defaultGroup = Rule{
	Rule: kit.Rule{
		Name: "default-group",
		Why:  "Whatever is launched without a security group gets its VPC's default one, so that must allow nothing.",
		Fix:  "Give the workload a SecurityGroup of its own, and deploy again with --refresh to empty the default one.",
	},
	Severity: finding.Error,
	Controls: []string{"EC2.2"},
	early: func(j *judgement) {
		if j.kind != kindDefaultGroup {
			return
		}
		for _, direction := range []string{"ingress", "egress"} {
			if rules := j.get(direction); !j.undecided(rules) && len(items(rules)) > 0 {
				j.fail(useOwnGroup, "the default security group has %s rules", direction)
			}
		}
	},
	late: func(j *judgement) {
		switch {
		case j.isPaved(kindVpc) && !j.hasPart(kindDefaultGroup):
			j.fail(restore, "%s does not empty its default security group", j.Owner.label())
		case j.kind.isGroupRule():
			if group := j.stack.network.defaultGroups[j.groupID()]; group != nil {
				j.fail(useOwnGroup, "this %s adds a rule to a default security group, that of %s", j.Type, group.Name())
			}
		}
	},
}

// hasPart reports whether a VPC's component has a resource of the kind for it.
func (n *Node) hasPart(k kind) bool {
	return slices.ContainsFunc(n.Owner.parts[k], func(part *Node) bool { return part.mayReferTo("vpcId", n) })
}
