package validate

import (
	"maps"
	"slices"
	"strings"

	"github.com/secopslog/blueprint/components/kit"
)

// quotaKey keeps providers apart, since each may be another account.
type quotaKey struct {
	provider *awsScope
	kit.Quota
}

// countQuotas warns at the resource that takes the stack beyond a quota.
func (e *stackCheck) countQuotas(r *resource) {
	if !r.sound || !r.known.IsMap() {
		return
	}
	use := r.Type.QuotaUse(r.target, r.known.AsMap())
	if len(use) > 0 && e.facts.quotas == nil {
		e.facts.quotas = map[quotaKey]int{}
	}
	for _, quota := range slices.SortedFunc(maps.Keys(use), func(a, b kit.Quota) int { return strings.Compare(a.Of, b.Of) }) {
		key := quotaKey{r.aws, quota}
		before := e.facts.quotas[key]
		e.facts.quotas[key] += use[quota]
		switch {
		case e.facts.quotas[key] <= quota.Limit || use[quota] == 0:
		case quota.Fix != "":
			e.Fail(e.At(r.Key), ruleNameTaken, quota.Fix, "with this resource, the stack creates %d %s, and an account can have only %d", e.facts.quotas[key], quota.Of, quota.Limit)
		case before <= quota.Limit:
			e.Fail(e.At(r.Key), kit.RuleQuota.Name, "use fewer, or request a quota increase",
				"with this resource, the stack needs %d %s in one region, and AWS allows %d by default", e.facts.quotas[key], quota.Of, quota.Limit)
			e.DemoteToWarning()
		}
	}
}
