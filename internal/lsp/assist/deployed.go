package assist

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/urn"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/internal/schema"
	"github.com/secopslog/blueprint/internal/workspace"
)

// checkDeployed refuses a rename that is safe for the editor's text, but not for what a stack may have been deployed from.
func (s symbol) checkDeployed(ctx context.Context, name string) error {
	if s.section != "config" && !s.changesURN() {
		return nil
	}
	head, err := s.committed(ctx)
	switch {
	case err != nil:
		return err
	case s.section == "config":
		return s.checkStackFiles(head)
	}
	if rival := s.rival(s.Blueprint, name); rival != "" {
		return fmt.Errorf("%s has that name in the state or as an alias, so Pulumi could take one for the other. "+
			"Choose another name, or first rename that resource in every stack and remove its alias", kit.Quote(rival))
	}
	const removed = "%s has another resource with that name or alias, %s. In a stack that still has it, Pulumi would keep that one and delete this one. " +
		"Choose another name, or first deploy its removal to every stack and commit it"
	if rival := s.rival(head, name); rival != "" {
		return fmt.Errorf(removed, "the last commit", kit.Quote(rival))
	}
	saved, _ := load.Dir(s.Dir) // nil if it was never saved
	if rival := s.rival(saved, name); rival != "" {
		return fmt.Errorf(removed, "the saved file", kit.Quote(rival))
	}
	return nil
}

// committed returns the blueprint as HEAD has it, or nil.
func (b *blueprint) committed(ctx context.Context) (*load.Blueprint, error) {
	root := repoconfig.GitRoot(b.Dir)
	if root == "" || workspace.Head(ctx, root) == "" {
		return nil, nil
	}
	commit, err := workspace.OpenCommit(ctx, root, "HEAD")
	if err != nil {
		return nil, err
	}
	folder, err := filepath.Rel(root, b.Dir)
	if folder = filepath.ToSlash(folder); err != nil || !slices.Contains(commit.Folders(), folder) {
		return nil, err
	}
	found, err := commit.Load(ctx, []string{folder}, func(string) string { return b.Dir })
	if err != nil {
		return nil, err
	}
	return found[0], nil
}

// checkStackFiles refuses if a config key that others have may be set in a file that the rename cannot reach.
// That stack would get the key's default without a word.
func (s symbol) checkStackFiles(head *load.Blueprint) error {
	if head == nil || s.configKeys(head.Project, "config") == nil {
		return nil
	}
	const byHand = "rename the key by hand, in Pulumi.yaml and in every stack's config"
	if len(s.Stacks) == 0 {
		return errors.New("the blueprint has no stack config file here, so a stack that sets the key would lose its value: " + byHand)
	}
	for _, stack := range s.StackNames() {
		if head.Stack(stack) == nil {
			return fmt.Errorf("%s is not in git, so other copies of it would keep the old key: commit it first, or %s", load.StackFileName(stack), byHand)
		}
	}
	for _, stack := range head.StackNames() {
		if s.Stack(stack) == nil {
			return fmt.Errorf("%s is missing, so it would keep the old key: restore it or commit its removal first", load.StackFileName(stack))
		}
	}
	return nil
}

// rival finds, in a version of the blueprint that has this resource too, another that Pulumi would match with a name.
// Pulumi prefers a name to an alias, so it would keep that one in place of this.
func (s symbol) rival(version *load.Blueprint, name string) string {
	if version == nil {
		return ""
	}
	key, resource := s.entry()
	own, rival, present := namesOf(key, resource), "", false
	for otherKey, other := range load.Pairs(load.Get(version.Project.Root, "resources")) {
		switch names := namesOf(otherKey, other); {
		case s.typeOf(other) != s.typeOf(resource):
		case !present && slices.ContainsFunc(names, func(n string) bool { return slices.Contains(own, n) }):
			present = true
		case slices.Contains(names, name):
			rival = otherKey.Value
		}
	}
	if !present {
		return ""
	}
	return rival
}

// namesOf lists the names that a resource may have in a stack's state.
func namesOf(key, resource *yaml.Node) []string {
	names := []string{eval.LogicalName(key, resource)}
	for _, alias := range load.Items(load.Get(resource, "options", "aliases")) {
		if whole := urn.URN(load.Text(alias) + load.Text(load.Get(alias, "urn"))); whole.IsValid() {
			names = append(names, whole.Name())
		} else if name := load.Text(load.Get(alias, "name")); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func (b *blueprint) typeOf(resource *yaml.Node) *schema.Type {
	return b.catalog.Resolve(load.Text(load.Get(resource, "type")))
}
