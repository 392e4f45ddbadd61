package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"golang.org/x/sync/errgroup"

	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/guard"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/validate"
)

// Environment is one command on the stacks of one name in several blueprints. It is used once.
type Environment struct {
	// Command has the flags and streams, and no stack of its own.
	Command *Run
	// Dir is the folder that was searched.
	Dir string
	// Parallel is how many stacks run at once.
	Parallel int

	members []*member // in the order of the run, once that is known
	group   engine.Group
	survey  engine.Survey
}

// member is one stack of an Environment.
type member struct {
	*Run
	label      string // PROJECT/STACK, or FOLDER/STACK
	qualifiers guard.Qualifiers
	// reads are the members whose outputs its blueprint reads, and after those that must be finished before it is changed.
	reads, after []*member

	// undeployed says that a refresh or destroy finds no state, and so has nothing to do.
	undeployed bool

	// These describe its latest step: the checks, the preview or the run.
	err     error
	skipped string // why it did not start
	summary string

	preview *engine.Preview
	verdict *guard.Verdict
	// previewedOutputs stand for the stored ones in its readers' previews. They are nil if they are the same.
	previewedOutputs *property.Map
	// surprised says that the update gave other outputs than the preview, as it does where one was unknown.
	surprised bool
}

// Add takes in one stack.
func (e *Environment) Add(blueprint *load.Blueprint, program engine.Program) {
	c := e.Command
	run := &Run{
		Blueprint: blueprint, Program: program, Open: c.Open, Options: c.Options, Policies: c.Policies,
		SettingsFile: c.SettingsFile, Verbose: c.Verbose, Out: c.Out, Err: c.Err, Survey: &e.survey,
		SavePlan: c.SavePlan, Plan: c.Plan, JSON: c.JSON,
	}
	folder, _ := filepath.Rel(e.Dir, program.Dir) // it was found below that one
	run.folder = filepath.ToSlash(folder)
	run.Options.Group = &e.group
	e.members = append(e.members, &member{Run: run})
}

// Preview shows what Up would do. It takes no lock, and writes nothing but a plan that is asked for.
func (e *Environment) Preview(ctx context.Context, expectNoChanges bool) error {
	defer e.group.Close()
	for _, m := range e.members {
		m.previewOnly = true
	}
	if err := e.begin(engine.Up); err != nil {
		return err
	}
	if err := e.open(ctx); err != nil {
		return err
	}
	if err := e.previewAll(ctx); err != nil {
		return err
	}
	if e.Command.Open.Sandbox {
		e.Command.printf("This preview used the sandbox, so it does not show what is in AWS.\n")
	}
	if expectNoChanges && slices.ContainsFunc(e.members, func(m *member) bool { return slices.ContainsFunc(m.preview.Changes, needsWork) }) {
		return refuse("no changes were expected, but there are some")
	}
	if e.Command.SavePlan == nil {
		return nil
	}
	for _, m := range e.members {
		m.err = m.addToPlan(ctx, m.preview)
	}
	if err := e.failures(); err != nil {
		return err
	}
	return e.Command.writePlan()
}

// Change previews an operation under all the stacks' locks. If every preview passes, it asks once and applies them.
func (e *Environment) Change(ctx context.Context, operation engine.Operation) error {
	defer e.group.Close()
	if err := e.begin(operation); err != nil {
		return err
	}
	if err := cmp.Or(e.checkPlanned(), e.Command.requireTerminal()); err != nil {
		return err
	}
	if err := e.open(ctx); err != nil {
		return err
	}
	defer e.atOnce(e.members, func(m *member) { m.stack.Unlock(ctx) })
	if err := e.prepare(ctx, func(m *member) error { return m.stack.Lock(ctx) }); err != nil {
		return e.explainLocks(err)
	}
	if err := e.previewAll(ctx); err != nil {
		return err
	}
	if err := e.agree(); err != nil {
		return err
	}
	return e.applyAll(ctx)
}

// begin makes the checks that need no backend.
func (e *Environment) begin(operation engine.Operation) error {
	c, first := e.Command, e.members[0].Program
	c.operation, c.reported = operation, map[string]bool{}
	var blueprints []*load.Blueprint
	homes := map[string]int{}
	for _, m := range e.members {
		blueprints = append(blueprints, m.Blueprint)
		homes[m.Blueprint.Name()]++
	}
	if operation == engine.Up {
		rules, err := repoconfig.For(e.Dir, c.SettingsFile)
		if err != nil {
			return err
		}
		findings := validate.Together(first.Catalog, blueprints, first.Stack, rules)
		if err := c.showFindings(c.unreported(findings)); err != nil {
			return err
		}
		if finding.HasErrors(findings) {
			return refuse("a blueprint is not valid, so nothing was run")
		}
	}
	for _, m := range e.members {
		dir, name := filepath.ToSlash(m.Program.Dir), m.Blueprint.Name()
		m.qualifiers = guard.NewQualifiers(dir, name, first.Stack, homes[name] > 1, len(e.members) > 1)
		if m.label = name + "/" + first.Stack; homes[name] > 1 || name == "" {
			m.label = dir + "/" + first.Stack
		}
		m.Consent, m.qualifier, m.reported = c.Consent.Within(m.qualifiers), m.qualifiers.Advised(), c.reported
		m.err = m.begin(operation)
		m.Options.Notify, m.Open.PauseProgress = c.Note, c.pauseProgress
	}
	if err := e.failures(); err != nil || operation != engine.Up {
		return err
	}
	return e.orderByBlueprints()
}

func (e *Environment) open(ctx context.Context) error {
	offer := e.Command.Open.OfferLocalState
	if offer != nil {
		offer = sync.OnceValue(offer)
	}
	err := e.prepare(ctx, func(m *member) (err error) {
		m.Open.OfferLocalState = offer
		if m.stack, err = engine.Open(ctx, m.Program, m.Open); err != nil || m.operation == engine.Up {
			return err
		}
		exists, err := m.stack.Exists(ctx)
		if m.undeployed = !exists; err != nil || m.undeployed {
			return err
		}
		return m.openWithoutFile(ctx)
	})
	if err != nil {
		return err
	}
	if first := e.members[0]; !slices.ContainsFunc(e.members, func(m *member) bool { return !m.undeployed }) {
		return fmt.Errorf("no stack %s has a state in %s", first.Program.Stack, first.stack.Location())
	}
	e.members = slices.DeleteFunc(e.members, func(m *member) bool { return m.undeployed && m.Program.StackFile == nil })
	for i, m := range e.members {
		m.Exempt = func(reader engine.StackID) bool {
			return slices.ContainsFunc(e.group.Stacks, func(s *engine.Stack) bool { return s.ID() == reader && s.SharesBackend(m.stack) })
		}
		for _, other := range e.members[:i] {
			if other.stack.ID() == m.stack.ID() && other.stack.SharesBackend(m.stack) {
				return refuse("%s and %s are both named %s, and so would share one state\nGive each blueprint a name of its own.",
					other.Program.Dir, m.Program.Dir, m.Blueprint.Name())
			}
		}
		e.group.Stacks = append(e.group.Stacks, m.stack)
	}
	return nil
}

// prepare takes every stack through a step that changes no resource. The first goes alone: a cause that
// all share is then reported once, and of two runs that ask for the locks together, one gets them all.
func (e *Environment) prepare(ctx context.Context, step func(*member) error) error {
	if first := e.members[0]; ctx.Err() == nil {
		if first.err = step(first); first.err == nil {
			e.atOnce(e.members[1:], func(m *member) {
				if ctx.Err() == nil {
					m.err = step(m)
				}
			})
		}
	}
	if ctx.Err() != nil {
		return errInterruptedEarly
	}
	return e.failures()
}

var errInterruptedEarly = errors.New("the run was interrupted\nNothing was changed.") //nolint:staticcheck // a message for people

func (e *Environment) atOnce(members []*member, step func(*member)) {
	var group errgroup.Group
	group.SetLimit(e.Parallel)
	for _, m := range members {
		group.Go(func() error {
			step(m)
			return nil
		})
	}
	_ = group.Wait() // there are no errors
}

func (e *Environment) explainLocks(err error) error {
	if !errors.As(err, new(engine.RefusedError)) {
		return err
	}
	all := e.members[0].Program
	all.Dir = e.Dir
	return refuse("%s\nIf a run with --recursive was killed, release all its locks:\n  blueprint stack unlock %s --recursive", err, all.Arguments())
}

// agree asks the one question, if any stack changes.
func (e *Environment) agree() error {
	c, changed := e.Command, 0
	for _, m := range e.members {
		if m.preview != nil && changesAnything(m.preview.Result) {
			changed++
		}
	}
	if c.Yes || changed == 0 {
		return nil
	}
	stacks, agrees := report.Plural(changed, "stack"), Agrees
	prompt := fmt.Sprintf("Deploy these changes to %s? [y/N] ", stacks)
	switch c.operation {
	case engine.Refresh:
		prompt = fmt.Sprintf("Record this in the state of %s? Nothing in AWS will change. [y/N] ", stacks)
	case engine.Destroy:
		words := report.Plural(changed, e.members[0].Program.Stack+" stack")
		prompt, agrees = fmt.Sprintf("Type %q to destroy all of this: ", words), func(answer string) bool { return answer == words }
	default:
	}
	if c.printf("\n"); !agrees(c.Ask(prompt)) {
		return errDeclined
	}
	return nil
}
