package lsp

import (
	"context"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/validate"
	"github.com/secopslog/blueprint/policy"
)

// outcome is what the editor has been told, and what that was made from.
type outcome struct {
	view        *view
	survey      *survey
	comparisons *comparisons
	// complete says that no blueprint still awaits its check.
	complete bool
	// findings are by the name of the file that shows them.
	findings map[string][]finding.Finding
	// runs has no Blueprints. Projects lacks a scope until all of it has been checked once.
	runs     map[scope]validate.Run
	projects map[scope][]project
}

// project is a Pulumi project of a repository, in any language. view.load reads its folder.
type project struct {
	folder, name string
	// reads names the projects that its StackReferences refer to, or has "" for one that is not known.
	reads   []string
	checked *validate.Checked
	nested  bool
}

// projects lists the projects in the repository of an open file, its own included, by folder.
// Just after the start, it waits for the repository's first check.
func (s *server) projects(d *document) []project {
	v := s.view()
	in := v.scope(d.folder())
	o := s.outcomes.await(s.running, func(o *outcome) bool {
		_, known := o.projects[in]
		return o.view.serial >= v.serial && (known || o.complete && o.survey.asked >= v.surveys)
	})
	if o == nil {
		return nil
	}
	return slices.Clone(o.projects[in])
}

// checker turns views and surveys into findings.
type checker struct {
	*server
	publisher
	view         *view
	survey       *survey
	repositories map[scope]*repository
}

// check puts what the person is typing in first, and does the rest of the repository between keystrokes.
func (s *server) check(ctx context.Context) {
	c := &checker{server: s, publisher: publisher{client: s.client}, view: &view{}, survey: &survey{}}
	for ctx.Err() == nil {
		disk, surveyed := s.surveys.get() // first, so that the view is at least as new as the one that it went by
		v, edited := s.views.get()
		compared, comparedAgain := s.comparisons.get()
		c.follow(v, disk)
		awaited, others := c.stale()
		if c.awaited() {
			c.checkAll(ctx, awaited, nil)
		} else if others = c.checkAll(ctx, others, edited); len(others) > 0 {
			continue
		}
		c.conclude(ctx, compared, len(others) == 0)
		if len(others) > 0 {
			continue
		}
		select {
		case <-edited:
		case <-surveyed:
		case <-comparedAgain:
		case <-ctx.Done():
		}
	}
}

// follow marks what has changed since the last view and survey.
func (c *checker) follow(v *view, disk *survey) {
	if v.surveys != c.view.surveys || disk != c.survey {
		earlier := c.repositories
		c.repositories = map[scope]*repository{}
		for _, in := range slices.AppendSeq(v.scopes(), maps.Keys(disk.scopes)) {
			if c.repositories[in] != nil {
				continue
			}
			r := earlier[in]
			if r == nil {
				r = &repository{scope: in, run: validate.Run{Catalog: c.Catalog, OtherRules: policy.Rules(c.Policies)}}
			}
			r.reconcile(v, disk.scopes[in])
			c.repositories[in] = r
		}
	}
	for _, d := range slices.Concat(v.documents, c.view.documents) {
		if !slices.Contains(v.documents, d) || !slices.Contains(c.view.documents, d) {
			for _, r := range c.repositories {
				r.edit(v, d, disk.links)
			}
		}
	}
	c.view, c.survey = v, disk
}

type task struct {
	in *repository
	*entry
}

func (c *checker) stale() (awaited, others []task) {
	for _, r := range c.repositories {
		for _, e := range r.entries {
			if e.awaited {
				awaited, r.awaited = append(awaited, task{r, e}), true
			} else if e.stale {
				others = append(others, task{r, e})
			}
		}
	}
	return awaited, others
}

func (c *checker) awaited() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(c.repositories)), func(r *repository) bool { return r.awaited })
}

// checkAll returns the tasks that it had not begun when it was interrupted.
func (c *checker) checkAll(ctx context.Context, tasks []task, interrupted <-chan struct{}) []task {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	defer group.Wait() //nolint:errcheck // each entry keeps its own
	for i, t := range tasks {
		t.in.due, t.stale, t.awaited, t.visited, t.checked = true, false, false, true, nil
		group.Go(func() error {
			t.failure = c.contain(func() error { return t.in.check(c.view, t.entry) })
			return nil
		})
		select {
		case <-interrupted:
			return tasks[i+1:]
		case <-ctx.Done():
			return nil
		default:
		}
	}
	return nil
}

// conclude tells the editor what is known so far.
func (c *checker) conclude(ctx context.Context, compared *comparisons, complete bool) {
	o := &outcome{
		view: c.view, survey: c.survey, comparisons: compared, complete: complete,
		runs: map[scope]validate.Run{}, projects: map[scope][]project{},
	}
	for in, r := range c.repositories {
		if r.due {
			if err := c.contain(func() error { r.conclude(); return nil }); err != nil {
				r.findings = []finding.Finding{unchecked(r.settingsFile(), err)}
			}
		}
		r.due, r.awaited, o.runs[in] = false, false, r.run
		if r.known() {
			o.projects[in] = r.projects()
		}
	}
	o.findings = c.shown(compared)
	c.publish(ctx, c.view, o.findings)
	c.outcomes.set(o)
}
