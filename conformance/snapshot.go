package conformance

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/kit/kittest"
	"github.com/secopslog/blueprint/internal/sandbox"
)

// recorded is a resource in a snapshot.
type recorded struct {
	Name                string         `json:"name"`
	Type                string         `json:"type"`
	Parent              string         `json:"parent,omitempty"`
	Inputs              map[string]any `json:"inputs,omitempty"`
	Outputs             map[string]any `json:"outputs,omitempty"`
	Aliases             []string       `json:"aliases,omitempty"`
	DependsOn           []string       `json:"dependsOn,omitempty"`
	DeletedWith         string         `json:"deletedWith,omitempty"`
	DeleteBeforeReplace bool           `json:"deleteBeforeReplace,omitempty"`
	ReplaceOnChanges    []string       `json:"replaceOnChanges,omitempty"`
	IgnoreChanges       []string       `json:"ignoreChanges,omitempty"`
	Protect             bool           `json:"protect,omitempty"`
	RetainOnDelete      bool           `json:"retainOnDelete,omitempty"`
}

func (r recorded) String() string { return r.Name + " (" + r.Type + ")" }

func snapshotOf(engine *kittest.Engine) []recorded {
	var snapshot []recorded
	for _, r := range engine.Resources() {
		entry := recorded{
			Name: r.Name, Type: r.Type, Parent: kit.LastPart(r.Parent), Inputs: r.Object.AsMap(), DeletedWith: kit.LastPart(r.DeletedWith),
			DeleteBeforeReplace: r.DeleteBeforeReplace, ReplaceOnChanges: r.ReplaceOnChanges, IgnoreChanges: r.IgnoreChanges,
			Protect: r.GetProtect(), RetainOnDelete: r.GetRetainOnDelete(),
		}
		if !r.Custom {
			entry.Outputs = kittest.Encode(r.Outputs.Delete(kit.VersionOutput)).AsMap()
		}
		for _, alias := range r.Aliases {
			entry.Aliases = append(entry.Aliases, cmp.Or(alias.GetSpec().GetName(), alias.GetSpec().GetType()))
		}
		if r.FirstName != r.Name && !slices.Contains(entry.Aliases, r.FirstName) { // It inherits its parent's alias.
			entry.Aliases = append(entry.Aliases, r.FirstName)
		}
		for _, dependency := range r.Dependencies {
			entry.DependsOn = append(entry.DependsOn, kit.LastPart(dependency))
		}
		slices.Sort(entry.DependsOn)
		snapshot = append(snapshot, entry)
	}
	slices.SortFunc(snapshot, func(a, b recorded) int { return cmp.Compare(a.String(), b.String()) })
	return snapshot
}

func checkSnapshot(t *testing.T, catalog *kit.Catalog, path string, now []recorded) {
	text, err := json.MarshalIndent(now, "", "  ")
	require.NoError(t, err)
	text = append(text, '\n')
	golden, err := os.ReadFile(path)
	var before []recorded
	if !errors.Is(err, fs.ErrNotExist) {
		require.NoError(t, errors.Join(err, json.Unmarshal(golden, &before)))
	}

	effects := effectsOnLiveStacks(catalog, before, now)
	switch update := os.Getenv("UPDATE"); {
	case string(golden) == string(text):
	case golden == nil && update == "":
		t.Errorf("%s is missing; UPDATE=1 writes it", path)
	case len(effects.renamed) > 0:
		t.Errorf("%s: these children look renamed, which would delete their resources. Pass b.Renamed(OLD_SUFFIX) to each:\n  %s",
			path, strings.Join(effects.renamed, "\n  "))
	case len(effects.destroyed) > 0 && update != "destructive":
		t.Errorf("%s: on live stacks this change would\n  %s\nIf that is intended, accept it with UPDATE=destructive and say so in the changelog.",
			path, strings.Join(effects.destroyed, "\n  "))
	case update != "":
		require.NoError(t, os.WriteFile(path, text, 0o644))
	default:
		assert.Equal(t, string(golden), string(text), "%s changed. Nothing would be replaced or deleted; UPDATE=1 accepts it.", path)
	}
}

type effects struct{ renamed, destroyed []string }

func effectsOnLiveStacks(catalog *kit.Catalog, before, now []recorded) (found effects) {
	continues := func(next, old recorded) bool {
		return (next.Name == old.Name || slices.Contains(next.Aliases, old.Name)) && (next.Type == old.Type || slices.Contains(next.Aliases, old.Type))
	}
	for _, old := range before {
		kept := slices.IndexFunc(now, func(next recorded) bool { return continues(next, old) })
		lookalike := slices.IndexFunc(now, func(next recorded) bool {
			return next.Type == old.Type && !slices.ContainsFunc(before, func(other recorded) bool { return continues(next, other) })
		})
		switch {
		case kept >= 0 && now[kept].Aliases == nil && parentType(before, old) != parentType(now, now[kept]):
			found.destroyed = append(found.destroyed, fmt.Sprintf("replace %s because its parent is now %s", old, now[kept].Parent))
		case kept >= 0:
			if inputs := replacingInputs(catalog, old, now[kept]); len(inputs) > 0 {
				found.destroyed = append(found.destroyed, fmt.Sprintf("replace %s because of %s", old, strings.Join(inputs, ", ")))
			}
		case lookalike >= 0:
			found.renamed = append(found.renamed, fmt.Sprintf("%s is now %s", old, now[lookalike].Name))
		default:
			found.destroyed = append(found.destroyed, fmt.Sprintf("delete %s", old))
		}
	}
	return found
}

// parentType is the part of a resource's URN that tells a nested component's children from the outer one's.
func parentType(snapshot []recorded, r recorded) string {
	if i := slices.IndexFunc(snapshot, func(parent recorded) bool { return parent.Name == r.Parent }); i >= 0 && r.Parent != instance {
		return snapshot[i].Type
	}
	return ""
}

func replacingInputs(catalog *kit.Catalog, old, next recorded) []string {
	changed, replacing := sandbox.Compare(catalog.ResourceType(next.Type), kittest.Values(old.Inputs), kittest.Values(next.Inputs), property.Map{})
	return slices.DeleteFunc(changed, func(input string) bool {
		return slices.Contains(next.IgnoreChanges, input) || !slices.Contains(replacing, input) && !slices.Contains(next.ReplaceOnChanges, input)
	})
}
