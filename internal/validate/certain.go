package validate

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/quickfix"
	"github.com/secopslog/blueprint/internal/schema"
)

// A fix that is no guess can still cause a loss: correcting bucketname replaces a deployed bucket, and correcting
// forcedestroy arms a deletion. What is deployed cannot be known here, so an exact fix is certain only
// in the places listed below, where no value at all could delete, replace or give access to anything.

// markCertain withdraws the fixes that would repeat a key, and decides which of the exact fixes of Pulumi.yaml are certain.
func (p *programCheck) markCertain(findings []finding.Finding) {
	quickfix.DropDuplicateKeys(findings, p.File)
	for _, stack := range p.Blueprint.Stacks {
		quickfix.DropDuplicateKeys(findings, stack.File)
	}
	exact := map[finding.Position][]*finding.Finding{}
	for i := range findings {
		if f := &findings[i]; f.File == p.File.Name && len(f.Fixes) > 0 && f.Fixes[0].Exact {
			at := finding.Position{Line: f.Line, Column: f.Column}
			exact[at] = append(exact[at], f)
		}
	}
	if len(exact) == 0 || p.File.Root == nil {
		return
	}
	mark := func(node *yaml.Node, safe, inOutputs func() bool) {
		for _, f := range exact[finding.Position{Line: node.Line, Column: node.Column}] {
			f.Fixes[0].Certain, f.InOutputs = f.Fixes[0].Certain || safe(), inOutputs()
		}
	}
	var walk func(node *yaml.Node, path []string)
	walk = func(node *yaml.Node, path []string) {
		inOutputs := func() bool { return len(path) > 1 && path[0] == "outputs" }
		if node.Kind == yaml.ScalarNode {
			mark(node, func() bool { return p.safeValue(path, node) }, inOutputs)
		}
		for _, item := range load.Items(node) {
			walk(item, path)
		}
		spellings := map[string]int{}
		for key := range load.Pairs(node) {
			spellings[quickfix.Fold(key.Value)]++
		}
		for key, value := range load.Pairs(node) {
			inner := append(slices.Clip(path), key.Value)
			if spellings[quickfix.Fold(key.Value)] == 1 { // or else the fix could make two equal keys
				mark(key, func() bool { return p.safeKey(inner, value) }, inOutputs)
			}
			walk(value, inner)
		}
	}
	walk(p.File.Root, nil)
}

// safeKey reports whether the last key of a path may be corrected.
func (p *programCheck) safeKey(path []string, value *yaml.Node) bool {
	// Pulumi reads these in any letter case.
	alreadyRead := matches(path, "resources", "variables", "outputs", "resources/*/type", "resources/*/properties", "resources/*/options")
	return alreadyRead && !strings.ContainsAny(path[len(path)-1], "_-") || p.safeValue(path, value)
}

// safeValue reports whether what is under a path may be corrected.
func (p *programCheck) safeValue(path []string, value *yaml.Node) bool {
	switch {
	case matches(path, "runtime", "description", "author", "website", "license", "resources/*/options/dependson"):
		return true
	case matches(path, "config/*/description", "config/*/type", "config/*/items", "config/*/items/type"):
		return !strings.Contains(path[1], ":") // under a provider's key, a mapping is the value
	case matches(path, "resources/*/options/protect"):
		return quickfix.Literal(value.Value, "boolean") == "true"
	case matches(path[:min(len(path), 4)], "resources/*/properties/tags"):
		r := p.Symbols[path[1]]
		// A corrected reference could put a secret into a tag.
		return r != nil && takesAWSTags(r.Type) && !strings.Contains(value.Value, "${")
	}
	return false
}

// takesAWSTags rules out a team's component whose tags are something else, such as a list of image tags.
func takesAWSTags(t *schema.Type) bool {
	if t == nil || t.Class != schema.Component {
		return false
	}
	tags := t.Inputs().Field("tags")
	return tags != nil && tags.Kind == kit.KindMap && tags.Elem.Kind == kit.KindText
}

// matches compares a path with patterns, in which * is any key and the others are folded.
func matches(path []string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return slices.EqualFunc(strings.Split(pattern, "/"), path, func(want, key string) bool { return want == "*" || want == quickfix.Fold(key) })
	})
}

// markUnreadOutputs makes the exact fixes of outputs certain, where nothing in the repository may read them.
// It is given every blueprint. In a stack that reads an output, another value could replace a resource.
func markUnreadOutputs(findings []finding.Finding, results []*result) {
	if !slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.InOutputs }) {
		return
	}
	read := map[string]bool{}
	for _, r := range results {
		for _, project := range r.mayRead {
			read[project] = true
		}
	}
	for i := range findings {
		if f := &findings[i]; f.InOutputs && !read[f.Project] && !read[anyProject] {
			f.Fixes = slices.Clone(f.Fixes) // the results may be used again
			f.Fixes[0].Certain = true
		}
	}
}

// anyProject stands for one whose name is not known.
const anyProject = ""

// projectsRead lists the projects whose stacks this one may read.
func (e *stackCheck) projectsRead() (projects []string) {
	for _, reference := range e.StackReferences() {
		projects = append(projects, reference.Project)
	}
	// A mistake can hide a StackReference.
	hidden := e.Program.Abandoned || len(e.Program.Misplaced) > 0
	for _, r := range e.Program.Resources {
		hidden = hidden || r.Type == nil || r.Type.Class == schema.Reference && (r.StrayKeys || finding.HasErrors(e.Findings))
	}
	if hidden {
		projects = append(projects, anyProject)
	}
	return projects
}
