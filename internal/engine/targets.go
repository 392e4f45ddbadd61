package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/pulumi/pulumi/pkg/v3/resource/deploy"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/urn"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/internal/resource"
)

// resolveTargets turns names into the URNs of those resources and all their
// children, old and new. Pulumi's own targeting of a component leaves its
// children out, and only a preview of everything says what they will be.
func (s *Stack) resolveTargets(ctx context.Context, p *Preview) error {
	whole := *p
	whole.options.Analyzers = nil
	err := s.preview(ctx, &whole)
	// A failure elsewhere is a common reason to narrow a run.
	if _, refused := errors.AsType[RefusedError](err); err != nil && !errors.Is(err, ErrFailed) && (!refused || len(whole.Changes) == 0) {
		return err
	}
	if err == nil {
		p.Whole, p.wholeNotRetained = whole.Changes, whole.notRetained
	}
	tree := s.treeOf(whole.before, whole.Changes)

	chosen := map[string]bool{}
	for _, target := range p.options.Targets {
		match, err := resolveOne(tree, target)
		if err != nil {
			return fmt.Errorf("--target %w", err)
		}
		chosen[match] = true
	}
	var urns []string
	for i := range tree.Changes {
		change := &tree.Changes[i]
		for ancestor := range resource.Lineage(tree.Find(change.URN), tree.Parent) {
			if chosen[ancestor.URN] {
				urns = append(urns, change.URN)
			}
		}
	}
	p.targets = targetsOf(slices.Compact(slices.Sorted(slices.Values(urns))), whole.before, p.options.Refresh)
	return cmp.Or(checkDefaultProviders(&whole, p.targets), checkRenames(tree, whole.before, p.targets))
}

// checkRenames refuses to rename a target without the resources that depend on it. Pulumi would
// keep it under its old name for them too, and write an invalid state.
func checkRenames(tree *resource.Tree, before []*Resource, targets deploy.UrnTargets) error {
	isRenamed := func(text string) bool {
		change := tree.Find(text)
		return change != nil && change.URN != text && targets.Contains(urn.URN(change.URN))
	}
	var names []string
	for _, old := range before {
		if isLeftOut(old, targets) && (isRenamed(old.Parent) || slices.ContainsFunc(old.Dependencies, isRenamed)) {
			names = append(names, tree.NameFor(ownerOf(tree, old.URN)))
		}
	}
	return needsTargets(names)
}

// checkLeftOut refuses a run that Pulumi accepts, but that goes wrong for want of a resource that is left out.
func (s *Stack) checkLeftOut(p *Preview) error {
	tree, run := s.treeOf(p.before, slices.Concat(p.Changes, p.Whole)), resource.NewTree(s.definition.Catalog, p.Changes)
	var names []string
	for _, needed := range slices.Concat(replacedLeftOut(p), unresolvedLeftOut(run, p), strandedLeftOut(run, p)) {
		names = append(names, tree.NameFor(ownerOf(tree, needed)))
	}
	return needsTargets(names)
}

// replacedLeftOut lists what Pulumi replaces because a target is deleted before its replacement.
// It would come back with its old inputs, which refer to what was deleted.
func replacedLeftOut(p *Preview) (urns []string) {
	for _, change := range p.Changes {
		if change.Op == Replace && change.Old != nil && isLeftOut(change.Old, p.targets) {
			urns = append(urns, change.URN)
		}
	}
	return urns
}

// unresolvedLeftOut lists the components whose unknown outputs reach a target. An output that needs a new or
// renamed child stays unknown while that is left out, and Pulumi would send its placeholder to AWS.
func unresolvedLeftOut(run *resource.Tree, p *Preview) (urns []string) {
	for _, change := range p.Changes {
		if change.New == nil || !property.New(change.New.Inputs).HasComputed() {
			continue
		}
		for _, dependency := range change.New.Dependencies {
			if used := run.Find(dependency); used != nil && used.New != nil && !used.New.Custom &&
				isLeftOut(used.New, p.targets) && property.New(used.New.Outputs).HasComputed() {
				urns = append(urns, used.URN)
			}
		}
	}
	return urns
}

// strandedLeftOut lists what still depends on a target that has left the blueprint. Pulumi keeps
// the target for their sake, but deletes its children.
func strandedLeftOut(run *resource.Tree, p *Preview) (urns []string) {
	whole := resource.NewTree(run.Catalog, p.Whole)
	stays := func(c *Change) bool { return c == nil || c.Op != Delete || c.Retains() }
	isDeleted := func(text string) bool {
		target := run.Find(text)
		if target == nil || !p.targets.Contains(urn.URN(text)) {
			return false
		}
		parts := run.Parts(target) // They tell if the preview of everything has failed.
		return !stays(whole.Find(text)) || len(parts) > 0 && !slices.ContainsFunc(parts, stays)
	}
	for _, old := range p.before {
		if isLeftOut(old, p.targets) && slices.ContainsFunc(old.Dependencies, isDeleted) {
			urns = append(urns, old.URN)
		}
	}
	return urns
}

// isLeftOut is false of providers and stack references, which are part of every run.
func isLeftOut(old *Resource, targets deploy.UrnTargets) bool {
	return !resource.IsBuiltIn(old.Type) && !targets.Contains(urn.URN(old.URN))
}

// checkDefaultProviders refuses to leave a resource out of the replacement of its default provider. Pulumi
// would delete the old provider all the same, and write an invalid state.
func checkDefaultProviders(whole *Preview, targets deploy.UrnTargets) error {
	next := map[string]string{}
	for _, change := range whole.Changes {
		if change.New != nil && change.Op != Drift && strings.HasPrefix(nameOf(change.New.Provider), "default") {
			next[change.New.Provider] = change.New.ProviderID
		}
	}
	for _, old := range whole.before {
		if id, used := next[old.Provider]; used && whole.operation == Up && id != old.ProviderID && !targets.Contains(urn.URN(old.URN)) {
			return RefusedError{"the change of region or account also moves " + old.Name + ", which is not a target, so nothing was changed\nLeave out --target."}
		}
	}
	return nil
}

// targetsOf works around the refresh before an update, which refuses a target that is not yet in
// the state unless it is a pattern. The pattern urn*:REST matches only urn:REST.
func targetsOf(urns []string, before []*Resource, refresh bool) deploy.UrnTargets {
	if !refresh || slices.ContainsFunc(urns, func(text string) bool { return strings.Contains(text, "*") }) {
		literals := make([]urn.URN, len(urns))
		for i, text := range urns {
			literals[i] = urn.URN(text)
		}
		return deploy.NewUrnTargetsFromUrns(literals)
	}
	for i, text := range urns {
		if !slices.ContainsFunc(before, func(old *Resource) bool { return old.URN == text }) {
			urns[i] = strings.Replace(text, ":", "*:", 1)
		}
	}
	targets := deploy.NewUrnTargets(urns)
	targets.Contains("") // compiles the patterns, which is not safe once goroutines share them
	return targets
}

// treeOf holds every resource of the state, under its name there, and every one that a preview reached.
func (s *Stack) treeOf(before []*Resource, previewed []Change) *resource.Tree {
	var changes []Change
	for _, old := range before {
		changes = append(changes, newChange(Delete, old, nil))
	}
	return resource.NewTree(s.definition.Catalog, append(changes, previewed...))
}

// resolveOne gives the URN of the only resource that a name stands for.
func resolveOne(tree *resource.Tree, name string) (string, error) {
	switch matches := tree.Resolve(name); {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return "", fmt.Errorf("%q matches several resources; give one of their URNs:\n  %s", name, strings.Join(matches, "\n  "))
	case tree.Nearest(name) != "":
		return "", fmt.Errorf("%q matches no resource; did you mean %q?", name, tree.Nearest(name))
	}
	return "", fmt.Errorf("%q matches no resource; give a resource's name or URN", name)
}

// explainTargets replaces the engine's complaints about resources that were left out of --target,
// whose advice is for another program. It returns nil if there are none.
func (s *Stack) explainTargets(p *Preview) error {
	complaint := regexp.MustCompile(`(?s)'(urn:[^']*)' (?:will be destroyed but was|which was was) not specified in --target list`)
	tree := s.treeOf(p.before, slices.Concat(p.Changes, p.Whole))
	var names []string
	p.Diagnostics = slices.DeleteFunc(p.Diagnostics, func(d Diagnostic) bool {
		// An untargeted resource cannot wait for a former dependency that now depends on it.
		if strings.HasPrefix(d.Message, "Duplicate resource URN") && p.Whole != nil {
			users := untargetedUsers(tree, p, d.URN)
			names = append(names, users...)
			return users != nil
		}
		match := complaint.FindStringSubmatch(d.Message)
		if match == nil {
			return false
		}
		name := match[1]
		if change := tree.Find(name); change != nil {
			name = tree.NameFor(tree.Owner(change))
		} else if strings.HasPrefix(nameOf(name), "default") { // a provider, which goes once its resources do
			return true
		}
		names = append(names, name)
		return true
	})
	return needsTargets(names)
}

// needsTargets asks for more targets. It returns nil if there are none.
func needsTargets(names []string) error {
	if names == nil {
		return nil
	}
	var flags []string
	for _, name := range names {
		flags = append(flags, shellquote.Join("--target", name))
	}
	return RefusedError{"the targets cannot be changed without changing other resources too, so nothing was changed\n" +
		"Leave out --target, or add: " + strings.Join(slices.Compact(slices.Sorted(slices.Values(flags))), " ")}
}

// untargetedDependencies names, for each of the blueprint's resources that is left out, those that it depends on in the state.
// It must wait for them: Pulumi otherwise registers them itself, and fails when the program gets to them.
func untargetedDependencies(tree *resource.Tree, p *Preview) map[string][]string {
	names := map[string][]string{}
	for user, used := range untargetedUses(tree, p) {
		if !slices.Contains(names[user.Name], used.Name) {
			names[user.Name] = append(names[user.Name], used.Name)
		}
	}
	for _, change := range tree.Changes { // A target of another type can have the same name, and would store the dependency.
		if p.targets.Contains(urn.URN(change.URN)) && ownerOf(tree, change.URN).URN == change.URN {
			delete(names, change.Name)
		}
	}
	return names
}

// untargetedUsers names the resources that are left out, and that depend in the state on a part of the given one.
func untargetedUsers(tree *resource.Tree, p *Preview, usedURN string) (names []string) {
	for user, used := range untargetedUses(tree, p) {
		if used == ownerOf(tree, usedURN) {
			names = append(names, tree.NameFor(user))
		}
	}
	return names
}

// untargetedUses yields the owners on both ends of each dependency that a resource which is left out has in the state.
func untargetedUses(tree *resource.Tree, p *Preview) iter.Seq2[*Change, *Change] {
	return func(yield func(user, used *Change) bool) {
		for _, old := range p.before {
			if p.targets.Contains(urn.URN(old.URN)) {
				continue
			}
			user := ownerOf(tree, old.URN)
			for _, dependency := range append([]string{old.Parent, old.Provider}, old.Dependencies...) {
				if used := ownerOf(tree, dependency); used != nil && used != user && !yield(user, used) {
					return
				}
			}
		}
	}
}

func ownerOf(tree *resource.Tree, text string) *Change {
	if change := tree.Find(text); change != nil {
		return tree.Owner(change)
	}
	return nil
}
