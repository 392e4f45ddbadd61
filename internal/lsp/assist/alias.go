package assist

import (
	"cmp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/schema"
	"github.com/secopslog/blueprint/internal/yamledit"
)

// keepIdentity returns the edit, if one is needed, by which a renamed resource stays the one that is deployed.
func (s symbol) keepIdentity(name string) ([]finding.Edit, error) {
	_, resource := s.entry()
	text := string(s.Project.Text)
	edited, err := text, error(nil)
	former := yamledit.Text(cmp.Or(load.Text(load.Get(resource, "name")), strings.ReplaceAll(s.key, "$", "$$")))
	switch {
	case s.changesURN():
		edited, err = s.addAlias(former, name)
	case s.isStackReference():
		edited, err = s.keepStackReference(former)
	}
	if err != nil || edited == text {
		return nil, err
	}
	return []finding.Edit{yamledit.Diff(s.Project.Name, text, edited)}, nil
}

func (s symbol) isStackReference() bool {
	_, resource := s.entry()
	return s.section == "resources" && load.Text(load.Get(resource, "type")) == schema.StackReference
}

// keepStackReference writes out what the key stood for: the name in the state, since Pulumi gives a StackReference
// no aliases, and the stack to read.
func (s symbol) keepStackReference(former *yaml.Node) (text string, err error) {
	_, resource := s.entry()
	if text = string(s.Project.Text); load.Get(resource, "name") == nil {
		text, err = yamledit.AddTo(text, yamledit.Path{"resources", s.key, "name"}, former, "properties", "options")
	}
	if r, evaluated := s.evaluate("").Lookup(s.key).Data.(*eval.Resource); err == nil && evaluated && r.Inputs.Field("name") == nil {
		return yamledit.AddTo(text, yamledit.Path{"resources", s.key, "properties", "name"}, yamledit.Text(s.key), "options")
	}
	return text, err
}

// addAlias keeps the earlier aliases too, since some stack may not have been deployed since.
func (s symbol) addAlias(former *yaml.Node, name string) (text string, err error) {
	_, resource := s.entry()
	text = string(s.Project.Text)
	path, alias := yamledit.Path{"resources", s.key, "options", "aliases"}, yamledit.Mapping(yamledit.Text("name"), former)
	aliases := path.Follow(s.Project.Root)
	switch back := aliasNamed(resource, name); {
	case aliases == nil:
		return yamledit.AddTo(text, path, yamledit.List(alias))
	case aliasNamed(resource, former.Value) != nil:
	case back != nil && former.Style == 0:
		text = yamledit.Apply(text, []finding.Edit{textOf(s.Project).whole(back).replace(former.Value)})
	default:
		text, err = yamledit.Append(text, path, alias)
	}
	// An alias with no name has the resource's own, which was the old one.
	for i, earlier := range aliases.Content {
		if err == nil && earlier.Kind == yaml.MappingNode && load.Get(earlier, "name") == nil && load.Get(earlier, "urn") == nil {
			text, err = yamledit.AddTo(text, append(slices.Clip(path), i, "name"), former)
		}
	}
	return text, err
}

// aliasNamed finds the name of a resource's alias that gives only that name.
func aliasNamed(resource *yaml.Node, name string) *yaml.Node {
	for _, alias := range load.Items(load.Get(resource, "options", "aliases")) {
		if given := load.Get(alias, "name"); len(alias.Content) == 2 && load.Text(given) == name {
			return given
		}
	}
	return nil
}
