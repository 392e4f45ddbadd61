package plan

import (
	"cmp"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
)

// edit is a value in the working tree, and the base's in its place. Either may be nil.
type edit struct {
	file     *load.File
	key      *yaml.Node
	now, was *yaml.Node
}

// placesOf gives the narrowest places that were edited to bring about a change to a resource.
// If meant is not nil, it prefers the new values that meant picks.
func (m *marker) placesOf(owner string, causes []Cause, meant func(text string) bool) (places []finding.Place) {
	written := m.headChecked.Evaluation.Program.FindResource(owner)
	if written == nil {
		return []finding.Place{m.atKey("resources")}
	}
	var edits []edit
	for _, cause := range causes {
		if found := m.editsOf(written, cause.Input); len(found) > 0 {
			edits = append(edits, found...)
		} else if !cause.Removed {
			places = append(places, cause.Place)
		}
	}
	searched := edits
	if len(edits) == 0 { // a new resource, or a new child of one
		for key := range load.Pairs(load.Get(written.Node, "properties")) {
			searched = append(searched, m.editsOf(written, key.Value)...)
		}
	}
	for _, e := range searched {
		if node := e.newValue(meant); node != nil {
			return []finding.Place{e.file.At(node)}
		}
	}
	for _, e := range edits {
		if place := e.narrowest(); !slices.Contains(places, place) {
			places = append(places, place)
		}
	}
	if len(places) == 0 {
		places = append(places, m.locate(owner, ""))
	}
	return places
}

// editsOf lists what was edited of an input: its own text, and the variables and config values behind it.
func (m *marker) editsOf(written *eval.Symbol, input string) (edits []edit) {
	if input == "" {
		return nil
	}
	e := edit{file: m.blueprint.Project, was: load.Get(resourcesOf(m.base)[written.Name], "properties", input)}
	if e.key, e.now = load.Entry(load.Get(written.Node, "properties"), input); e.now != nil && !load.Equal(e.now, e.was) {
		edits = append(edits, e)
	}
	for _, source := range m.changedSources(written.Name, input) {
		e := edit{file: source.File, key: source.Node, now: source.Node}
		if m.baseChecked.Evaluation != nil {
			was, _ := m.baseChecked.Evaluation.Source(source.Name)
			e.was = was.Node
		}
		edits = append(edits, e)
	}
	return edits
}

// parts lists the entries or items that differ from the base's.
func (e edit) parts() (parts []edit) {
	for key, value := range load.Pairs(e.now) {
		if was := load.Get(e.was, key.Value); !load.Equal(value, was) {
			parts = append(parts, edit{e.file, key, value, was})
		}
	}
	items, former := load.Items(e.now), load.Items(e.was)
	for i, item := range items {
		if slices.ContainsFunc(former, func(was *yaml.Node) bool { return load.Equal(item, was) }) {
			continue
		}
		part := edit{file: e.file, key: item, now: item}
		if len(items) == len(former) {
			part.was = former[i]
		}
		parts = append(parts, part)
	}
	return parts
}

// narrowest goes down for as long as only one part was edited.
func (e edit) narrowest() finding.Place {
	if parts := e.parts(); len(parts) == 1 && e.was != nil {
		return parts[0].narrowest()
	}
	if e.now.Kind == yaml.ScalarNode && e.now.Value != "" {
		return e.file.At(e.now)
	}
	if e.key.Kind == yaml.MappingNode && len(e.key.Content) > 0 { // a list's item starts at its first key
		return e.file.At(e.key.Content[0])
	}
	return e.file.At(e.key)
}

func (e edit) newValue(meant func(text string) bool) *yaml.Node {
	if meant == nil {
		return nil
	}
	if meant(load.Text(e.now)) {
		return e.now
	}
	for _, part := range e.parts() {
		if node := part.newValue(meant); node != nil {
			return node
		}
	}
	return nil
}

// atKey is a top-level key of the blueprint, or else its name.
func (m *marker) atKey(name string) finding.Place {
	key, _ := load.Entry(m.blueprint.Project.Root, name)
	first, _ := load.Entry(m.blueprint.Project.Root, "name")
	return m.blueprint.Project.At(cmp.Or(key, first))
}
