package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	pkgresource "github.com/pulumi/pulumi/pkg/v3/resource"
	"github.com/pulumi/pulumi/pkg/v3/resource/stack"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/config"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
)

// transplanter copies resources into another stack's snapshot, under that stack's URNs.
type transplanter struct {
	*Move
	root      resource.URN
	present   map[resource.URN]*pkgresource.State
	renamed   map[resource.URN]resource.URN
	providers map[string]string // references, from the source's to the destination's
}

// transplant adds the resources and their providers to the destination's snapshot.
func (m *Move) transplant() error {
	snapshot, id := m.to.snapshot, m.to.ID()
	root, err := stack.GetRootStackResource(snapshot)
	if err != nil {
		return err
	}
	if root == nil {
		root = stack.CreateRootStackResource(tokens.QName(id.Stack), tokens.PackageName(id.Project))
		snapshot.Resources = slices.Insert(snapshot.Resources, 0, root)
	}
	t := transplanter{m, root.URN, map[resource.URN]*pkgresource.State{}, map[resource.URN]resource.URN{}, map[string]string{}}
	for _, state := range snapshot.Resources {
		if !state.Delete {
			t.present[state.URN] = state
		}
	}
	top := m.moving[0]
	if there := t.present[t.urnOf(top)]; there != nil && isCopyOf(there, top) {
		m.Resumed = true
		return nil
	}
	stamp(top)
	for _, state := range m.moving {
		if t.present[t.urnOf(state)] != nil {
			return t.taken(state)
		}
		if err := t.bringProvider(state.Provider); err != nil {
			return err
		}
		t.add(state)
	}
	return nil
}

func (t transplanter) taken(state *pkgresource.State) error {
	advice := "Rename one of them first, with an alias."
	if t.from.keptBefore > 0 {
		advice = fmt.Sprintf("To cancel the move:\n  blueprint stack restore %d %s", t.from.keptBefore, t.from.Arguments())
	}
	return RefusedError{fmt.Sprintf("stack %s already has a resource named %s, so nothing was moved\n%s", t.to.ID(), state.URN.Name(), advice)}
}

// urnOf leaves the type of a parent that stays out of the URN.
func (t transplanter) urnOf(state *pkgresource.State) resource.URN {
	var parentType tokens.Type
	if parent, moves := t.renamed[state.Parent]; moves {
		parentType = parent.QualifiedType()
	}
	return resource.NewURN(t.root.Stack(), t.root.Project(), parentType, state.Type, state.URN.Name())
}

func (t transplanter) add(original *pkgresource.State) {
	rename := func(urn resource.URN) resource.URN { return t.renamed[urn] } // empty for what stays
	renameAll := func(urns []resource.URN) (renamed []resource.URN) {
		for _, urn := range urns {
			if rename(urn) != "" {
				renamed = append(renamed, rename(urn))
			}
		}
		return renamed
	}
	state := original.Copy()
	state.URN, state.Provider, state.Aliases = t.urnOf(original), t.providers[original.Provider], nil
	if state.Parent = rename(original.Parent); state.Parent == "" && original.Parent != "" {
		state.Parent = t.root
	}
	state.DeletedWith, state.ViewOf = rename(original.DeletedWith), rename(original.ViewOf)
	state.Dependencies, state.ReplaceWith = renameAll(original.Dependencies), renameAll(original.ReplaceWith)
	state.PropertyDependencies = maps.Clone(original.PropertyDependencies)
	for key, urns := range state.PropertyDependencies {
		state.PropertyDependencies[key] = renameAll(urns)
	}
	t.renamed[original.URN] = state.URN
	if providers.IsProviderType(state.Type) {
		t.providers[referenceTo(original)] = referenceTo(state)
	}
	t.to.snapshot.Resources = append(t.to.snapshot.Resources, state)
}

func referenceTo(provider *pkgresource.State) string {
	return string(provider.URN) + resource.URNNameDelimiter + string(provider.ID)
}

// bringProvider copies a provider, or takes the destination's of that name. The source keeps its own.
func (t transplanter) bringProvider(reference string) error {
	if reference == "" || t.providers[reference] != "" {
		return nil
	}
	// The state's integrity was checked, so it is there.
	provider := t.from.snapshot.Resources[slices.IndexFunc(t.from.snapshot.Resources, func(state *pkgresource.State) bool { return referenceTo(state) == reference })]
	there := t.present[t.urnOf(provider)]
	var differing []string
	switch pkg := string(providers.GetProviderPackage(provider.Type)); {
	case there != nil:
		differing = differingSettings(provider.Inputs, there.Inputs)
	case providers.IsDefaultProvider(provider.URN) && pkg == "aws":
		for _, key := range []string{"profile", "region"} {
			wanted := t.to.setting(pkg, key)
			if had := provider.Inputs[resource.PropertyKey(key)]; wanted != "" && had.IsString() && had.StringValue() != wanted {
				differing = append(differing, key)
			}
		}
		// A role decides the account. The state spells it otherwise than a stack file, so the two files are compared.
		for _, key := range []string{"assumeRole", "assumeRoleWithWebIdentity"} {
			if t.from.definition.StackFile != nil && t.from.setting(pkg, key) != t.to.setting(pkg, key) {
				differing = append(differing, key)
			}
		}
	}
	switch {
	case differing != nil:
		name := "provider " + provider.URN.Name()
		if providers.IsDefaultProvider(provider.URN) {
			name = fmt.Sprintf("default %s provider", providers.GetProviderPackage(provider.Type))
		}
		return RefusedError{fmt.Sprintf("the %s has a different %s in stack %s, so nothing was moved\n"+
			"The next deployment of that stack could replace the resources, or look for them in another account.\n"+
			"Give that stack the same settings. If it is already deployed, deploy them with its blueprint as it was before the move.",
			name, strings.Join(differing, ", "), t.to.ID())}
	case there != nil:
		t.providers[reference] = referenceTo(there)
	default:
		t.add(provider)
	}
	return nil
}

// setting reads a provider's setting from the stack file, with its secrets hidden.
func (s *side) setting(pkg, key string) string {
	value, _ := s.definition.settings.Config[config.MustMakeKey(pkg, key)].Value(config.BlindingCrypter) // which cannot fail
	return value
}

// differingSettings leaves out those that cannot lead to another place.
func differingSettings(a, b resource.PropertyMap) (names []string) {
	difference := a.Diff(b)
	if difference == nil {
		return nil
	}
	for _, key := range difference.ChangedKeys() {
		if key != "defaultTags" && key != "version" && !strings.HasPrefix(string(key), "__") {
			names = append(names, string(key))
		}
	}
	return names
}
