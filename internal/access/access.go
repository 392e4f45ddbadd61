// Package access works out who can reach what from the policies and rules of a stack's resources.
// It reads AWS's own inputs and knows no component, so it covers any catalog.
package access

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/resource"
)

// Kind is a way of reaching something.
type Kind string

// The values of Kind.
const (
	// NotUnderstood is a statement or rule that may allow anything.
	NotUnderstood Kind = "not-understood"
	Permission    Kind = "permission"
	AssumeRole    Kind = "assume-role"
	Denial        Kind = "denial"
	Traffic       Kind = "traffic"
	Endpoint      Kind = "endpoint"
	CORS          Kind = "cors"
	Route         Kind = "route"
)

// Outsider says why an entry needs a second look. It is empty for access inside the account.
type Outsider string

// The values of Outsider, the gravest first.
const (
	Public       Outsider = "public"
	OtherAccount Outsider = "other account"
	// OtherIdentity is an identity provider, such as GitHub's.
	OtherIdentity Outsider = "outside AWS"
	NotKnown      Outsider = "not known"
)

// Compare orders outsiders by how grave they are.
func (o Outsider) Compare(other Outsider) int {
	order := []Outsider{Public, OtherAccount, OtherIdentity, NotKnown, ""}
	return slices.Index(order, o) - slices.Index(order, other)
}

// Entry says that Who can reach What. It holds no secret.
type Entry struct {
	Kind Kind   `json:"kind"`
	Who  string `json:"who"`
	What string `json:"what"`
	// Access has the catalog's levels, and the actions, ports or methods that no level covers.
	Access []string `json:"access"`
	// When is a statement's conditions.
	When     string   `json:"when,omitempty"`
	Outsider Outsider `json:"outsider,omitempty"`
	// Account is the other account, or * for any, and Range the addresses that may connect.
	Account string       `json:"-"`
	Range   netip.Prefix `json:"-"`
	// Secret says that Who, What and When are hidden, and that Account and Range must not be shown.
	Secret bool `json:"-"`
	// URN is the resource whose policy or rule this is, and Owner the blueprint's resource that it belongs to.
	URN   string `json:"urn"`
	Owner string `json:"resource"`
	// parties are the blueprint's resources behind Who and What.
	parties [2]string
	// withOwner says that Owner is created or deleted in the same run.
	withOwner bool
}

// Involves reports whether one of the names that Owners gives is on either end of the entry, or declares it.
func (e Entry) Involves(owner string) bool {
	return e.Owner == owner || slices.Contains(e.parties[:], owner)
}

// rank puts last what a component needs for itself, such as writing its own logs, since the blueprint does not choose that.
func (e Entry) rank() int {
	if e.parties[1] == e.Owner && (e.parties[0] == e.Owner || e.Kind == AssumeRole && e.What != e.Owner) {
		return 1
	}
	return 0
}

// Change is the difference between two sets of access. A denial that is lifted is a gain.
type Change struct {
	Gained []Entry `json:"gained"`
	Lost   []Entry `json:"lost"`
}

// Options say how to read a stack.
type Options struct {
	Catalog *kit.Catalog
	// Accounts are the stack's own, beside ExampleAccount and those in its resources' ARNs.
	Accounts []string
	// AccountsByURN adds to those for each resource, where the resources are of several stacks.
	AccountsByURN map[string][]string
	// Neighbours are the resources of other stacks, to name what this one refers to.
	Neighbours []*resource.Resource
	// Qualify puts project/stack in front of each name, for resources of several stacks.
	Qualify bool
}

// List gives the access that resources allow. Denials are not subtracted, so it may list too much but not too little.
func List(resources []*resource.Resource, options Options) []Entry {
	return Compare(creations(resources), options).Gained
}

// Owners names the blueprint's resources among a stack's, in order.
func Owners(resources []*resource.Resource, options Options) []string {
	return slices.Compact(slices.Sorted(maps.Values(newNames(creations(resources), options).ownerOf)))
}

func creations(resources []*resource.Resource) []resource.Change {
	changes := make([]resource.Change, len(resources))
	for i, r := range resources {
		changes[i] = resource.NewChange(resource.Create, nil, r)
	}
	return changes
}

// Compare gives the access that a run's changes, the unchanged resources included, add and take away.
func Compare(changes []resource.Change, options Options) Change {
	names := newNames(changes, options)
	before := read(names, changes, func(c *resource.Change) *resource.Resource { return c.Old })
	after := read(names, changes, func(c *resource.Change) *resource.Resource {
		if c.Op == resource.Delete && c.Retains() { // It stays in AWS, and so does what it allows.
			return c.Old
		}
		return c.New
	})
	var gained, lost []fact
	for _, f := range after.without(before) {
		switch {
		case f.Kind != Denial:
			gained = append(gained, f)
		case before.concerns(f):
			f.Outsider = "" // A new denial lets nobody in.
			lost = append(lost, f)
		}
	}
	for _, f := range before.without(after) {
		switch {
		case f.Kind == Denial && after.concerns(f) && !after.pending[f.URN]:
			gained = append(gained, f)
		case f.Kind != Denial && f.Kind != NotUnderstood && !after.pending[f.URN]:
			lost = append(lost, f)
		}
	}
	gained, lost = pairExemptions(gained, lost)
	return Change{Gained: after.summarize(gained, before), Lost: before.summarize(lost, after)}
}

// fact is one action of one entry, the unit by which policies are compared.
type fact struct {
	subject
	action string
	// detail tells apart what reads alike, such as a bucket and its objects.
	detail string
	// unlisted marks a fact that another one says better. It still counts as being there.
	unlisted bool
	origin
}

type subject struct {
	Kind            Kind
	Who, What, When string
}

type origin struct {
	Outsider   Outsider
	Account    string
	Range      netip.Prefix
	Secret     bool
	URN, Owner string
}

// graver keeps the marks of both, so that an entry has those of all its facts. It prefers the other's resource.
func (o origin) graver(other origin) origin {
	if other.URN == "" {
		return o
	}
	if o.Outsider.Compare(other.Outsider) < 0 {
		o, other = other, o
	}
	other.Account, other.Secret = cmp.Or(other.Account, o.Account), other.Secret || o.Secret
	return other
}

func (f fact) identity() fact { return fact{subject: f.subject, action: f.action, detail: f.detail} }

// side is the stack before or after a run.
type side struct {
	*names
	facts  []fact
	owners map[string]bool
	// pending holds the resources of which a part is not known yet, so that nothing can be said to be gone.
	pending map[string]bool
	byID    map[string]part
	// own has the accounts of the resource that is being read.
	own []string
}

// part is a resource on one side, with the change that names it.
type part struct {
	*resource.Resource
	change *resource.Change
}

func read(names *names, changes []resource.Change, pick func(*resource.Change) *resource.Resource) *side {
	s := &side{names: names, owners: map[string]bool{}, pending: map[string]bool{}, byID: map[string]part{}}
	var parts []part
	for i := range changes {
		change := &changes[i]
		if r := pick(change); r != nil && change.Op != resource.Drift && change.Op != resource.Forget && change.IsCloudResource() {
			parts, s.owners[names.owner(change)] = append(parts, part{r, change}), true
			if r.ID != "" && hasOwnID(r) {
				s.byID[r.ID] = part{r, change}
			}
		}
	}
	for _, p := range parts {
		s.own = slices.Concat(s.Accounts, s.AccountsByURN[p.URN])
		s.readPolicies(p)
		s.readGrants(p)
		s.readOpenings(p)
	}
	s.readTraffic(parts)
	s.readRoutes(parts)
	return s
}

func (s *side) add(p part, f fact) {
	f.URN, f.Owner = p.change.URN, s.owner(p.change)
	s.facts = append(s.facts, f)
}

// notUnderstood records what could not be read. It is listed again whenever detail changes.
func (s *side) notUnderstood(p part, why, detail string) {
	s.add(p, fact{subject: subject{Kind: NotUnderstood, What: s.of(p.change)}, action: why, detail: detail, origin: origin{Outsider: NotKnown}})
}

func (s *side) notKnownYet(p part, input string) {
	s.pending[p.change.URN] = true
	s.notUnderstood(p, input+" is not known before it is deployed", "")
}

func (s *side) without(other *side) []fact {
	known := make(map[fact]bool, len(other.facts))
	for _, f := range other.facts {
		known[f.identity()] = true
	}
	return slices.DeleteFunc(slices.Clone(s.facts), func(f fact) bool { return f.unlisted || known[f.identity()] })
}

// summarize makes one entry of the facts that have a subject in common.
func (s *side) summarize(facts []fact, other *side) []Entry {
	all, changed := actionsOf(s.facts), actionsOf(facts)
	origins := map[subject]origin{}
	for _, f := range facts {
		origins[f.subject] = f.graver(origins[f.subject])
	}
	entries := []Entry{}
	for _, f := range facts {
		actions, due := changed[f.subject]
		if !due {
			continue
		}
		delete(changed, f.subject)
		f.origin = origins[f.subject]
		if f.Kind == Permission || f.Kind == Denial {
			actions = s.levels(actions, all[f.subject])
		}
		entry := Entry{f.Kind, f.Who, f.What, actions, f.When, f.Outsider, f.Account, f.Range, f.Secret, f.URN, f.Owner,
			[2]string{s.ownerOf[f.Who], s.ownerOf[f.What]}, !other.owners[f.Owner]}
		if f.Secret {
			entry.Who, entry.What, entry.When = "[secret]", f.Owner, ""
		}
		entries = append(entries, entry)
	}
	slices.SortStableFunc(entries, func(a, b Entry) int {
		return cmp.Or(a.Outsider.Compare(b.Outsider), cmp.Compare(a.rank(), b.rank()),
			cmp.Compare(a.Who, b.Who), cmp.Compare(a.What, b.What), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.When, b.When))
	})
	return entries
}

func actionsOf(facts []fact) map[subject][]string {
	actions := map[subject][]string{}
	for _, f := range facts {
		if i, found := slices.BinarySearch(actions[f.subject], f.action); !found {
			actions[f.subject] = slices.Insert(actions[f.subject], i, f.action)
		}
	}
	return actions
}
