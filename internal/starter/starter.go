// Package starter writes a first blueprint.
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
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/components/region"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/settings"
	"github.com/secopslog/blueprint/schemas"
)

//go:embed *.tmpl
var templates embed.FS

// ErrOccupied marks a folder that has a project or a stack file already.
var ErrOccupied = errors.New("exists already")

const schemaFile = "blueprint.schema.json"

// Starter is a blueprint to write. Name and Region may be empty.
type Starter struct {
	Dir    string
	Name   string
	Region string
	// Settings decide the default region, and the tags to leave room for.
	Settings settings.Settings
}

// Write makes the files, and returns their names. It overwrites nothing.
func (s Starter) Write() (names []string, err error) {
	if s.Dir, err = filepath.Abs(s.Dir); err != nil {
		return nil, err
	}
	s.Name = cmp.Or(s.Name, filepath.Base(s.Dir))
	s.Region = cmp.Or(s.Region, cmp.Or(s.Settings.AllowedRegions...), "us-east-1")
	if err := cmp.Or(checkVacant(s.Dir), s.checkName(), s.checkRegion()); err != nil {
		return nil, err
	}
	files, err := s.files()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(s.Dir, 0o777); err != nil {
		return nil, err
	}
	names = slices.Sorted(maps.Keys(files))
	for _, name := range names {
		if err := create(filepath.Join(s.Dir, name), files[name]); err != nil {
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
	if slices.Contains([]string{"aws", "pulumi", kit.PackageName}, strings.ToLower(s.Name)) {
		err = errors.New("config keys that start with it belong to another")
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

func (s Starter) files() (map[string][]byte, error) {
	parsed, err := template.New("").Funcs(template.FuncMap{"yaml": scalar}).ParseFS(templates, "*.tmpl")
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	schema := s.nearestSchema()
	if schema == "" {
		schema = schemaFile
		files[schemaFile], err = schemas.JSON.ReadFile(schemaFile)
	}
	render := func(name, source string, values map[string]any) {
		var text bytes.Buffer
		err = cmp.Or(err, parsed.ExecuteTemplate(&text, source, values))
		files[name] = text.Bytes()
	}
	tags := slices.Compact(slices.Sorted(slices.Values(s.Settings.RequiredTags)))
	render("Pulumi.yaml", "Pulumi.yaml.tmpl", map[string]any{"Schema": schema, "Name": s.Name, "Tags": tags, "TagStack": !slices.Contains(tags, "stack")})
	for stack, days := range map[string]int{"dev": 7, "prod": 365} {
		render(load.StackFileName(stack), "stack.yaml.tmpl", map[string]any{"Stack": stack, "Name": s.Name, "Region": s.Region, "OldVersionDays": days})
	}
	return files, err
}

// nearestSchema finds a schema file in the folder or above it in the repository, so that blueprints share one.
func (s Starter) nearestSchema() (relative string) {
	top := cmp.Or(settings.GitRoot(s.Dir), s.Dir)
	for dir, up := s.Dir, ""; ; dir, up = filepath.Dir(dir), up+"../" {
		for _, name := range []string{schemaFile, "schemas/" + schemaFile} {
			if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
				return up + name
			}
		}
		if dir == top || dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// scalar quotes text where YAML would read something else, such as a project named 2027.
func scalar(text string) (string, error) {
	encoded, err := yaml.Marshal(text)
	return strings.TrimSuffix(string(encoded), "\n"), err
}

func create(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
