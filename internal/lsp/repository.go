package lsp

import (
	"errors"
	"maps"
	"path"
	"reflect"
	"slices"

	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/internal/validate"
)

// repository keeps what validate learnt of each blueprint in a scope, so that an edit has only its own checked again.
type repository struct {
	scope
	run validate.Run
	// entries are sorted by folder, as validate has them.
	entries  []*entry
	byFolder map[string]*entry
	// disk is nil until the first survey.
	disk *scopeSurvey
	// due says that findings is out of date, and awaited that the person is waiting for it.
	due, awaited bool
	findings     []finding.Finding
}

// entry is one folder of a repository.
type entry struct {
	folder string
	stamp  stamp
	// nested says that it lies in a git repository further down, whose own check shows its findings.
	nested bool
	// stale says that it needs a check, and awaited that the person is waiting for that.
	stale, awaited bool

	// checked is nil before the first check, and if the last one found no project or failed.
	checked *validate.Checked
	reads   []string
	failure error
	visited bool
	// locks are its PackageLocks, which typing does not change. Searched says that they are known.
	locks    []string
	searched bool
}

// reconcile takes in the projects that are on disk or open, and drops the rest.
func (r *repository) reconcile(v *view, disk *scopeSurvey) {
	stamps := map[string]stamp{}
	for _, d := range v.documents {
		if isPulumiFile(d.name) && r.holds(d.folder()) {
			stamps[d.folder()] = stamp{}
		}
	}
	open := maps.Clone(stamps)
	if disk != nil {
		maps.Copy(stamps, disk.folders)
	}
	if r.disk == nil || disk == nil || r.disk.settings != disk.settings {
		r.readSettings(v)
	}
	earlier := r.byFolder
	r.disk, r.due, r.entries, r.byFolder = disk, true, nil, make(map[string]*entry, len(stamps))
	for _, folder := range slices.Sorted(maps.Keys(stamps)) {
		e := earlier[folder]
		if e == nil || e.stamp != stamps[folder] {
			if e == nil {
				e = &entry{folder: folder}
			}
			_, e.awaited = open[folder]
			e.stamp, e.stale, e.searched, e.nested = stamps[folder], true, false, v.scope(folder) != r.scope
		}
		r.entries, r.byFolder[folder] = append(r.entries, e), e
	}
}

// edit notes that a file was opened, typed in or closed.
func (r *repository) edit(v *view, d *document, links map[string]string) {
	if d.name == r.settingsFile() {
		r.readSettings(v)
		r.due, r.awaited = true, true
	}
	for link, target := range links {
		if e := r.byFolder[path.Dir(link)]; e != nil && target == d.target {
			e.stale = true
		}
	}
	for _, name := range []string{d.name, d.target} {
		if e := r.byFolder[path.Dir(name)]; e != nil && isPulumiFile(name) {
			e.stale, e.awaited = true, true
		}
	}
}

func (r *repository) readSettings(v *view) {
	if !r.git {
		return
	}
	earlier := r.run.Settings
	var err error
	if d := v.find(func(d *document) bool { return d.name == r.settingsFile() }); d != nil {
		r.run.Settings = repoconfig.Parse(load.Parse(d.name, []byte(d.text)))
	} else if r.run.Settings, err = repoconfig.For(r.root, ""); err != nil {
		r.run.Settings.Findings = []finding.Finding{unchecked(r.settingsFile(), err)}
	}
	// Only Conclude reads these.
	earlier.Waivers, earlier.Findings, earlier.AddressPools = r.run.Settings.Waivers, r.run.Settings.Findings, r.run.Settings.AddressPools
	if !reflect.DeepEqual(earlier, r.run.Settings) {
		for _, e := range r.entries {
			e.stale = true
		}
	}
}

// check changes nothing but the entry, so several may run at once.
func (r *repository) check(v *view, e *entry) error {
	tree := v.tree(e.folder)
	tree.SkipPackageLocks = e.searched
	b, err := tree.Load(".")
	if errors.Is(err, load.ErrNoBlueprint) {
		return nil
	} else if err != nil {
		return err
	}
	if !e.searched {
		e.locks, e.searched = b.PackageLocks, !b.Foreign()
	}
	b.PackageLocks = e.locks
	e.checked = r.run.CheckOne(b)
	e.reads = e.checked.Reads()
	return nil
}

// known reports whether every project has been checked, though perhaps not since its last change.
func (r *repository) known() bool {
	return r.disk != nil && !slices.ContainsFunc(r.entries, func(e *entry) bool { return !e.visited })
}

// conclude leaves out the rules that need the whole repository until it has that.
func (r *repository) conclude() {
	var failures []finding.Finding
	all := make([]*validate.Checked, 0, len(r.entries))
	for _, e := range r.entries {
		if e.checked != nil {
			all = append(all, e.checked)
		} else if e.failure != nil {
			failures = append(failures, unchecked(path.Join(e.folder, load.ProjectFile), e.failure))
		}
	}
	r.run.Whole = !r.alone && r.known() && failures == nil
	r.findings = slices.Concat(r.run.Conclude(all).Findings, failures)
}

func (r *repository) projects() []project {
	projects := make([]project, 0, len(r.entries))
	for _, e := range r.entries {
		if e.checked != nil {
			projects = append(projects, project{e.folder, e.checked.Name(), e.reads, e.checked, e.nested})
		}
	}
	return projects
}

// unchecked stands for an error with which validate would stop.
func unchecked(file string, err error) finding.Finding {
	return finding.Finding{Severity: finding.Error, Message: "not checked: " + err.Error(), Place: finding.Place{File: file, Line: 1, Column: 1}}
}
