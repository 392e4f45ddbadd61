// Package summary says what a run changes in the blueprint's terms: for each of its resources, the inputs that the
// author changed and what follows from that. Plans and previews both print it.
package summary

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/display"
	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/guard"
	"github.com/secopslog/blueprint/internal/resource"
	"github.com/secopslog/blueprint/internal/schema"
)

// Entry is what a run does to one of the blueprint's resources, or to one of its children.
type Entry struct {
	Op         resource.Op
	Name, Type string
	Lines      []Line
	// Children are those that say more than the lines do, or all that change if the run is Verbose.
	Children []Entry
	// In names the stacks that have the entry, unless all do.
	In []string
}

// Run is one stack's changes, with what is known of their causes.
type Run struct {
	Catalog *kit.Catalog
	// Changes include the unchanged resources.
	Changes []resource.Change
	Verdict guard.Verdict
	// Blueprint is nil for a refresh or a destroy. Base is what is deployed; without it, the state's record stands in.
	Blueprint, Base *eval.Evaluation
	// Explain adds what a plan knows of a change. It may be nil.
	Explain func(*resource.Change) Explanation
	// Differences gives a plan's view of the provider's values, with names in place of ids that are made up. It may be nil.
	Differences func(*resource.Change) []display.Difference
	// Targeted says that the run leaves out some edits.
	Targeted bool
	Verbose  bool
}

// Explanation is what a plan knows of one change.
type Explanation struct {
	Causes    []Cause
	Uncertain bool
}

// Entries sums up a run, in the order of the resources' names.
func (r Run) Entries() []Entry {
	s := &summarizer{Run: r, tree: resource.NewTree(r.Catalog, r.Changes), next: resourcesOf(r.Blueprint), former: resourcesOf(r.Base), lost: map[string]bool{}}
	for _, loss := range r.Verdict.Losses {
		s.lost[loss.URN] = true
	}
	var groups []*group
	byURN := map[string]*group{}
	for i := range r.Changes {
		change := &r.Changes[i]
		owner := s.tree.Find(s.tree.Owner(change).URN)
		if owner.Type == resource.StackType {
			continue
		}
		if byURN[owner.URN] == nil {
			byURN[owner.URN] = &group{owner: owner, types: map[string]int{}}
			groups = append(groups, byURN[owner.URN])
		}
		s.add(byURN[owner.URN], change)
	}
	entries := s.settings()
	for _, g := range groups {
		if entry, changes := s.entry(g); changes {
			entries = append(entries, entry)
		}
	}
	sortEntries(entries)
	return entries
}

func sortEntries(entries []Entry) {
	slices.SortStableFunc(entries, func(a, b Entry) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Type, b.Type)) })
}

type summarizer struct {
	Run
	tree         *resource.Tree
	next, former resources
	lost         map[string]bool // by URN
}

// group is one of the blueprint's resources with its changes.
type group struct {
	owner *resource.Change
	// changes leaves out what stays the same. Types counts those too.
	changes []*resource.Change
	types   map[string]int
}

func (s *summarizer) add(g *group, change *resource.Change) {
	if change.Op == resource.Import && change.URN == g.owner.URN && g.owner.Op == resource.Update { // The update only follows it.
		g.owner = change
	}
	if s.tree.Find(change.URN) == change {
		g.types[change.Type]++
	}
	if display.Differs(*change) && (change == g.owner || !display.FollowsParent(change, s.tree.Parent(change))) {
		g.changes = append(g.changes, change)
	}
}

// settings gives an entry for the config of the default providers, which have no changes of their own.
func (s *summarizer) settings() []Entry {
	if s.Base == nil || s.Blueprint == nil {
		return nil
	}
	entry := Entry{Op: resource.Update, Name: "(config)", Type: "default providers"}
	for _, d := range display.Differences(s.Base.WrittenSettings(), s.Blueprint.WrittenSettings()) {
		entry.Lines = append(entry.Lines, valueLine(d, false))
	}
	if entry.Lines == nil {
		return nil
	}
	return []Entry{entry}
}

func (s *summarizer) entry(g *group) (entry Entry, changes bool) {
	owner := g.owner
	refused := slices.ContainsFunc(s.Verdict.Conflicts, func(c guard.Conflict) bool { return c.Owner == owner.Name })
	if g.changes == nil && s.Targeted && !refused {
		return entry, false
	}
	e := s.edits(g)
	if g.changes == nil && e.differences == nil && !refused {
		return entry, false
	}
	entry = Entry{Op: s.op(g), Name: owner.Name, Type: display.ShortType(owner.Type)}
	noted := *owner
	if noted.Op == resource.Update && (e.differences != nil || !owner.New.Custom) {
		noted.Op = resource.Same // the lines say what changes
	}
	if note := display.Note(noted); note != "" && !wasRefreshed(owner) {
		entry.Lines = append(entry.Lines, newLine(rankNote, "%s", note))
	}
	causes, uncertain := s.explanations(g)
	lines, explained := s.causeLines(g, e, causes)
	entry.Lines = append(entry.Lines, lines...)
	switch consequence := s.consequence(g); {
	case refused:
		entry.Lines = append(entry.Lines, newLine(rankConsequence, "cannot be deployed; the reason is below"))
	case consequence != "":
		entry.Lines = append(entry.Lines, newLine(rankConsequence, consequence))
	case g.changes == nil && owner.Type != schema.StackReference:
		entry.Lines = append(entry.Lines, newLine(rankConsequence, "changes no resource"))
	}
	if uncertain {
		entry.Lines = append(entry.Lines, newLine(rankCaveat, "not certain: it depends on a value that is not known offline"))
	}
	entry.Children = s.children(g, e, explained)
	return entry, true
}

// op calls a component replaced when what it stands for is, or a child that holds data.
func (s *summarizer) op(g *group) resource.Op {
	own := display.ShownOp(*g.owner)
	switch {
	case own != resource.Same && own != resource.Update && own != display.Rename:
		return own
	case slices.ContainsFunc(g.changes, func(c *resource.Change) bool { return c.Op == resource.Replace && s.weight(g, c.Type) >= holdsData }):
		return resource.Replace
	case g.owner.Old == nil: // a reference to another stack
		return resource.Create
	case g.changes == nil:
		return resource.Update
	case !slices.ContainsFunc(g.changes, func(c *resource.Change) bool { return !wasRefreshed(c) }):
		return resource.Drift
	case len(g.changes) == 1 && g.changes[0] == g.owner:
		return own
	}
	return resource.Update
}

func wasRefreshed(change *resource.Change) bool {
	return change.Op == resource.Drift || change.Op == resource.Forget
}

// explanations gathers the causes of what a plan replaces, deletes or loses, each once.
func (s *summarizer) explanations(g *group) (causes []Cause, uncertain bool) {
	if s.Explain == nil {
		return nil, false
	}
	for _, change := range g.changes {
		explanation := s.Explain(change)
		uncertain = uncertain || explanation.Uncertain
		facts := s.Catalog.ResourceType(change.Type)
		grave := s.lost[change.URN] || change.Removes() && (facts == nil || !facts.Revised)
		for _, cause := range explanation.Causes {
			if grave && !slices.ContainsFunc(causes, func(c Cause) bool { return c.Input == cause.Input }) {
				causes = append(causes, cause)
			}
		}
	}
	return causes, uncertain
}

// causeLines says why a resource changes, and reports whether that accounts for the changes of its children.
func (s *summarizer) causeLines(g *group, e edits, causes []Cause) (lines []Line, explained bool) {
	// A cause goes on the first line about its input, or else on a line of its own.
	locate := func(line Line, path string) Line {
		if i := slices.IndexFunc(causes, func(c Cause) bool { return c.Input == inputOf(path) }); i >= 0 {
			line = causes[i].locate(line)
			causes = slices.Delete(causes, i, i+1)
		}
		return line
	}
	for _, d := range e.differences {
		lines = append(lines, locate(valueLine(d, g.owner.Old == nil), d.Path))
	}
	var references []string
	for _, read := range e.follows {
		if line := locate(read.line(), read.input); read.values != nil {
			lines = append(lines, line)
		} else if !slices.Contains(references, read.reference) { // The entry of its resource has the cause.
			references = append(references, read.reference)
		}
	}
	if references != nil {
		lines = append(lines, newLine(rankCause, "affected by the change of %s"+strings.Repeat(", %s", len(references)-1), references...))
	}
	for _, cause := range causes {
		line := cause.Words()
		if !cause.Removed {
			line.Format = "cause: " + line.Format
		}
		lines = append(lines, line)
	}
	moves := slices.ContainsFunc(g.changes, func(c *resource.Change) bool { return slices.Contains(c.Reasons, "provider") })
	if moves && s.Explain == nil {
		lines = append(lines, newLine(rankCause, "cause: its provider, region or account changes"))
	}
	if g.owner.Old == nil || g.owner.New == nil || moves {
		return lines, true
	}
	was, is := kit.Text(g.owner.Old.Outputs, kit.VersionOutput), kit.Text(g.owner.New.Outputs, kit.VersionOutput)
	return lines, e.complete && len(e.differences)+len(e.follows) > 0 && (was == is || is == "")
}

// differences gives the values of a change as its provider has them.
func (s *summarizer) differences(change *resource.Change) []display.Difference {
	switch {
	case s.Differences != nil:
		return s.Differences(change)
	case change.New == nil:
		return nil
	}
	before, after := display.ValuesOf(*change)
	if change.Op == resource.Drift && change.Old.Inputs.HasSecrets() { // Another output may repeat a secret without being marked.
		inputs := slices.Collect(change.Old.Inputs.Keys())
		before, after = pick(before, inputs), pick(after, inputs)
	}
	if !s.Verbose && change.Old != nil && len(change.Reasons) > 0 {
		if picked := display.Differences(pick(before, change.Reasons), pick(after, change.Reasons)); picked != nil {
			return picked
		}
	}
	return display.Differences(before, after)
}

func inputOf(path string) string { return path[:strings.IndexAny(path+".", ".[")] }

func pick(values property.Map, keys []string) (picked property.Map) {
	for _, key := range keys {
		picked = picked.Set(key, values.Get(key))
	}
	return picked
}
