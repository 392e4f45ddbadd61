package validate

import (
	"cmp"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/urn"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/schema"
)

func (e *stackCheck) readAlias(r *resource, alias *yaml.Node) {
	if _, isString := load.Scalar(alias).(string); isString {
		e.checkURN(e.evalPlain(alias, schema.String, "an alias that is not written as a map"))
		return
	}
	for key, node := range load.Pairs(alias) {
		switch key.Value {
		case "parent":
			if v := e.Eval(node); !v.Has(eval.HoldsResource) {
				e.checkURN(e.Want(v, schema.String, "an alias's parent", e.At(node)))
			}
		case "noParent":
			if v := e.evalPlain(node, schema.Boolean, "noParent"); v.Data == true && load.Get(alias, "parent") != nil {
				e.Fail(e.At(key), eval.RuleOption, "remove one of them", "an alias cannot have both parent and noParent")
			}
		case "urn":
			e.checkURN(e.evalPlain(node, schema.String, "an alias's urn"))
		default:
			v := e.evalPlain(node, schema.String, "an alias's "+report.Clip(key.Value))
			if text, known := v.KnownString(); known && (text == "" || strings.Contains(text, "::")) {
				e.Fail(v.Origin, schema.RuleBadValue, "put a full URN under urn", "an alias's %s cannot be %s", report.Clip(key.Value), v)
			} else if key.Value == "name" && len(alias.Content) == 2 {
				r.formerNames = append(r.formerNames, v)
			}
		}
	}
}

func (e *stackCheck) checkURN(v *eval.Value) {
	if text, known := v.KnownString(); known && !urn.URN(text).IsValid() {
		e.Fail(v.Origin, eval.RuleOption, "for a previous name, write {name: "+cmp.Or(report.Clip(text), "NAME")+"}", "%s is not a URN", kit.Quote(text))
	}
}

// checkAliases reports two resources that would both take over one earlier resource.
func (e *stackCheck) checkAliases() {
	for _, evaluated := range e.Resources {
		r := e.registered[evaluated]
		if r.Type == nil {
			continue
		}
		for _, former := range r.formerNames {
			name, known := former.KnownString()
			key := urnKey{r.lineage, r.Type.Token, name}
			if other := e.urns[key]; known && other != nil && other != r {
				e.Fail(former.Origin, eval.RuleDuplicateName, "remove the alias, or rename in two deployments",
					"%s and %s both claim the name %s", report.Clip(r.Name), report.Clip(other.Name), kit.Quote(name))
				e.Relate(e.At(other.Key), "the other resource")
			} else if known {
				e.urns[key] = r
			}
		}
	}
}
