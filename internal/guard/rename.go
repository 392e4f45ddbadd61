package guard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/urn"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/internal/engine"
)

// maxRenamePairs bounds the comparisons of one type, which grow with deletes times creates.
const maxRenamePairs = 10_000

// Rename is a delete and a create that may be one resource under a new name.
type Rename struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Aliases are the YAML lines that keep it, to be put under the new resource.
	Aliases string `json:"aliases"`
}

// renames pairs deleted and created resources of one type, the most alike first, by the old URN.
func (t *tree) renames() map[string]Rename {
	deleted, created := map[string][]*engine.Change{}, map[string][]*engine.Change{}
	for i := range t.changes {
		switch change := &t.changes[i]; {
		case !isCatalogType(change.Type):
		case change.Op == engine.Delete && t.byURN[change.URN].New == nil:
			deleted[change.Type] = append(deleted[change.Type], change)
		case change.Op == engine.Create:
			created[change.Type] = append(created[change.Type], change)
		}
	}
	renames, taken := map[string]Rename{}, map[string]bool{}
	for token := range deleted {
		for _, pair := range t.rank(deleted[token], created[token]) {
			if _, paired := renames[pair.from.URN]; !paired && !taken[pair.to.URN] {
				taken[pair.to.URN] = true
				renames[pair.from.URN] = Rename{pair.from.Name, pair.to.Name, aliasLines(pair.from, pair.to)}
			}
		}
	}
	return renames
}

type candidate struct {
	from, to               *engine.Change
	differences, respelled int
}

func (t *tree) rank(deleted, created []*engine.Change) []candidate {
	if count := len(deleted) * len(created); count == 0 || count > maxRenamePairs {
		return nil
	}
	traits := map[*engine.Change]map[string]bool{}
	for _, change := range slices.Concat(deleted, created) {
		traits[change] = t.traits(change)
	}
	var pairs []candidate
	for _, from := range deleted {
		for _, to := range created {
			differences := len(traits[from]) + len(traits[to])
			for trait := range traits[from] {
				if traits[to][trait] {
					differences -= 2
				}
			}
			pairs = append(pairs, candidate{from, to, differences, levenshtein.Distance(from.Name, to.Name, nil)})
		}
	}
	slices.SortFunc(pairs, func(a, b candidate) int {
		return cmp.Or(a.differences-b.differences, a.respelled-b.respelled, cmp.Compare(a.from.URN, b.from.URN), cmp.Compare(a.to.URN, b.to.URN))
	})
	return pairs
}

// traits are the known input values of a resource and its children, whatever it is called.
func (t *tree) traits(owner *engine.Change) map[string]bool {
	traits := map[string]bool{}
	var collect func(path string, v property.Value)
	collect = func(path string, v property.Value) {
		switch {
		case v.IsMap():
			for key, entry := range v.AsMap().All {
				collect(path+"."+key, entry)
			}
		case v.IsArray():
			for _, item := range v.AsArray().All {
				collect(path, item)
			}
		case !v.IsComputed():
			traits[fmt.Sprintf("%s=%#v", path, v.WithDependencies(nil))] = true
		}
	}
	for _, change := range append([]*engine.Change{owner}, t.families[owner.URN]...) {
		if state := cmp.Or(change.New, change.Old); state != nil {
			collect(strings.TrimPrefix(change.Name, owner.Name), property.New(state.Inputs))
		}
	}
	return traits
}

func aliasLines(from, to *engine.Change) string {
	const header = "options:\n  aliases:\n    - "
	switch was := urn.URN(from.URN).QualifiedType(); was {
	case urn.URN(to.URN).QualifiedType():
		return header + "name: " + yamlText(from.Name)
	case urn.URN(from.URN).Type():
		return header + "name: " + yamlText(from.Name) + "\n      noParent: true"
	default:
		return header + yamlText(from.URN)
	}
}

// yamlText spells text as one line of a blueprint.
func yamlText(text string) string {
	node := yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: strings.ReplaceAll(text, "$", "$$")}
	if strings.Contains(text, "\n") {
		node.Style = yaml.DoubleQuotedStyle
	}
	line, _ := yaml.Marshal(&node) // a scalar always encodes
	return strings.TrimSuffix(string(line), "\n")
}
