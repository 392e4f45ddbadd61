package guard

import (
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/urn"

	"github.com/secopslog/blueprint/internal/engine"
)

// Consent is what the person allowed, by the name or URN of a blueprint's resource or of a child.
type Consent struct {
	// Destroy allows any loss, and Harm only what is lost in place.
	Destroy, Harm []string
}

// consent is the allowed names, resolved to URNs.
type consent struct {
	given     map[string]bool
	unmatched []string
	names     []string // every name that would have matched, if one did not
}

// newConsent accepts the name of a resource that the preview leaves alone, since a loss may show
// only once values are known. Where a blueprint's resource has the name of another's child,
// the name means the resource alone.
func newConsent(t *tree, allowed []string) consent {
	c := consent{given: map[string]bool{}}
	if len(allowed) == 0 {
		return c
	}
	owners, children := map[string][]string{}, map[string][]string{}
	for i := range t.changes {
		change := &t.changes[i]
		if isBuiltIn(change.Type) {
			continue
		}
		index := children
		if t.owner(change).URN == change.URN {
			index = owners
		}
		for _, name := range namesOf(change) {
			index[name] = append(index[name], change.URN)
		}
	}
	for _, name := range allowed {
		matches := owners[name]
		if matches == nil {
			matches = children[name]
		}
		if change := t.byURN[name]; change != nil {
			matches = []string{change.URN}
		}
		if matches == nil {
			c.unmatched = append(c.unmatched, name)
		}
		for _, match := range matches {
			c.given[match] = true
		}
	}
	if c.unmatched != nil {
		c.names = slices.Concat(slices.Sorted(maps.Keys(owners)), slices.Sorted(maps.Keys(children)))
	}
	return c
}

// namesOf gives a resource's name, and the one that it had before an alias renamed it.
func namesOf(change *engine.Change) []string {
	if change.Old == nil || !urn.URN(change.Old.URN).IsValid() {
		return []string{change.Name}
	}
	return []string{change.Name, urn.URN(change.Old.URN).Name()}
}
