package plan

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/internal/workspace"
)

// matcher pairs the working tree's stacks with a commit's. A backend finds state by the project's
// and the stack's names, so those decide, and the folder only chooses among equals.
type matcher struct {
	request Request
	commit  *workspace.Commit
	root    string
	scope   string // Request.Dir, from the root
	deep    bool
	only    map[string]bool

	blueprints map[string]*load.Blueprint // the commit's, by folder
	bases      []*source
	byFolder   map[stackFolder]*source
	byIdentity map[identity][]*source
	// living gives the folders that a stack has in the whole working tree.
	living map[identity][]string
	// projects does the same for a project's name, and formerProjects for the commit.
	projects, formerProjects map[string][]string
	taken                    map[*source]bool
	// sawIgnored says that git ignores some stack's file.
	sawIgnored bool
}

type stackFolder struct{ folder, stack string }

func (p *Plan) pairWithCommit(ctx context.Context, request Request, heads workingTree) ([]pair, error) {
	m := &matcher{
		request: request, deep: heads.searched, blueprints: map[string]*load.Blueprint{}, only: heads.only,
		byFolder: map[stackFolder]*source{}, byIdentity: map[identity][]*source{}, taken: map[*source]bool{},
		formerProjects: map[string][]string{},
	}
	if err := m.open(ctx); err != nil {
		return nil, err
	}
	p.Against = request.Base
	if short := m.commit.ID[:7]; !strings.HasPrefix(request.Base, short) {
		p.Against += " (" + short + ")"
	}
	p.assumeRoutinely("The deployed resources match the base commit, as this version of the catalog builds it, and have not drifted.")

	pairs, err := m.match(ctx, stacksOf(heads.blueprints, request.Stack))
	if err != nil {
		return nil, err
	}
	if m.sawIgnored {
		p.Assumptions = append(p.Assumptions, "The stack config files that git ignores are unchanged. Use `blueprint preview` to see edits to them.")
	}
	pairs, elsewhere := m.addDeleted(pairs)
	p.Assumptions = append(p.Assumptions, elsewhere...)
	switch {
	case pairs == nil && len(heads.blueprints) == 0:
		return nil, errors.New(strings.Join(append([]string{errNoBlueprint(request).Error()}, elsewhere...), "\n"))
	case pairs == nil:
		return nil, errNoStack(request)
	}
	slices.SortStableFunc(pairs, func(a, b pair) int {
		return cmp.Or(cmp.Compare(a.latest().Dir, b.latest().Dir), cmp.Compare(a.latest().stack, b.latest().stack))
	})
	return pairs, nil
}

func (m *matcher) open(ctx context.Context) error {
	dir := load.Canonical(m.request.Dir)
	if m.root = repoconfig.GitRoot(dir); m.root == "" {
		return fmt.Errorf("--base needs a git repository, and %s is not in one", m.request.Dir)
	}
	scope, err := filepath.Rel(m.root, dir)
	if err != nil {
		return err
	}
	m.scope = filepath.ToSlash(scope)
	if m.commit, err = workspace.OpenCommit(ctx, m.root, m.request.Base); err != nil {
		return err
	}
	return m.load(ctx, true)
}

func (m *matcher) inScope(folder string) bool {
	if m.only != nil {
		return m.only[folder]
	}
	return folder == m.scope || m.deep && (m.scope == "." || strings.HasPrefix(folder, m.scope+"/"))
}

// load reads the commit's blueprints inside the scope, or those outside it.
func (m *matcher) load(ctx context.Context, inside bool) error {
	folders := slices.DeleteFunc(m.commit.Folders(), func(folder string) bool { return m.inScope(folder) != inside })
	blueprints, err := m.commit.Load(ctx, folders, m.shown)
	if err != nil {
		return err
	}
	for i, b := range blueprints {
		m.blueprints[folders[i]] = b
		m.formerProjects[b.Name()] = append(m.formerProjects[b.Name()], folders[i])
		for _, base := range stacksOf([]*workspace.Project{{Blueprint: b, Folder: folders[i]}}, m.request.Stack) {
			m.bases = append(m.bases, base)
			m.byFolder[stackFolder{base.folder, base.stack}] = base
			m.byIdentity[base.identity()] = append(m.byIdentity[base.identity()], base)
		}
	}
	return nil
}

// shown gives a folder of the repository as the user would type it.
func (m *matcher) shown(folder string) string {
	relative, _ := filepath.Rel(filepath.FromSlash(m.scope), filepath.FromSlash(folder)) // both start at the root
	return filepath.ToSlash(filepath.Join(m.request.Dir, relative))
}

func (m *matcher) match(ctx context.Context, heads []*source) ([]pair, error) {
	var pairs []pair
	allFound := true
	for _, head := range heads {
		folder := path.Join(m.scope, head.folder)
		if m.commit.InSubmodule(folder) {
			return nil, fmt.Errorf("%s is in a git submodule, so its files are not in %s; plan that folder on its own", head.Dir, m.commit.Ref)
		}
		p := pair{head: head, compared: true}
		// A file that does not parse has no name to tell by.
		if base := m.byFolder[stackFolder{folder, head.stack}]; base != nil && (base.Name() == head.Name() || base.Name() == "" || head.Name() == "") {
			p.base, m.taken[base] = base, true
			m.matchFileless(ctx, &p, folder)
		}
		pairs, allFound = append(pairs, p), allFound && p.base != nil
	}
	if allFound && len(m.taken) == len(m.bases) {
		return pairs, nil
	}
	// Something came or went, perhaps from or to a folder outside the scope.
	if err := errors.Join(m.load(ctx, false), m.findLiving()); err != nil {
		return nil, err
	}
	for i := range pairs {
		if pairs[i].base == nil {
			m.matchElsewhere(ctx, &pairs[i])
		}
	}
	return pairs, nil
}

func (m *matcher) findLiving() error {
	projects, err := workspace.Search(m.root)
	m.living, m.projects = map[identity][]string{}, map[string][]string{}
	for _, project := range projects {
		m.projects[project.Name()] = append(m.projects[project.Name()], project.Folder)
	}
	for _, stack := range stacksOf(projects, m.request.Stack) {
		m.living[stack.identity()] = append(m.living[stack.identity()], stack.folder)
	}
	return err
}

func (m *matcher) matchElsewhere(ctx context.Context, p *pair) {
	for _, base := range m.byIdentity[p.head.identity()] {
		stays := slices.Contains(m.living[base.identity()], base.folder)
		if !stays {
			p.base, p.move = base, "moved from "+base.Dir
			break
		}
		if base.backend() == p.head.backend() {
			p.base, p.move = base, "has the same project and stack names as "+base.Dir+", and so shares its state"
		}
	}
	renamed := m.byFolder[stackFolder{path.Join(m.scope, p.head.folder), p.head.stack}]
	if p.base == nil && renamed != nil && m.living[renamed.identity()] == nil {
		p.base = renamed
	}
	m.taken[p.base] = true
	if p.base != nil {
		m.matchFileless(ctx, p, p.base.folder)
	} else {
		m.matchFileless(ctx, p, m.formerFolder(p.head))
	}
}

// formerFolder says where the commit has a blueprint, which may since have been moved or renamed, or "" if it is new.
func (m *matcher) formerFolder(head *source) string {
	here := path.Join(m.scope, head.folder)
	former := m.blueprints[here]
	if former != nil && (former.Name() == head.Name() || former.Name() == "") {
		return here
	}
	for _, folder := range m.formerProjects[head.Name()] {
		if !slices.Contains(m.projects[head.Name()], folder) {
			return folder
		}
	}
	if former != nil && m.projects[former.Name()] == nil {
		return here
	}
	return ""
}

// matchFileless finds the base of a stack that has no file in the commit's folder, but may be deployed all the same:
// git ignores its file, or the blueprint had no stack files and is edited. It is given the working tree's file.
func (m *matcher) matchFileless(ctx context.Context, p *pair, folder string) {
	base, file := m.blueprints[folder], p.head.Stack(p.head.stack)
	if base == nil || file == nil || p.head.Name() == "" || base.Stack(p.head.stack) != nil {
		return
	}
	here, edited := path.Join(m.scope, p.head.folder), !bytes.Equal(base.Project.Text, p.head.Project.Text)
	if m.commit.Ignores(ctx, path.Join(here, path.Base(file.Name))) {
		m.sawIgnored = true
	} else if !edited || len(base.Stacks) > 0 {
		return
	}
	completed := *base
	completed.Stacks = p.head.Stacks
	p.base = &source{&completed, folder, p.head.stack}
	if folder != here {
		p.move = cmp.Or(p.move, "moved from "+base.Dir)
	} else if edited {
		p.move = "has no stack config file in the base commit, so the plan assumes that it was deployed with the current one"
	}
}

// addDeleted adds the commit's stacks that are gone, and names those that live on outside the plan.
func (m *matcher) addDeleted(pairs []pair) (all []pair, elsewhere []string) {
	followed, projects := map[*load.Blueprint]bool{}, map[string]bool{}
	for _, p := range pairs {
		if projects[p.head.Name()] = true; p.base != nil {
			followed[p.base.Blueprint] = true
		}
	}
	for _, base := range m.bases {
		switch folders := m.living[base.identity()]; {
		case m.taken[base] || base.Foreign() || !m.inScope(base.folder) && !followed[base.Blueprint]:
		case len(base.Stacks) == 0 && projects[base.Name()]: // it only got its first stack file
		case folders == nil:
			pairs = append(pairs, pair{base: base, compared: true})
		case !slices.Contains(folders, base.folder) || m.inScope(base.folder):
			elsewhere = append(elsewhere, fmt.Sprintf("%s/%s is now defined in %s, which is not part of this plan.",
				base.Name(), base.stack, m.shown(folders[0])))
		}
	}
	return pairs, elsewhere
}
