package plan

import (
	"errors"
	"slices"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/resource"
)

var (
	ruleCannotRun = kit.Rule{
		Name: "cannot-plan",
		Why:  "The blueprint failed to run in the sandbox, so the plan cannot tell what it would change.",
		Fix:  "Fix the error in the message. If a secret or another stack's output causes it, use blueprint preview, which has the real values.",
	}
	ruleIncomparable = kit.Rule{
		Name: "incomparable-base",
		Why:  "The blueprint in the base commit cannot be run, so only its YAML text is compared. Removing or editing any resource that holds data then needs consent.",
		Fix:  "Compare with an earlier commit, or with an exported state by using --state.",
	}
	ruleProtected = kit.Rule{
		Name: "protected",
		Why:  "Pulumi does not delete or replace a resource that has protect: true, whatever --allow-destroy says.",
		Fix:  "Undo the edit, or first deploy the resource with protect: false.",
	}
	ruleAbandons = kit.Rule{
		Name: "abandons-state",
		Why:  "Pulumi finds a stack's state by its backend and project name. If either changes, the next deployment creates everything again and leaves the old resources unmanaged.",
		Fix:  "Undo the edit, or move the state first (pulumi stack rename, or export and import) and pass --allow-destroy NAME.",
	}
	ruleNewAccess = kit.Rule{
		Name: "new-access",
		Why:  "Compared with the last commit, the line gives access that did not exist before. The command plan --base HEAD lists the same changes under Access.",
		Fix:  "If the access is intended, commit the change. Otherwise undo the edit.",
	}
)

// Rules documents the rules that only a plan has.
func Rules() []kit.Rule {
	return []kit.Rule{ruleCannotRun, ruleIncomparable, ruleProtected, ruleAbandons}
}

// MarkRules documents the rules that only Mark has.
func MarkRules() []kit.Rule { return []kit.Rule{ruleNewAccess} }

func (r *stackRun) report(rule kit.Rule, severity finding.Severity, resource, message string) {
	r.findings = append(r.findings, finding.Finding{
		Rule: rule.Name, Severity: severity, Message: message, Hint: rule.Fix, Place: r.locate(resource, ""),
		Project: r.Project, Stacks: []string{r.Location.Stack}, Resource: resource,
	})
}

// reportFailure says why the engine stopped, at the line that caused it.
func (r *stackRun) reportFailure() {
	f := r.headChecked.Trace(resource.Diagnostic{Message: r.failure.Error()})
	if i := slices.IndexFunc(r.update.Diagnostics, func(d resource.Diagnostic) bool { return d.Error }); i >= 0 && errors.Is(r.failure, engine.ErrFailed) {
		f = r.headChecked.Trace(r.update.Diagnostics[i])
	}
	if f.Line == 0 {
		f.Place = r.locateKey("name")
	}
	f.Rule, f.Hint, f.Message, f.Unwaivable = ruleCannotRun.Name, ruleCannotRun.Fix, "the stack cannot be planned: "+f.Message, true
	r.findings = append(r.findings, f)
}

// checkProtection refuses what the engine would. It allows a replacement that lifts the protection in the same change.
func (r *stackRun) checkProtection() {
	if r.abandonedBy != "" {
		return
	}
	reported := map[string]bool{}
	for i, step := range r.Steps {
		owner := r.tree.Owner(&r.Steps[i])
		removed := step.Op == resource.Delete || step.Op == resource.Replace && (step.New == nil || step.New.Protect)
		if removed && step.Old.Protect && !reported[owner.Name] {
			reported[owner.Name] = true
			r.report(ruleProtected, finding.Error, owner.Name, "the change would delete or replace "+owner.Name+" or one of its child resources, but it is protected")
		}
	}
}

// Refusals gives the losses that lack consent as findings, for formats that list those.
func (s *Stack) Refusals() []finding.Finding {
	var refusals []finding.Finding
	causes := s.Causes()
	for _, loss := range s.Verdict.Losses {
		if loss.Allowed {
			continue
		}
		refusal := s.Verdict.Finding(loss)
		refusal.Project, refusal.Stacks = s.Project, []string{s.Stack}
		if found := causes[loss.URN]; len(found) > 0 {
			refusal.Place, refusal.Input = found[0].Place, found[0].Input
		}
		refusals = append(refusals, refusal)
	}
	return refusals
}

// Causes gives the causes of the stack's changes by URN.
func (s *Stack) Causes() map[string][]Cause {
	causes := make(map[string][]Cause, len(s.Changes))
	for _, change := range s.Changes {
		causes[change.URN] = append(causes[change.URN], change.Causes...)
	}
	return causes
}
