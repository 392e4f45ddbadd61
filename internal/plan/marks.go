package plan

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/access"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/guard"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/workspace"
	"github.com/secopslog/blueprint/internal/yamledit"
)

// Notice is the severity of a mark that is no risk in itself.
const Notice finding.Severity = "notice"

// Marked is a plan as an editor shows it.
type Marked struct {
	// Marks are the losses, the new access, and what keeps a change from being planned or made, on the lines that cause them.
	Marks []finding.Finding
	// Texts has the files that were compared, by name.
	Texts map[string]string
}

// Mark compares the blueprints in some folders of a git repository with a commit. The paths are absolute.
func Mark(ctx context.Context, catalog *kit.Catalog, root, commit string, dirs []string) (Marked, error) {
	request := Request{Catalog: catalog, baseCatalog: offeringAll(catalog), Dir: root, Base: commit}
	heads := workingTree{only: map[string]bool{}}
	for _, dir := range dirs {
		b, err := load.Dir(dir)
		if err != nil {
			return Marked{}, err
		}
		if folder := path.Join(".", strings.TrimPrefix(dir, root)); !b.Foreign() {
			heads.blueprints, heads.only[folder] = append(heads.blueprints, &workspace.Project{Blueprint: b, Folder: folder}), true
		}
	}
	if len(heads.blueprints) == 0 {
		return Marked{}, nil
	}
	pairs, err := new(Plan).pairWithCommit(ctx, request, heads)
	if err != nil || !slices.ContainsFunc(pairs, func(p pair) bool { return !p.untouched() }) {
		return Marked{}, err
	}
	runs, err := runAll(ctx, pairs, request)
	if err == nil {
		err = findReaders(runs, request)
	}
	if err != nil {
		return Marked{}, err
	}
	_ = review(runs, pairs, guard.Consent{}) // only a consent can be unmatched
	marked := Marked{Texts: map[string]string{}}
	for _, r := range runs {
		// A stack whose file is gone is marked in the blueprint that is left.
		i := slices.IndexFunc(pairs, func(p pair) bool { return p.head != nil && p.head.Dir == r.Dir })
		if i < 0 {
			continue
		}
		m := marker{stackRun: r, blueprint: cmp.Or(r.head, pairs[i].head).Blueprint, causes: r.Causes()}
		m.markFindings()
		m.markLosses()
		m.markAccess()
		marked.Marks = append(marked.Marks, m.marks...)
		for _, file := range []*load.File{m.blueprint.Project, m.blueprint.Stack(r.Location.Stack)} {
			if file != nil && len(m.marks) > 0 {
				marked.Texts[file.Name] = string(file.Text)
			}
		}
	}
	marked.Marks = finding.Tidy(marked.Marks)
	return marked, nil
}

// marker marks one stack.
type marker struct {
	*stackRun
	// blueprint is the one in the working tree.
	blueprint *load.Blueprint
	causes    map[string][]Cause
	marks     []finding.Finding
}

// mark puts a finding on each of the places, which it relates to one another.
func (m *marker) mark(f finding.Finding, places ...finding.Place) {
	f.Project, f.Stacks, f.URN, f.Input = m.Project, []string{m.Location.Stack}, "", ""
	for _, place := range places {
		f.Place, f.Related = place, nil
		for _, other := range places {
			if other != place {
				f.Related = append(f.Related, finding.Related{Place: other, Note: "this also changed"})
			}
		}
		m.marks = append(m.marks, f)
	}
}

// markFindings leaves out validate's, which the editor has already.
func (m *marker) markFindings() {
	for _, f := range m.findings[len(m.headChecked.Findings):] {
		if m.head == nil {
			f.Place = m.atKey("name")
		}
		m.mark(f, f.Place)
	}
}

func (m *marker) markLosses() {
	m.Verdict.Qualifier = "" // up needs none, and stacks with the same loss then share a mark
	for _, loss := range guard.Grouped(m.Verdict.Losses) {
		group, names := m.Verdict, strings.Split(loss.Name, ", ")
		group.Losses = slices.DeleteFunc(slices.Clone(group.Losses), func(other guard.Loss) bool {
			return other.Owner != loss.Owner || other.Op != loss.Op || other.Name != loss.Name && !slices.Contains(names, other.Name)
		})
		f := finding.Finding{
			Rule: loss.Rule, Severity: finding.Warning, Resource: loss.Owner,
			Message: "compared with HEAD, a deployment would " + loss.Action() + ": " + loss.Why,
			Hint:    "undo the edit, or deploy with " + strings.Join(group.Flags(), " "),
		}
		renamed := slices.IndexFunc(m.Verdict.Renames, func(r guard.Rename) bool { return r.From == loss.Owner })
		switch {
		case m.head == nil:
			f.Hint = "restore " + load.StackFileName(m.Location.Stack) + ", or destroy the stack first"
			m.mark(f, m.atKey("name"))
		case m.abandonedBy != "":
			f.Hint = ruleAbandons.Fix
			m.mark(f, m.atKey(m.abandonedBy))
		case loss.OfOutputs():
			m.mark(f, m.atKey("outputs"))
		case renamed >= 0:
			rename := m.Verdict.Renames[renamed]
			f.Hint, f.Fixes = m.keepByAlias(rename)
			m.mark(f, m.locate(rename.To, ""))
		default:
			m.mark(f, m.placesOf(loss.Owner, m.causes[loss.URN], nil)...)
		}
	}
}

// keepByAlias has no fix for a resource that has aliases already.
func (m *marker) keepByAlias(rename guard.Rename) (hint string, fixes []finding.Fix) {
	aliases := load.Get(load.Parse("", []byte(rename.Aliases)).Root, "options", "aliases")
	path := []string{"resources", m.headChecked.Evaluation.Program.FindResource(rename.To).Key.Value, "options", "aliases"}
	if edit, err := yamledit.Insert(m.blueprint.Project, path, aliases); err == nil {
		fixes = []finding.Fix{{Title: "Add an alias for " + kit.Quote(rename.From), Edits: []finding.Edit{edit}}}
	}
	alias := aliases.Content[0]
	alias.Style = yaml.FlowStyle
	written, _ := yaml.Marshal(alias) // it was just parsed
	return fmt.Sprintf("if %s was renamed to %s, add %s to its options.aliases", rename.From, rename.To, bytes.TrimSpace(written)), fixes
}

func (m *marker) markAccess() {
	for _, entry := range access.Condense(m.Access.Gained) {
		if m.head == nil || entry.Counted() {
			continue
		}
		f := finding.Finding{Rule: ruleNewAccess.Name, Severity: Notice, Resource: entry.Owner, Message: "new access compared with HEAD"}
		if entry.Outsider != "" {
			f.Severity, f.Message = finding.Warning, f.Message+" ("+string(entry.Outsider)+")"
		}
		f.Message += ": " + entry.Sentence(true, func(text string) string { return text })
		m.mark(f, m.placesOf(entry.Owner, m.causes[entry.URN], func(text string) bool { return namesParty(text, entry) })...)
	}
}

// namesParty reports whether a written value is the account, range or resource at the other end of an entry.
func namesParty(text string, entry access.Entry) bool {
	const shortestAddress = len("::/0")
	if reference, found := strings.CutPrefix(text, "${"); found {
		name := reference[:strings.IndexAny(reference+"}", ".[}")]
		return name != entry.Owner && entry.Involves(name)
	}
	return len(text) >= shortestAddress && (text == entry.Account || text == entry.Range.String() ||
		text != entry.Owner && (slices.Contains(strings.Fields(entry.Who), text) || slices.Contains(strings.Fields(entry.What), text)))
}
