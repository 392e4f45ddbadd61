// Package savedplan is the file of preview --save-plan, and the checks that hold up --plan to it.
//
// Pulumi's own update plans do not serve here. They are tied to no files, state or referenced stack, they find a
// difference only when the update gets to it, and they fail an update in which a previewed replacement proves needless.
package savedplan

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/natefinch/atomic"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/report"
)

const (
	kind    = "blueprint-plan"
	version = 1
)

// File is a saved plan.
type File struct {
	// Name is its path.
	Name    string `json:"-"`
	Kind    string `json:"kind"`
	Version int    `json:"version"`
	Command
	Stacks []*Stack `json:"stacks"`
}

// Command is what holds for all the stacks of a plan.
type Command struct {
	Stack     string   `json:"stack"`
	Recursive bool     `json:"recursive"`
	Sandbox   bool     `json:"sandbox"`
	Refresh   bool     `json:"refresh"`
	Targets   []string `json:"targets,omitempty"`
	// Catalog has the versions of the catalog's packages and of the AWS provider.
	Catalog map[string]string `json:"catalog"`
	// Seed decides the generated names. No secret follows from it.
	Seed string `json:"seed"`
}

func versionsOf(catalog *kit.Catalog) map[string]string {
	versions := map[string]string{"blueprint": kit.Version, "pulumi-aws": kit.AWSVersion}
	for _, pkg := range catalog.Packages() {
		versions[pkg.Name] = pkg.Version
	}
	return versions
}

// New starts a plan. It makes sure that writing it will replace nothing but another plan.
func New(name string, command Command, catalog *kit.Catalog) (*File, error) {
	switch info, err := os.Stat(name); {
	case errors.Is(err, fs.ErrNotExist):
		if _, err := os.Stat(filepath.Dir(name)); err != nil {
			return nil, fmt.Errorf("cannot save the plan: %w", err)
		}
	case err != nil:
		return nil, fmt.Errorf("cannot save the plan: %w", err)
	case !info.Mode().IsRegular() || info.Size() > 0 && !isPlan(name):
		return nil, fmt.Errorf("%s exists and is not a saved plan, so it was not overwritten\nGive --save-plan another file, or delete that one", name)
	}
	command.Catalog, command.Seed = versionsOf(catalog), rand.Text()
	return &File{Name: name, Kind: kind, Version: version, Command: command}, nil
}

func isPlan(name string) bool {
	var header struct{ Kind string }
	text, err := os.ReadFile(name)
	return err == nil && json.Unmarshal(withoutBOM(text), &header) == nil && header.Kind == kind
}

func withoutBOM(text []byte) []byte { return bytes.TrimPrefix(text, []byte("\ufeff")) }

// Read loads a plan.
func Read(name string) (*File, error) {
	text, err := os.ReadFile(name)
	if err != nil {
		return nil, fmt.Errorf("cannot read the plan: %w", err)
	}
	f := &File{Name: name}
	err = json.Unmarshal(withoutBOM(text), f)
	switch {
	case f.Kind == kind && f.Version != version:
		return nil, fmt.Errorf("%s was saved by another version of blueprint\nDeploy it with that version, or save a new plan", name)
	case err != nil || f.Kind != kind || len(f.Stacks) == 0 || slices.Contains(f.Stacks, nil):
		return nil, fmt.Errorf("%s is not a complete plan from `blueprint preview --save-plan`", name)
	}
	return f, nil
}

// Write stores the whole plan or nothing.
func (f *File) Write() error {
	var text bytes.Buffer
	err := report.WriteJSON(&text, f)
	if err == nil {
		err = atomic.WriteFile(f.Name, &text)
	}
	if err != nil {
		return fmt.Errorf("cannot save the plan: %w", err)
	}
	return nil
}

// Find returns the plan of the blueprint in a folder, or nil.
func (f *File) Find(folder string) *Stack {
	if i := slices.IndexFunc(f.Stacks, func(s *Stack) bool { return s.Folder == folder }); i >= 0 {
		return f.Stacks[i]
	}
	return nil
}
