package validate

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/quickfix"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/schema"
)

const askForComponent = "ask the platform team for a component; blueprint explain lists those that exist"

// checkType refuses a type that the catalog does not offer.
func (p *programCheck) checkType(r *eval.Symbol) {
	node := load.Get(r.Node, "type")
	token, isString := load.Scalar(node).(string)
	switch {
	case !isString: // the schema reports it
	case r.Type == nil:
		p.refuseType(node, token)
	case !r.Type.Offered:
		p.Fail(node, ruleFenceType, useInstead(p.Catalog, r.Type), "the platform team does not offer %s to blueprints", r.Type.Token)
		quickfix.Change(p.Last(), token, offeredAs(p.Catalog, r.Type)...)
	case p.Catalog.Lookup(token) == nil:
		p.Warn(node, eval.RuleLetterCase, "write "+r.Type.Token, "%s has the wrong capitalization", token)
		quickfix.Recase(p.Last(), token, r.Type.Token)
	}
}

func (p *programCheck) refuseType(node *yaml.Node, token string) {
	pkg, _, _ := strings.Cut(token, ":")
	hint, instead := rawTypeHint(p.Catalog, token)
	defer func() { quickfix.Change(p.Last(), token, instead...) }()
	if hint != "" || pkg == "pulumi" {
		if hint == "" {
			hint, instead = suggestType(p.Catalog, token, askForComponent)
		}
		p.Fail(node, ruleFenceType, hint, "the type %s is not in the catalog", kit.Quote(token))
		return
	}
	hint = askForComponent
	if strings.Contains(token, ":") && !p.Catalog.IsProviderKey(token) {
		hint = "if " + report.Clip(pkg) + " is your platform team's package, run their build of blueprint; otherwise ask them for a component"
	}
	if pkg != "aws" { // an AWS type is no misspelling, however like a component's its name is
		hint, instead = suggestType(p.Catalog, token, hint)
	}
	p.Fail(node, ruleFenceType, hint, "there is no component %s in the catalog", kit.Quote(token))
}

// offeredAs lists the tokens through which a blueprint can have a type.
func offeredAs(catalog *schema.Catalog, t *schema.Type) []string {
	if t.Offered {
		return []string{t.Token}
	}
	return catalog.Wrappers(t)
}

func useInstead(catalog *schema.Catalog, t *schema.Type) string {
	switch tokens := strings.Join(offeredAs(catalog, t), " or "); {
	case tokens == "":
		return askForComponent
	case t.Offered:
		return "use " + tokens + " instead"
	default:
		return "use " + tokens + " instead, which wraps " + t.Name()
	}
}

// rawTypeHint names the component that makes a provider's type, or is "" if none does. It also gives the tokens that may take its place.
func rawTypeHint(catalog *schema.Catalog, token string) (hint string, instead []string) {
	for _, t := range slices.Concat(catalog.Types(), catalog.AllTypes()) {
		if slices.ContainsFunc(t.Instead, func(raw string) bool { return sameType(raw, token) }) {
			return useInstead(catalog, t), offeredAs(catalog, t)
		}
	}
	for _, t := range catalog.Types() {
		if t.Class == schema.Component && len(t.Types) > 0 && sameType(t.Types[0].Token, token) {
			return useInstead(catalog, t), offeredAs(catalog, t)
		}
	}
	for _, t := range catalog.AllTypes() {
		makes := t.Class == schema.Component && slices.ContainsFunc(t.Types, func(child kit.ResourceType) bool { return sameType(child.Token, token) })
		if makes && offeredAs(catalog, t) != nil {
			return offeredAs(catalog, t)[0] + " creates one itself; otherwise ask the platform team for a component", nil
		}
	}
	return "", nil
}

// suggestType names the type that a token misspells or abbreviates, or the one that is offered in its place.
// It compares the last parts: whole tokens share so much that any two look like a misspelling.
func suggestType(catalog *schema.Catalog, token, otherwise string) (hint string, instead []string) {
	const shortestAbbreviation = 4
	types := slices.Concat(catalog.Types(), catalog.AllTypes())
	var names []string
	for _, t := range types {
		names = append(names, t.Name())
	}
	name := strings.ToLower(report.Clip(kit.LastPart(token)))
	i := slices.Index(names, kit.Nearest(name, names))
	if i < 0 && len(name) >= shortestAbbreviation {
		i = slices.IndexFunc(names, func(offered string) bool { return strings.HasSuffix(strings.ToLower(offered), name) })
	}
	switch {
	case i < 0:
		return otherwise, nil
	case types[i].Offered:
		return schema.DidYouMean(types[i].Token, ""), []string{types[i].Token}
	}
	return useInstead(catalog, types[i]), offeredAs(catalog, types[i])
}

// sameType equates aws:s3/bucketV2:BucketV2 with the aws:s3:BucketV2 that people write.
func sameType(a, b string) bool { return strings.EqualFold(shortToken(a), shortToken(b)) }

func shortToken(token string) string {
	module, rest, nested := strings.Cut(token, "/")
	if !nested {
		return token
	}
	return module + ":" + kit.LastPart(rest)
}
