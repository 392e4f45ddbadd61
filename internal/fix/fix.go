// Package fix applies the certain fixes of validation's findings.
package fix

import (
	"maps"
	"slices"
	"sync"

	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/validate"
	"github.com/secopslog/blueprint/internal/yamledit"
)

// Result is what the certain fixes make of some blueprints.
type Result struct {
	// Files are those that change, sorted by name.
	Files []File
	// Fixed are the findings that are resolved, each with only the fix that was applied.
	Fixed []finding.Finding
	// Left is the validation of the fixed files.
	Left validate.Summary
}

// File is a file's text as UTF-8 without a BOM, with its own line endings.
type File struct {
	Name          string
	Before, After []byte
}

// Count returns how many findings have a certain fix.
func Count(findings []finding.Finding) (count int) {
	for _, f := range findings {
		if len(f.Fixes) > 0 && f.Fixes[0].Certain {
			count++
		}
	}
	return count
}

// Certain applies certain fixes in memory until none is left, since one can bring another mistake to light.
// It reads only through the run's blueprints, and writes nothing.
func Certain(run validate.Run) (r Result, err error) {
	t := texts{files: map[string]*File{}}
	run.Blueprints = slices.Clone(run.Blueprints)
	for i, open := range run.Blueprints {
		run.Blueprints[i] = func() (*load.Blueprint, error) { return t.open(open) }
	}
	const mostRounds = 200 // a round corrects at most 50 references of a blueprint
	for round := 0; ; round++ {
		if r.Left, err = run.Check(); err != nil {
			return Result{}, err
		}
		if round == mostRounds || Count(r.Left.Findings) == 0 {
			break
		}
		r.Fixed = append(r.Fixed, t.apply(r.Left.Findings)...)
	}
	r.Fixed = finding.Tidy(r.Fixed)
	for _, name := range slices.Sorted(maps.Keys(t.files)) {
		if file := t.files[name]; file.After != nil {
			r.Files = append(r.Files, *file)
		}
	}
	return r, nil
}

// texts holds each Pulumi.yaml as it was first read, and as it is so far. No other file has certain fixes.
type texts struct {
	mutex sync.Mutex
	files map[string]*File
}

func (t *texts) open(open func() (*load.Blueprint, error)) (*load.Blueprint, error) {
	b, err := open()
	if err != nil {
		return nil, err
	}
	t.mutex.Lock()
	file := t.files[b.Project.Name]
	if file == nil {
		file = &File{Name: b.Project.Name, Before: b.Project.Text}
		t.files[file.Name] = file
	}
	t.mutex.Unlock()
	if slices.Equal(file.text(), b.Project.Text) {
		return b, nil
	}
	edited := *b
	edited.Project = load.Parse(file.Name, file.text())
	return &edited, nil
}

func (f *File) text() []byte {
	if f.After != nil {
		return f.After
	}
	return f.Before
}

// apply makes one edit of each scalar; a second waits for the next round. It returns the findings that it resolved.
func (t *texts) apply(findings []finding.Finding) (fixed []finding.Finding) {
	edits := map[string]map[finding.Position]finding.Edit{}
	for _, f := range findings {
		if len(f.Fixes) == 0 || !f.Fixes[0].Certain {
			continue
		}
		f.Fixes = f.Fixes[:1]
		edit := f.Fixes[0].Edits[0]
		if edits[edit.File] == nil {
			edits[edit.File] = map[finding.Position]finding.Edit{}
		}
		if other, taken := edits[edit.File][edit.Start]; !taken || other == edit {
			edits[edit.File][edit.Start], fixed = edit, append(fixed, f)
		}
	}
	for name, made := range edits {
		file := t.files[name]
		file.After = []byte(yamledit.Apply(string(file.text()), slices.Collect(maps.Values(made))))
	}
	return fixed
}
