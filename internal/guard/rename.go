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

	"github.com/secopslog/blueprint/internal/resource"
)

// maxRenamePairs bounds the pairs of one type that are all compared. Past it, only those are that
// share an input value with at most maxAlike others.
const maxRenamePairs, maxAlike = 10_000, 10

// Rename is a delete and a create that may be one resource under a new name.
type Rename struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Aliases are the YAML lines that keep it, to be put under the new resource.
	Aliases string `json:"aliases"`

	toURN string
}

// renames pairs deleted and created resources of one type, the most alike first, by the old URN.
func (t tree) renames() map[string]Rename {
	deleted, created := map[string][]*resource.Change{}, map[string][]*resource.Change{}
	for i := range t.Changes {
		switch change := &t.Changes[i]; {
		case t.Catalog.PackageOf(change.Type) == nil || t.Owner(change).URN != change.URN:
		case change.Op == resource.Delete && t.Find(change.URN).New == nil:
			deleted[change.Type] = append(deleted[change.Type], change)
		case change.Op == resource.Create:
			created[change.Type] = append(created[change.Type], change)
		}
	}
	renames, taken := map[string]Rename{}, map[string]bool{}
	pair := func(from, to *resource.Change) {
		if _, paired := renames[from.URN]; !paired && !taken[to.URN] {
			taken[to.URN] = true
			renames[from.URN] = Rename{from.Name, to.Name, aliasLines(from, to), to.URN}
		}
	}
	byName := func(a, b *resource.Change) int { return cmp.Compare(a.Name, b.Name) }
	for token := range deleted {
		for _, alike := range t.rank(deleted[token], created[token]) {
			pair(alike.from, alike.to)
		}
		// Those that were not compared are paired in the order of their names.
		from := slices.DeleteFunc(deleted[token], func(change *resource.Change) bool { return renames[change.URN].toURN != "" })
		to := slices.DeleteFunc(created[token], func(change *resource.Change) bool { return taken[change.URN] })
		slices.SortFunc(from, byName)
		slices.SortFunc(to, byName)
		for i := range min(len(from), len(to)) {
			pair(from[i], to[i])
		}
	}
	return renames
}

type candidate struct {
	from, to               *resource.Change
	differences, respelled int
}

func (t tree) rank(deleted, created []*resource.Change) (pairs []candidate) {
	if len(deleted) == 0 || len(created) == 0 {
		return nil
	}
	traits, having := map[*resource.Change]map[string]bool{}, map[string][]*resource.Change{}
	for _, to := range created {
		traits[to] = t.traits(to)
		for trait := range traits[to] {
			having[trait] = append(having[trait], to)
		}
	}
	for _, from := range deleted {
		own, rivals := t.traits(from), created
		if len(deleted)*len(created) > maxRenamePairs {
			rivals = nil
			for trait := range own {
				if len(having[trait]) <= maxAlike {
					rivals = append(rivals, having[trait]...)
				}
			}
		}
		for _, to := range rivals {
			differences := len(own) + len(traits[to])
			for trait := range own {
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
func (t tree) traits(owner *resource.Change) map[string]bool {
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
	for _, change := range append([]*resource.Change{owner}, t.Parts(owner)...) {
		if state := cmp.Or(change.New, change.Old); state != nil {
			collect(strings.TrimPrefix(change.Name, owner.Name), property.New(state.Inputs))
		}
	}
	return traits
}

func aliasLines(from, to *resource.Change) string {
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
