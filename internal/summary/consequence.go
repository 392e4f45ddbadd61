package summary

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/secopslog/blueprint/internal/display"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/resource"
)

// verbs are in the order of a sentence, the gravest first.
var verbs = []struct {
	op   resource.Op
	verb string
}{
	{resource.Replace, "replaces"}, {resource.Delete, "deletes"}, {resource.Retain, "retains"},
	{resource.Import, "imports"}, {resource.Create, "creates"}, {resource.Update, "updates"}, {display.Rename, "renames"},
}

// consequence says what happens to a component's children: "replaces the VPC, 6 subnets and 12 other resources".
func (s *summarizer) consequence(g *group) string {
	counts, retained := map[resource.Op]map[string]int{}, false
	for _, change := range g.changes {
		if op := display.ShownOp(*change); change.URN != g.owner.URN && change.IsCloudResource() {
			if counts[op] == nil {
				counts[op] = map[string]int{}
			}
			counts[op][change.Type]++
			retained = retained || op == resource.Replace && change.Retains()
		}
	}
	var clauses []string
	for _, v := range verbs {
		if counts[v.op] == nil {
			continue
		}
		clause := v.verb + " " + s.objects(g, counts[v.op])
		if v.op == resource.Retain {
			clause += " in AWS, no longer managed"
		} else if v.op == resource.Replace && retained {
			clause += ", and retains the old ones"
		}
		clauses = append(clauses, clause)
	}
	return strings.Join(clauses, "; ")
}

// The weights of a type among a component's children.
const (
	ordinary = iota
	costsMoney
	holdsData
	standsForComponent
)

func (s *summarizer) weight(g *group, token string) int {
	entry, facts := s.Catalog.Lookup(g.owner.Type), s.Catalog.ResourceType(token)
	switch {
	case entry != nil && strings.HasSuffix(strings.ToLower(plainNoun(entry.Token)), strings.ToLower(plainNoun(token))):
		return standsForComponent
	case facts == nil || facts.Holds != "":
		return holdsData
	case facts.MonthlyUSD != nil || facts.MonthlyUSDWith != nil:
		return costsMoney
	}
	return ordinary
}

// objects names a few types, or of many those that hold data or cost money.
func (s *summarizer) objects(g *group, counts map[string]int) string {
	const few = 3
	tokens := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(s.weight(g, b)-s.weight(g, a), cmp.Compare(a, b)) })
	var phrases []string
	others := 0
	for _, token := range tokens {
		switch count, name := counts[token], noun(token); {
		case len(tokens) > few && s.weight(g, token) == ordinary:
			others += count
		case g.types[token] == 1 && count == 1:
			phrases = append(phrases, "the "+name)
		default:
			phrases = append(phrases, Count(count, token))
		}
	}
	switch {
	case phrases == nil:
		return report.Plural(others, "resource")
	case others > 0:
		phrases = append(phrases, report.Plural(others, "other resource"))
	}
	last := len(phrases) - 1
	return strings.TrimPrefix(strings.Join(phrases[:last], ", ")+" and ", " and ") + phrases[last]
}
