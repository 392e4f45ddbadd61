package lsp

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/plan"
)

// comparisons holds the marks for the open blueprints, as a survey found them on disk.
type comparisons struct {
	survey *survey
	groups []*comparison
}

// comparison is of blueprints that read one another with a commit.
type comparison struct {
	scope
	commit  string
	folders map[string]stamp
	plan.Marked
	// touched says that a file was written since the survey, so the plan may have read other texts than the stamps stand for.
	touched, cancelled bool
}

// compare plans each open blueprint against HEAD whenever either has changed on disk.
func (s *server) compare(ctx context.Context) {
	var done []*comparison
	for compared := new(survey); ; {
		o := s.outcomes.await(ctx, func(o *outcome) bool { return o.complete && o.survey != compared })
		if o == nil {
			return
		}
		compared = o.survey
		groups := o.openGroups()
		for i, group := range groups {
			if earlier := slices.IndexFunc(done, group.same); earlier >= 0 {
				groups[i] = done[earlier]
			} else {
				s.mark(ctx, group)
			}
		}
		all := len(groups)
		if done = slices.DeleteFunc(groups, func(c *comparison) bool { return c.cancelled }); len(done) == all {
			s.comparisons.set(&comparisons{o.survey, done})
		}
	}
}

// outdated reports whether the files or the commit have changed.
func (c *comparison) outdated(later *survey) bool {
	disk := later.scopes[c.scope]
	if disk == nil || disk.head != c.commit {
		return true
	}
	for folder, surveyed := range c.folders {
		if disk.folders[folder].texts != surveyed.texts {
			return true
		}
	}
	return false
}

// same reports whether an earlier comparison can stand for this one.
func (c *comparison) same(earlier *comparison) bool {
	return !earlier.touched && c.commit == earlier.commit && maps.EqualFunc(c.folders, earlier.folders, func(a, b stamp) bool { return a.texts == b.texts })
}

// openGroups lists what there is to compare. A change to one blueprint's outputs can replace another's resources.
func (o *outcome) openGroups() (groups []*comparison) {
	for _, d := range o.view.documents {
		if !isPulumiFile(d.name) || slices.ContainsFunc(groups, func(c *comparison) bool { _, listed := c.folders[d.folder()]; return listed }) {
			continue
		}
		in := o.view.scope(d.folder())
		disk := o.survey.scopes[in]
		if _, checked := o.findings[d.name]; !checked || disk == nil || !in.git {
			continue
		}
		group := &comparison{scope: in, commit: disk.head, folders: map[string]stamp{}}
		for _, folder := range connected(o.projects[in], d.folder()) {
			if stamp, found := disk.folders[folder]; found && !disk.unsaved[folder] {
				group.folders[folder] = stamp
			}
		}
		if len(group.folders) > 0 {
			groups = append(groups, group)
		}
	}
	return groups
}

// connected lists a folder and all that read it or that it reads, through any number of others.
func connected(projects []project, folder string) []string {
	named, readers := map[string][]*project{}, map[string][]*project{}
	var queue []*project
	for i, p := range projects {
		if p.nested { // The commit does not hold it.
			continue
		}
		named[p.name] = append(named[p.name], &projects[i])
		for _, name := range p.reads {
			readers[name] = append(readers[name], &projects[i])
		}
		if p.folder == folder {
			queue = append(queue, &projects[i])
		}
	}
	found := map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		if p := queue[0]; !found[p.folder] {
			found[p.folder] = true
			queue = append(append(queue, readers[p.name]...), readers[""]...)
			delete(readers, p.name)
			delete(readers, "")
			for _, name := range p.reads {
				queue = append(queue, named[name]...)
				delete(named, name)
			}
		}
	}
	return slices.Collect(maps.Keys(found))
}

// placeholderBrackets writes what only a deployment can tell as <what it is>.
var placeholderBrackets = func() *strings.Replacer {
	start, end, _ := strings.Cut(kit.StandIn(" "), " ")
	return strings.NewReplacer(start, "<", end, ">")
}()

// mark gives up as soon as the comparison is outdated.
func (s *server) mark(ctx context.Context, c *comparison) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.background.Go(func() {
		s.surveys.await(ctx, c.outdated)
		cancel()
	})
	folders := slices.Sorted(maps.Keys(c.folders))
	err := s.contain(func() (err error) {
		c.Marked, err = plan.Mark(ctx, s.Catalog, c.root, cmp.Or(c.commit, "HEAD"), folders)
		return err
	})
	c.touched = slices.ContainsFunc(folders, func(folder string) bool { return timesOf(ctx, c.scope, folder) != c.folders[folder].times })
	for i := range c.Marks {
		c.Marks[i].Message = placeholderBrackets.Replace(c.Marks[i].Message)
	}
	// If git works and names no commit, the repository has none yet.
	gitFailed := errors.As(err, new(*exec.ExitError)) || errors.As(err, new(*exec.Error))
	if c.cancelled = ctx.Err() != nil; err == nil || c.cancelled || c.commit == "" && !gitFailed {
		return
	}
	// Without this, having no marks would look safe.
	for _, folder := range folders {
		c.Marks = append(c.Marks, finding.Finding{
			Severity: plan.Notice, Place: finding.Place{File: path.Join(folder, load.ProjectFile), Line: 1, Column: 1},
			Message: "not compared with HEAD: " + strings.Join(strings.Fields(err.Error()), " "),
		})
	}
}
