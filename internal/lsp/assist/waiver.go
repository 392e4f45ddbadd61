package assist

import (
	"path"
	"strings"

	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/load"
)

// waived is a resource that a waiver names, itself or by one of its children.
type waived struct {
	symbol
	// start and end are where its name is in the waiver's text.
	start, end int
}

// waived lists the resources that NAME, PROJECT/NAME or PROJECT/STACK/NAME stands for.
// A child's name is its component's with a suffix, so the longest name that fits is the one.
func (a *Assistant) waived(text string) (found []waived) {
	project, _, qualified := strings.Cut(text, "/")
	blueprints, start := a.named(project), strings.LastIndex(text, "/")+1
	if stem, _, _ := strings.Cut(text, "-"); !qualified {
		blueprints = a.matching(func(p Project) bool {
			return strings.Contains(a.workspace.Text(path.Join(p.Folder, load.ProjectFile)), stem)
		})
	}
	for end := len(text); end > start && found == nil; end = strings.LastIndex(text[:end], "-") {
		for _, b := range blueprints {
			for key, resource := range load.Pairs(load.Get(b.Project.Root, "resources")) {
				if eval.LogicalName(key, resource) == text[start:end] {
					found = append(found, waived{symbol{b, "resources", key.Value, load.Get(resource, "name") != nil}, start, end})
				}
			}
		}
	}
	return found
}

// waiver is one that names a resource.
type waiver struct {
	name Range
	// anyProject says that it names no project, and others are the further resources that it names.
	anyProject bool
	others     []symbol
}

func (a *Assistant) waivers(resource symbol) (found []waiver) {
	key, value := resource.entry()
	settings := textOf(salvage(a.settings(resource.Dir)))
	for _, item := range load.Items(load.Get(settings.Root, "waivers")) {
		node := load.Get(item, "resource")
		if node == nil || !strings.Contains(load.Text(node), eval.LogicalName(key, value)) {
			continue
		}
		var w waiver
		for _, named := range a.waived(node.Value) {
			if named.blueprint == resource.blueprint && named.key == resource.key {
				w.name, w.anyProject = settings.ranges(node)(named.start, named.end), named.start == 0
			} else {
				w.others = append(w.others, named.symbol)
			}
		}
		if w.name.File != "" {
			found = append(found, w)
		}
	}
	return found
}
