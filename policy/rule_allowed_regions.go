package policy

import (
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/repoconfig"
)

func allowedRegions() *Rule {
	return sharedRule(repoconfig.RuleAllowedRegions, checkRegion, func(s *Subject) {
		if s.hasRegionLimit() && s.region().IsNull() {
			s.cannotJudge("the provider takes its region from the environment", "set aws:region, or the provider's region")
		}
	})
}

func checkRegion(s *Subject) {
	if !s.hasRegionLimit() {
		return
	}
	region := s.region()
	if s.Unknown(region) || text(region) == "" {
		return
	}
	if f, failed := s.stack.options.Settings.CheckRegion(text(region)); failed && region.Secret() {
		s.fail(f.Hint, "the region, which is secret, is not allowed")
	} else if failed {
		s.report(s.rule, f.Message, f.Hint)
	}
}

func (s *Subject) hasRegionLimit() bool {
	return len(s.stack.options.Settings.AllowedRegions) > 0 && s.isAWS()
}

// region is null where nothing says which it is.
func (n *Node) region() property.Value {
	own := kit.Inspect(property.New(n.values()), "region") // Every resource of pulumi-aws v7 may have its own.
	if text(own) != "" || own.IsComputed() {
		return own
	}
	provided := n.providerConfig("region")
	if text(provided) != "" {
		return provided
	}
	arn := kit.Inspect(property.New(n.recorded()), "arn")
	if fields := strings.Split(text(arn), ":"); len(fields) > 3 && fields[3] != "" {
		return property.WithGoValue(arn, fields[3])
	}
	if provided.IsComputed() {
		return provided
	}
	return property.Value{}
}
