package validate

import (
	"cmp"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/urn"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/grammar"
	"github.com/secopslog/blueprint/internal/load"
)

func (e *evaluation) readAlias(r *resource, alias *yaml.Node) {
	if _, isText := load.Scalar(alias).(string); isText {
		e.checkURN(e.settled(alias, textShape, "an alias that is not written as a mapping"))
		return
	}
	for key, node := range load.Pairs(alias) {
		switch key.Value {
		case "parent":
			if v := e.eval(node); !v.has(holdsResource) {
				e.checkURN(e.want(v, textShape, "an alias's parent", e.at(node)))
			}
		case "noParent":
			if v := e.settled(node, booleanShape, "noParent"); v.data == true && load.Get(alias, "parent") != nil {
				e.fail(e.at(key), ruleOption, "remove one of them", "an alias cannot have both parent and noParent")
			}
		case "urn":
			e.checkURN(e.settled(node, textShape, "an alias's urn"))
		default:
			v := e.settled(node, textShape, "an alias's "+grammar.Clip(key.Value))
			if text, known := v.text(); known && (text == "" || strings.Contains(text, "::")) {
				e.fail(v.origin, grammar.RuleBadValue, "give a whole URN under urn", "an alias's %s cannot be %s", grammar.Clip(key.Value), v)
			} else if key.Value == "name" && len(alias.Content) == 2 {
				r.formerNames = append(r.formerNames, v)
			}
		}
	}
}

func (e *evaluation) checkURN(v *value) {
	if text, known := v.text(); known && !urn.URN(text).IsValid() {
		e.fail(v.origin, ruleOption, "for an earlier name, write {name: "+cmp.Or(grammar.Clip(text), "NAME")+"}", "%s is not a URN", kit.Quote(text))
	}
}

// checkAliases reports two resources that would both take over one earlier resource.
func (e *evaluation) checkAliases() {
	for _, sym := range e.source.order {
		r, isResource := e.values[sym].data.(*resource)
		if !isResource || r.symbol != sym || r.typ == nil {
			continue
		}
		for _, former := range r.formerNames {
			name, known := former.text()
			key := urnKey{r.lineage, r.typ.Token, name}
			if other := e.urns[key]; known && other != nil && other != r {
				e.fail(former.origin, ruleDuplicateName, "remove the alias, or rename in two deployments",
					"%s and %s both claim the name %s", grammar.Clip(r.name), grammar.Clip(other.name), kit.Quote(name))
				e.relate(e.at(other.key), "the other resource")
			} else if known {
				e.urns[key] = r
			}
		}
	}
}
