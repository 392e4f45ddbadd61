// Package starter writes a first blueprint, or a first catalog.
package starter

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/region"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/internal/schema"
)

//go:embed *.tmpl all:catalog
var templates embed.FS

// ErrOccupied marks a folder that has a project, a stack file or one of the files to write already.
var ErrOccupied = errors.New("exists already")

// starterType is the one that Pulumi.yaml.tmpl uses.
const starterType = "secopslog:index:SecureBucket"

// Starter is a blueprint to write. Name and Region may be empty.
type Starter struct {
	Dir    string
	Name   string
	Region string
	// Settings decide the default region, and the tags to leave room for.
	Settings repoconfig.Settings
	Catalog  *kit.Catalog
}

// Write makes the files, and returns their names. It overwrites nothing.
func (s Starter) Write() (names []string, err error) {
	if err := s.fillDefaults(); err != nil {
		return nil, err
	}
	if err := cmp.Or(checkVacant(s.Dir), s.checkName(), s.checkRegion()); err != nil {
		return nil, err
	}
	files, err := s.files()
	if err != nil {
		return nil, err
	}
	return writeAll(load.Canonical(s.Dir), files)
}

func (s *Starter) fillDefaults() (err error) {
	s.Dir, err = filepath.Abs(s.Dir)
	s.Name = cmp.Or(s.Name, filepath.Base(s.Dir))
	s.Region = cmp.Or(s.Region, cmp.Or(s.Settings.AllowedRegions...), "us-east-1")
	return err
}

func (s Starter) requiredTags() []string {
	return slices.Compact(slices.Sorted(slices.Values(s.Settings.RequiredTags)))
}

func writeAll(dir string, files map[string][]byte) (names []string, err error) {
	names = slices.Sorted(maps.Keys(files))
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return nil, fmt.Errorf("%s %w", kit.Quote(name), ErrOccupied)
		}
	}
	for _, name := range names {
		if err := create(filepath.Join(dir, name), files[name]); err != nil {
			return nil, err
		}
	}
	return names, nil
}

func checkVacant(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range slices.Backward(entries) { // Pulumi.yaml is the one to name.
		if _, isStack := load.StackOf(entry.Name()); isStack || load.IsProjectFile(entry.Name()) {
			return fmt.Errorf("%s %w", kit.Quote(entry.Name()), ErrOccupied)
		}
	}
	return err
}

func (s Starter) checkName() error {
	err := tokens.ValidateProjectName(s.Name)
	if name := strings.ToLower(s.Name); name == "aws" || name == "pulumi" || s.Catalog.PackageOf(name) != nil {
		err = errors.New("config keys with that prefix belong to Pulumi or a provider")
	}
	if err != nil {
		return fmt.Errorf("the project cannot be named %s; give another with --name\n%w", kit.Quote(s.Name), err)
	}
	return nil
}

func (s Starter) checkRegion() error {
	if problem, refused := s.Settings.CheckRegion(s.Region); refused {
		return fmt.Errorf("%s; %s", problem.Message, problem.Hint)
	}
	if !region.Known(s.Region) {
		return fmt.Errorf("%s is not an AWS region; %s", kit.Quote(s.Region), kit.Suggest(s.Region, region.Names()))
	}
	return nil
}

func (s Starter) files() (files map[string][]byte, err error) {
	files = map[string][]byte{}
	schemaPath, exists := s.Schema()
	if !exists {
		files[schemaPath] = schema.For(s.Catalog).JSON("blueprint")
	}
	add := func(name, source string, values map[string]any) {
		text, failure := render(source, values)
		files[name], err = text, cmp.Or(err, failure)
	}
	source, days := "Pulumi.yaml.tmpl", map[string]int{"dev": 7, "prod": 365}
	if !s.Catalog.Offers(starterType) {
		source, days = "example.yaml.tmpl", nil
	}
	tags := s.requiredTags()
	add("Pulumi.yaml", source, map[string]any{
		"Schema": schemaPath, "Name": s.Name, "Tags": tags, "TagStack": !slices.Contains(tags, "stack"), "Example": s.example(),
	})
	for _, stack := range []string{"dev", "prod"} {
		add(load.StackFileName(stack), "stack.yaml.tmpl", map[string]any{"Stack": stack, "Name": s.Name, "Region": s.Region, "OldVersionDays": days[stack]})
	}
	return files, err
}

// example is the indented example of the last entry that uses only what the catalog offers, so a team's own come first.
func (s Starter) example() (text string) {
	entries := s.Catalog.Entries()
	for _, entry := range slices.Backward(entries) {
		withheld := func(e *kit.Entry) bool { return !s.Catalog.Offers(e.Token) && strings.Contains(entry.Example, e.Token) }
		if entry.Example != "" && !slices.ContainsFunc(entries, withheld) {
			for line := range strings.Lines(entry.Example) {
				text += "  " + line
			}
			break
		}
	}
	return text
}

func render(source string, values map[string]any) ([]byte, error) {
	parsed, err := template.New(path.Base(source)).Funcs(template.FuncMap{"yaml": scalar}).ParseFS(templates, source)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err = parsed.Execute(&text, values)
	return text.Bytes(), err
}

// scalar quotes text where YAML would read something else, such as a project named 2027.
func scalar(text string) (string, error) {
	encoded, err := yaml.Marshal(text)
	return strings.TrimSuffix(string(encoded), "\n"), err
}

func create(name string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
