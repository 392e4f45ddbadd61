package conformance

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/kit/kittest"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/internal/validate"
	"github.com/secopslog/blueprint/policy"
)

type faults []string

func (f *faults) unless(holds bool, format string, args ...any) {
	if !holds {
		*f = append(*f, fmt.Sprintf(format, args...))
	}
}

// declared checks what any entry says about itself.
func (f *faults) declared(entry *kit.Entry) {
	f.unless(entry.Summary != "" && entry.Example != "", "the entry needs a Summary and an Example")
	f.described("input ", entry.Inputs())
	f.described("output ", entry.Outputs())
}

func (f *faults) exampleValidates(t *testing.T, catalog *kit.Catalog, entry *kit.Entry) {
	dir, text := t.TempDir(), "name: conformance-example\nruntime: yaml\nresources:\n  "+strings.ReplaceAll(entry.Example, "\n", "\n  ")
	require.NoError(t, os.WriteFile(filepath.Join(dir, load.ProjectFile), []byte(text), 0o600))
	blueprint, err := load.Dir(dir)
	require.NoError(t, err)
	for _, found := range validate.Stack(catalog, blueprint, kittest.Stack, repoconfig.Settings{}).Findings {
		f.unless(found.Severity != finding.Error, "its Example does not validate: %s", found.Message)
	}
}

func (f *faults) described(path string, shape *kit.Shape) {
	for shape.Elem != nil {
		shape = shape.Elem
	}
	for _, field := range shape.Fields {
		f.unless(field.Description != "", "the %s%s has no description", path, field.Name)
		f.described(path+field.Name+".", field.Shape)
	}
}

// built checks one instance that constructMarked made.
func (f *faults) built(entry *kit.Entry, engine *kittest.Engine) {
	self := engine.Named(instance)
	aliased := slices.ContainsFunc(self.Aliases, func(a *pulumirpc.Alias) bool { return a.GetUrn() == formerURN })
	f.unless(self.Parent == parentURN && aliased && self.GetProtect() && self.GetRetainOnDelete() && slices.Contains(self.Dependencies, earlierURN),
		"the component ignores the caller's resource options")
	f.unless(kit.Text(self.Outputs, kit.VersionOutput) == cmp.Or(entry.Version, kit.Version), "the outputs are not registered with a kit.Stamp")

	// Children come after their parents.
	owners := map[string]*kit.Entry{string(self.URN): entry}
	for _, child := range children(engine) {
		f.unless(engine.Named(child.Name) == child, "two children are called %s, so a user cannot tell them apart", child.Name)
		f.unless(strings.HasPrefix(child.Name, instance+"-"), "the name %s does not start with the component's name, so two instances would collide", child.Name)
		switch owner := owners[child.Parent]; {
		case owner == nil:
			f.unless(false, "%s does not have the component as its parent", child.Name)
		case child.Custom:
			facts := owner.Type(child.Type)
			f.unless(child.Provider == providerRef, "%s does not use the caller's provider", child.Name)
			f.unless(facts != nil, "%s is a %s, which the entry does not list in Types", child.Name, child.Type)
			f.unless(facts == nil || !facts.Taggable || !takesTags(entry) || kit.Text(child.Inputs, "tags", markerTag) != "", "the tags do not reach %s", child.Name)
		default:
			i := slices.IndexFunc(owner.Components, func(e *kit.Entry) bool { return e.Token == child.Type })
			if i < 0 {
				f.unless(false, "%s is a %s, which the entry does not list in Components", child.Name, child.Type)
				return
			}
			owners[string(child.URN)] = owner.Components[i]
		}
	}
	for _, invoke := range engine.Invokes() {
		f.unless(invoke.Provider == providerRef, "the call of %s has no parent, so it does not use the caller's provider", invoke.Tok)
	}
}

// compliant runs the policies on one instance. A warning is a choice that an input allows.
func (f *faults) compliant(engine *kittest.Engine, options policy.Options) {
	var resources []policy.Resource
	for _, r := range engine.Resources() {
		resources = append(resources, policy.Resource{
			URN: string(r.URN), Type: r.Type, Parent: r.Parent, ID: r.ID, Inputs: policy.Known(r.Inputs), Outputs: policy.Known(r.Outputs),
		})
	}
	for _, found := range policy.Check(resources, options) {
		f.unless(found.Severity != finding.Error, "it breaks the policy %s: %s", found.Rule, found.Message)
	}
}

// covered checks that the cases together show every input, type and output at work.
func (f *faults) covered(entry *kit.Entry, cases []testCase, engines []*kittest.Engine) {
	for _, input := range entry.Inputs().FieldNames() {
		f.unless(slices.ContainsFunc(cases, func(c testCase) bool { return !c.inputs.Get(input).IsNull() }), "no test case sets the input %s", input)
	}
	made := map[string]bool{}
	for _, engine := range engines {
		for _, child := range children(engine) {
			made[child.Type] = true
		}
	}
	for _, facts := range entry.Types {
		f.unless(made[facts.Token], "no test case creates the declared type %s", facts.Token)
	}
	for _, nested := range entry.Components {
		f.unless(made[nested.Token], "no test case creates the listed component %s", nested.Token)
	}
	for _, output := range entry.Outputs().FieldNames() {
		f.unless(slices.ContainsFunc(engines, func(e *kittest.Engine) bool { return hasContent(e.Named(instance).Outputs.Get(output)) }),
			"the output %s is not registered with a value in any test case", output)
	}
}

func hasContent(v property.Value) bool {
	empty := v.IsNull() || v.IsString() && v.AsString() == "" || v.IsArray() && v.AsArray().Len() == 0 || v.IsMap() && v.AsMap().Len() == 0
	return !empty
}

func children(engine *kittest.Engine) []*kittest.Resource {
	return slices.DeleteFunc(engine.Resources(), func(r *kittest.Resource) bool { return r.Name == instance && !r.Custom })
}
