package policy

import (
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
)

var unjudged = Rule{
	Rule: kit.Rule{
		Name: "unjudged",
		Why:  "A rule needs a value that is encrypted or was never recorded. The resource has neither passed nor failed.",
		Fix:  "Audit `pulumi stack export --show-secrets` through a pipe, and give every AWS provider a region.",
	},
	Severity:     finding.Warning,
	PerComponent: true,
}

// undecided reports whether a value cannot be judged. A deployment comes back to
// it once it is known; a saved state has no later, so there it is a finding.
func (j *judgement) undecided(v property.Value) bool {
	if v.IsComputed() && j.stack.options.Recorded {
		j.report(&unjudged, j.rule.Name+" cannot be judged: a value that it needs is encrypted or unknown",
			"pulumi stack export --show-secrets | blueprint audit --state -")
	}
	return v.IsComputed()
}
