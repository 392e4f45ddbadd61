package assist

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/yamledit"
)

// PrepareRename returns the name at a position and where it is, or says why it cannot be renamed.
func (a *Assistant) PrepareRename(file string, at finding.Position) (string, Range, error) {
	s, where, err := a.renamable(file, at)
	if err != nil {
		return "", where, err
	}
	return s.name(), where, nil
}

// Rename returns the edits that give what is at a position another name, and delete or replace nothing that is deployed.
func (a *Assistant) Rename(ctx context.Context, file string, at finding.Position, name string) ([]finding.Edit, error) {
	s, _, err := a.renamable(file, at)
	if err != nil || name == s.name() {
		return nil, err
	}
	edits, err := a.rename(ctx, s, name)
	if err != nil {
		return nil, fmt.Errorf("cannot rename %s to %s: %w", kit.Quote(s.name()), kit.Quote(name), err)
	}
	return edits, nil
}

func (s symbol) name() string {
	if s.inState {
		_, resource := s.entry()
		return load.Text(load.Get(resource, "name"))
	}
	return s.key
}

// changesURN reports whether a rename changes the name that Pulumi knows a resource by.
func (s symbol) changesURN() bool {
	_, resource := s.entry()
	return s.section == "resources" && !s.isStackReference() && (s.inState || load.Text(load.Get(resource, "name")) == "")
}

func (a *Assistant) renamable(file string, at finding.Position) (symbol, Range, error) {
	var symbols []symbol
	var where Range
	if p := a.placeAt(file, at); p != nil {
		symbols, where = a.symbolsAt(p, at)
	}
	switch len(symbols) {
	case 0:
		return symbol{}, where, errors.New("only a resource, a variable, a config key or a stack output can be renamed")
	case 1:
	default:
		return symbol{}, where, errors.New("this name is in several blueprints: rename it in the Pulumi.yaml of one")
	}
	if err := a.obstacle(symbols[0]); err != nil {
		return symbol{}, where, fmt.Errorf("cannot rename %s: %w", kit.Quote(symbols[0].name()), err)
	}
	return symbols[0], where, nil
}

// obstacle says what keeps a symbol from having any other name.
func (a *Assistant) obstacle(s symbol) error {
	files := []*load.File{s.salvaged, s.Project}
	for _, stack := range s.Stacks {
		files = append(files, stack.File)
	}
	if s.changesURN() {
		files = append(files, a.settings(s.Dir))
	}
	// What is left out of such a file may name the symbol.
	if i := slices.IndexFunc(files, func(file *load.File) bool { return file != nil && len(file.Findings) > 0 }); i >= 0 {
		return fmt.Errorf("fix the YAML at %s:%d first", path.Base(files[i].Name), files[i].Findings[0].Line)
	}
	switch {
	case s.definitions() == nil && !s.catalog.IsProviderKey(s.key):
		return fmt.Errorf("the blueprint %s does not define it", kit.Quote(s.Name()))
	case s.section == "config" && strings.Contains(s.key, ":"):
		return errors.New("it is not one of this project's own config keys")
	case s.section == "config" && s.hasDottedKey(s.key):
		return errors.New("a config key with periods is both a name and a path to Pulumi, so rename it by hand")
	case s.inState && s.isStackReference():
		return errors.New("a StackReference cannot have an alias; rename its key instead")
	case s.section == "outputs":
		if readers := a.readers(s); readers != nil {
			return fmt.Errorf("the blueprint %s reads it, and its deployed stacks need the old name. "+
				"Add an output with the new name and deploy it, change and deploy the readers, then remove the old output", kit.Quote(readers[0].Name()))
		}
	}
	return nil
}

func (b *blueprint) hasDottedKey(name string) bool {
	for key := range load.Pairs(load.Get(b.Project.Root, "config")) {
		if strings.HasPrefix(b.configName(key.Value), name+".") {
			return true
		}
	}
	return strings.Contains(name, ".")
}

func (a *Assistant) rename(ctx context.Context, s symbol, name string) ([]finding.Edit, error) {
	if err := s.checkName(name); err != nil {
		return nil, err
	}
	if err := s.checkDeployed(ctx, name); err != nil {
		return nil, err
	}
	var edits []finding.Edit
	for _, where := range slices.Concat(s.definitions(), s.usesWithin()) {
		edits = append(edits, where.replace(name))
	}
	if s.section == "resources" {
		keeping, err := s.keepIdentity(name)
		if err != nil {
			return nil, err
		}
		edits = append(edits, keeping...)
	}
	if s.changesURN() {
		waivers, err := a.renameInWaivers(s, name)
		if err != nil {
			return nil, err
		}
		edits = append(edits, waivers...)
	}
	return edits, a.verify(ctx, s, edits)
}

// checkName allows only what needs no quotes or escapes, wherever it is written.
func (s symbol) checkName(name string) error {
	for i, r := range name {
		if !unicode.IsLetter(r) && r != '_' && (i == 0 || !unicode.IsDigit(r) && r != '-') {
			return errors.New("start the name with a letter, and use only letters, digits, hyphens and underscores")
		}
	}
	_, output := load.Entry(load.Get(s.Project.Root, "outputs"), name)
	switch {
	case name == "":
		return errors.New("the name is empty")
	case yamledit.Text(name).Style != 0:
		return errors.New("YAML would not read that name as a string")
	case s.inState:
	case s.section == "outputs" && output != nil:
		return errors.New("another output has that name")
	case s.section == "outputs":
	case name == "pulumi":
		return errors.New("that name is reserved, for ${pulumi.stack} and the like")
	case s.program().Symbols[name] != nil, symbol{blueprint: s.blueprint, section: "config", key: name}.definitions() != nil:
		return errors.New("a resource, a variable or a config key already has that name")
	}
	return nil
}

// renameInWaivers keeps each waiver on the resources that it has now.
func (a *Assistant) renameInWaivers(s symbol, name string) (edits []finding.Edit, err error) {
	for _, w := range a.waivers(s) {
		text := name
		switch {
		case w.others != nil:
			return nil, fmt.Errorf("the waiver at %s:%d also applies to the blueprint %s. Give each blueprint a waiver of its own first, with resource: PROJECT/NAME",
				path.Base(w.name.File), w.name.Start.Line, kit.Quote(w.others[0].Name()))
		case w.anyProject && a.waived(name) != nil:
			text = s.Name() + "/" + name
		}
		edits = append(edits, w.name.replace(text))
	}
	return edits, nil
}
