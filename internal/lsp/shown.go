package lsp

import (
	"cmp"
	"path"
	"slices"

	"github.com/secopslog/blueprint/internal/finding"
)

// shown sorts the findings that the editor is to show by file. An open file that was checked has an entry even without any.
func (c *checker) shown(compared *comparisons) map[string][]finding.Finding {
	files, byTarget, openFolders := map[string][]finding.Finding{}, map[string]*document{}, map[string]bool{}
	for _, d := range slices.Backward(c.view.documents) {
		byTarget[d.target], openFolders[d.folder()] = d, true
	}
	// An open file shows the findings of every link to it.
	shownIn := func(name string) string {
		if d := byTarget[cmp.Or(c.survey.links[name], name)]; d != nil {
			return d.name
		}
		return name
	}
	for _, r := range c.repositories {
		for _, d := range byTarget {
			if e := r.byFolder[d.folder()]; r.git && d.name == r.settingsFile() || e != nil && e.checked != nil && slices.Contains(e.checked.Files, d.name) {
				files[d.name] = slices.Clip(files[d.name])
			}
		}
		// Someone who has opened one team's folder does not want the findings of all the others.
		partly := slices.ContainsFunc(c.view.folders, func(f workspaceFolder) bool { return within(f.name, r.root) })
		for _, f := range r.findings {
			folder := path.Dir(f.File)
			if e := r.byFolder[folder]; e != nil && e.nested {
				continue
			}
			if !partly || folder == r.root || openFolders[folder] || slices.ContainsFunc(c.view.folders, func(w workspaceFolder) bool { return within(folder, w.name) }) {
				files[shownIn(f.File)] = append(files[shownIn(f.File)], f)
			}
		}
	}
	for _, group := range compared.groups {
		for _, f := range group.follow(func(name string) *document { return byTarget[cmp.Or(c.survey.links[name], name)] }) {
			files[shownIn(f.File)] = append(files[shownIn(f.File)], f)
		}
	}
	return files
}
