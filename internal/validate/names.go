package validate

import (
	"cmp"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/region"
	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/quickfix"
	"github.com/secopslog/blueprint/internal/report"
)

// nameKey is the same for two unique names that are sure to be one in AWS.
type nameKey string

// takenName is a unique name that a resource takes.
type takenName struct {
	claim
	key   nameKey
	owner kit.Source
	// shown is the name in a message.
	shown string
	// otherwise ends a hint, if the name may be left out.
	otherwise string
}

// usedName is an input that refers to a resource by its unique name, and not by its output.
type usedName struct {
	claim
	key nameKey
	demand
}

func (e *stackCheck) stackID() string { return e.Program.File.Name + "/" + e.Stack }

// nameKey goes by kind where there is one, so that two types which both make a bucket cannot share its name.
func (e *stackCheck) nameKey(scope, kind string, v *eval.Value) nameKey {
	if v.Unresolved() { // A reference means another value in each stack.
		scope += " " + e.stackID()
	}
	return nameKey(scope + "\x00" + kind + "\x00" + v.Identity())
}

func (e *stackCheck) nameScope(r *resource, field *kit.Field) string {
	if !field.UniqueInRegion {
		return region.Partition(r.target.Region)
	}
	// What the files leave to the shell is the same only within one run.
	aws := cmp.Or(r.aws, &e.defaultAWS)
	if aws.accountID != "" && aws.region != "" {
		return aws.accountID + " " + aws.region
	}
	return e.stackID() + " " + aws.identity
}

func (e *stackCheck) collectName(r *resource, field *kit.Field, v *eval.Value) {
	kind := r.Type.Token + " " + field.Name
	if field.Kinds != nil {
		kind = field.Kinds[0]
	}
	name := &takenName{claim: e.claim(v.Origin), key: e.nameKey(e.nameScope(r, field), kind, v), owner: detached(e.source(eval.Output{Of: r.Resource}))}
	if !field.Required {
		name.otherwise = ", or omit " + e.Input + " to get a generated name"
	}
	text, known := v.Data.(string)
	unknown, _ := v.Data.(eval.Unknown)
	switch name.shown = kit.Quote(text); {
	case v.Secret || v.Identity() == "" || field.UniqueInRegion && cmp.Or(r.aws, &e.defaultAWS).lost:
		return
	case unknown.Of != nil && isMeant(unknown.Shape, field.Shape) && name.key == e.nameKey(e.nameScope(e.registered[unknown.Of], field), kind, v):
		e.Add(name.finding(ruleNameTaken, "add a suffix to it"+name.otherwise,
			"%s %s is already the name of %s", e.Input, report.Clip(unknown.String()), report.Clip(unknown.Of.Key.Value)))
		return
	case !known:
		name.shown = "evaluates to a name that"
	}
	e.facts.names = append(e.facts.names, name)
}

// detached keeps only what judgeSource reads: the region, and the inputs that are booleans or lists.
// The rest would be half the memory that a repository takes.
func detached(source kit.Source) kit.Source {
	source.Target = kit.Target{Region: source.Target.Region}
	if source.Inputs.IsMap() {
		var kept property.Map
		for name, value := range source.Inputs.AsMap().All {
			if field := source.Entry.Inputs().Field(name); field != nil && (field.Kind == kit.KindBoolean || field.Kind == kit.KindList) {
				kept = kept.Set(name, value)
			}
		}
		source.Inputs = property.WithGoValue(source.Inputs, kept)
	}
	return source
}

// collectUse notes an input that needs something of a resource which it may name in so many words.
func (c *inputCheck) collectUse(v *eval.Value, field *kit.Field, path kit.Path) {
	if unknown, _ := v.Data.(eval.Unknown); field.SourceNeeds == "" || field.Kinds == nil || unknown.Of != nil || v.Secret {
		return
	}
	d := demand{report.Clip(path.String()), field.Shape, field, c.region}
	use := usedName{c.claim(v.Origin), c.nameKey(region.Partition(c.region), field.Kinds[0], v), d}
	use.at.Input = d.input
	c.facts.uses = append(c.facts.uses, use)
}

func firstOwners(names []*takenName) map[nameKey]*takenName {
	first := make(map[nameKey]*takenName, len(names))
	for _, name := range slices.Backward(names) {
		first[name.key] = name
	}
	return first
}

// checkOrder finds resources that Pulumi may deploy before one that they name, since no reference tells it to wait.
func (e *stackCheck) checkOrder() {
	if len(e.facts.uses) == 0 {
		return
	}
	owners := firstOwners(e.facts.names)
	for _, use := range e.facts.uses {
		owner := owners[use.key]
		if owner == nil || use.judgeSource(owner.owner, "").rule != "" {
			continue
		}
		if user := e.Program.FindResource(use.at.Resource); user != nil && !e.Program.Needs(user, e.Program.Symbols[owner.owner.Name]) {
			name := report.Clip(owner.owner.Name)
			meant := meantOutputs(name, owner.owner.Entry.Outputs(), use.shape)
			fix := append(slices.Clip(meant), "${"+name+"} under options.dependsOn")[0]
			f := use.finding(ruleMissingDependency, "write "+fix, "%s refers to %s by name, so Pulumi sees no dependency and may create them in the wrong order", use.input, name)
			f.Severity, f.Related = finding.Warning, owner.related("named here")
			if f.File == e.Program.File.Name && owner.at.Place != f.Place { // not a variable that also names the owner
				quickfix.Change(&f, use.written, meant...)
			}
			e.Findings = finding.Append(e.Findings, f)
		}
	}
}

func checkNames(names []*takenName, uses []usedName) (findings []finding.Finding) {
	owners := firstOwners(names)
	for _, name := range names {
		other := owners[name.key]
		if other == name {
			continue
		}
		hint := "choose another name"
		if other.at.Place == name.at.Place && other.at.Resource == name.at.Resource {
			hint = "put ${pulumi.stack} in the name"
		}
		f := name.finding(ruleNameTaken, hint+name.otherwise,
			"%s %s is also used by %s", name.at.Input, name.shown, other.seenFrom(name.claim))
		f.Related = other.related("also used here")
		findings = append(findings, f)
	}
	for _, use := range uses {
		if owner := owners[use.key]; owner != nil && owner.seenFrom(use.claim) != use.seenFrom(use.claim) {
			if fault := use.judgeSource(owner.owner, owner.seenFrom(use.claim)); fault.rule != "" {
				f := use.finding(fault.rule, fault.hint, "%s", fault.message)
				f.Related = owner.related("named here")
				findings = append(findings, f)
			}
		}
	}
	return findings
}
