package validate

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/sandbox"
	"github.com/secopslog/blueprint/internal/schema"
)

// checkChildren finds two resources whose children would have one URN. A child's name starts with its component's,
// so only a pair such as web and web-lb can clash, and only for those does a constructor run.
func (e *stackCheck) checkChildren() {
	const longestPrefix = 256
	components := map[string][]*resource{}
	for _, evaluated := range e.Resources {
		if r := e.registered[evaluated]; r.sound && r.Type.Class == schema.Component {
			components[r.Name] = append(components[r.Name], r)
		}
	}
	for _, evaluated := range e.Resources {
		r := e.registered[evaluated]
		for i, character := range r.Name[:min(len(r.Name), longestPrefix)] {
			if character == '-' && r.sound {
				for _, shorter := range components[r.Name[:i]] {
					e.checkPair(shorter, r)
				}
			}
		}
	}
}

func (e *stackCheck) checkPair(shorter, longer *resource) {
	between, below := strings.CutPrefix(longer.lineage+"$", shorter.lineage+"$")
	if !below || !strings.HasPrefix(between+longer.Type.Token, shorter.Type.Token) {
		return
	}
	for _, child := range e.childrenOf(shorter) {
		types, sameParents := strings.CutPrefix(child.Types, between)
		suffix, sameStart := strings.CutPrefix(child.Suffix, longer.Name[len(shorter.Name):])
		if sameParents && sameStart && (types == longer.Type.Token && suffix == "" || slices.Contains(e.childrenOf(longer), sandbox.Child{Types: types, Suffix: suffix})) {
			e.Resource = longer.Name
			e.Fail(e.At(longer.Key), eval.RuleDuplicateName, "rename the one that is not deployed yet", "%s and %s would both create %s named %s",
				report.Clip(shorter.Name), report.Clip(longer.Name), kit.WithArticle(kit.LastPart(types)), kit.Quote(longer.Name+suffix))
			e.Relate(e.At(shorter.Key), "the other one")
			e.Resource = ""
			return
		}
	}
}

type childrenKey struct {
	catalog         *kit.Catalog
	entry           *kit.Entry
	region, outline string
}

// knownChildren holds a function that lists the children for each childrenKey. A repository has few distinct ones,
// but typing in an editor makes ever more, so it is emptied now and then.
var (
	knownChildren sync.Map
	childrenKeys  atomic.Int64
)

const mostChildrenKeys = 500

func (e *stackCheck) childrenOf(r *resource) []sandbox.Child {
	if r.children == nil {
		r.children = func() []sandbox.Child { return nil }
		if outline, known := r.Type.Inputs().Outline(r.known); known && r.Type.Class == schema.Component && !r.known.IsComputed() {
			encoded, _ := json.Marshal(outline) // it is plain data
			key := childrenKey{r.target.Catalog, r.Type.Entry, r.target.Region, string(encoded)}
			list, seen := knownChildren.LoadOrStore(key, sync.OnceValue(func() []sandbox.Child {
				return sandbox.Children(context.Background(), key.catalog, key.entry, key.region, outline)
			}))
			if !seen && childrenKeys.Add(1)%mostChildrenKeys == 0 {
				knownChildren.Clear()
			}
			r.children = list.(func() []sandbox.Child)
		}
	}
	return r.children()
}
