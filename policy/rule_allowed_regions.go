package policy

import (
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/settings"
)

var allowedRegions = Rule{
	Rule:         sharedRule(settings.RuleAllowedRegions),
	Severity:     finding.Error,
	PerComponent: true,
	early: func(j *judgement) {
		if !j.hasRegionLimit() {
			return
		}
		region := j.region()
		if j.undecided(region) || text(region) == "" {
			return
		}
		if f, failed := j.stack.options.Settings.CheckRegion(text(region)); failed && region.Secret() {
			j.fail(f.Hint, "the region, which is secret, is not allowed")
		} else if failed {
			j.report(j.rule, f.Message, f.Hint)
		}
	},
	late: func(j *judgement) {
		if j.hasRegionLimit() && j.region().IsNull() {
			j.report(&unjudged, "allowed-regions cannot be judged: the provider takes its region from the shell", "set aws:region, or the provider's region")
		}
	},
}

func (j *judgement) hasRegionLimit() bool {
	return len(j.stack.options.Settings.AllowedRegions) > 0 && j.isAWS()
}

// region is null where nothing says which it is.
func (n *Node) region() property.Value {
	own := at(property.New(n.values()), "region") // Every resource of pulumi-aws v7 may have its own.
	if text(own) != "" || own.IsComputed() {
		return own
	}
	provided := n.setting("region")
	if text(provided) != "" {
		return provided
	}
	arn := at(property.New(n.recorded()), "arn")
	if fields := strings.Split(text(arn), ":"); len(fields) > 3 && fields[3] != "" {
		return property.WithGoValue(arn, fields[3])
	}
	if provided.IsComputed() {
		return provided
	}
	return property.Value{}
}
