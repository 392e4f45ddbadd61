// Package importer is the workflow of `blueprint import`: read a real resource, write it into the
// blueprint, preview the result, ask, and save the files and the state.
package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/internal/display"
	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/eval"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/repoconfig"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/validate"
)

// Run is one import. It is used once.
type Run struct {
	Blueprint *load.Blueprint
	Program   engine.Program
	Open      engine.OpenOptions
	// Entry must have an Import.
	Entry    *kit.Entry
	Name, ID string
	// SettingsFile is read in place of .blueprint.yaml, if it is set.
	SettingsFile string

	Out, Err io.Writer
	// Confirm returns an error unless the person agrees.
	Confirm func(question string) error

	options engine.Options
	rules   repoconfig.Settings
	files   *files
	// written is nil unless the blueprint had the resource.
	written *eval.Symbol
	found   *kit.Imported
	draft   *engine.Draft
	// released are the raw resources of this stack that the component takes over.
	released []engine.Managed
}

func refuse(format string, args ...any) error {
	return engine.RefusedError{Reason: fmt.Sprintf(format, args...)}
}

// Import changes nothing in AWS, and nothing at all unless it gets to the end.
func (r *Run) Import(ctx context.Context) (err error) {
	r.options.Notify = func(message string) { report.Printf(r.Err, "%s\n", report.Escape(message)) }
	if r.rules, err = repoconfig.For(r.Program.Dir, r.SettingsFile); err != nil {
		return err
	}
	if r.files, err = openFiles(r.Blueprint, r.Program.Stack); err != nil {
		return err
	}
	if err := r.findWritten(); err != nil {
		return err
	}
	stack, err := engine.Open(ctx, r.Program, r.Open)
	if err != nil {
		return err
	}
	defer stack.Unlock(ctx)
	if err := stack.Lock(ctx); err != nil {
		return err
	}
	if err := stack.UnlockSecrets(); err != nil {
		return err
	}
	r.printf("Stack %s, in %s\n\n", stack.ID().String(), stack.Location())
	adoption, err := r.workOut(ctx, stack)
	if ctx.Err() != nil {
		return errors.New("the import was interrupted\nNothing was changed")
	} else if err != nil {
		return err
	}
	if err := r.Confirm("Import it? Nothing in AWS will change."); err != nil {
		return err
	}
	if err := r.save(ctx, stack, adoption); err != nil {
		return err
	}
	r.printf("Imported. Nothing in AWS was changed. Next:\n  blueprint up %s\n", r.Program.Arguments())
	return nil
}

// findWritten validates the blueprint as it is, and looks for the resource by its key or its name.
func (r *Run) findWritten() error {
	outcome, err := r.validate(r.Blueprint, "the blueprint is not valid, so nothing was imported")
	if err != nil {
		return err
	}
	program := outcome.Evaluation.Program
	if r.written = program.FindResource(r.Name); r.written == nil {
		r.written = program.Symbols[r.Name]
	}
	switch {
	case r.written == nil:
	case r.written.Type == nil || r.written.Type.Token != r.Entry.Token:
		return refuse("the blueprint already has a resource %s, and its type is not %s\nImport under another name.", kit.Quote(r.Name), r.Entry.Name())
	default:
		r.Name = r.written.Name
	}
	return nil
}

func (r *Run) validate(blueprint *load.Blueprint, refusal string) (validate.Outcome, error) {
	outcome := validate.Stack(r.Program.Catalog, blueprint, r.Program.Stack, r.rules)
	if finding.HasErrors(outcome.Findings) {
		return outcome, r.refuseFindings(outcome.Findings, refusal)
	}
	if len(outcome.NeedsRegion) > 0 {
		return outcome, r.needsRegion(strings.Join(outcome.NeedsRegion, ", "))
	}
	return outcome, nil
}

func (r *Run) needsRegion(names string) error {
	return refuse("no AWS region is set for %s, so it would depend on the environment\nSet it for the stack:\n  blueprint config set aws:region REGION %s",
		report.Escape(names), r.Program.Arguments())
}

func (r *Run) refuseFindings(findings []finding.Finding, refusal string) error {
	failures := slices.DeleteFunc(findings, func(f finding.Finding) bool { return f.Severity != finding.Error })
	if err := report.Write(r.Out, report.Text, report.Report{Findings: failures}); err != nil {
		return err
	}
	r.printf("\n")
	return refuse("%s", refusal)
}

// workOut reads the resource, edits the files in memory, and shows what the import and the next up would do.
func (r *Run) workOut(ctx context.Context, stack *engine.Stack) (*engine.Adoption, error) {
	if r.written != nil { // Its provider may be an explicit one.
		if err := r.makeDraft(ctx, stack); err != nil {
			return nil, err
		}
	}
	if err := r.read(ctx, stack); err != nil {
		return nil, err
	}
	if err := r.checkOwners(ctx, stack); err != nil {
		return nil, err
	}
	if err := r.write(); err != nil {
		return nil, err
	}
	if r.files.edited() {
		r.showAdditions()
		if err := r.redraft(ctx); err != nil {
			return nil, err
		}
	}
	return r.adopt(ctx)
}

func (r *Run) makeDraft(ctx context.Context, stack *engine.Stack) (err error) {
	r.draft, err = stack.Draft(ctx, r.Entry.Token, r.Name, r.options)
	return r.explain(r.draft.Result, err)
}

func (r *Run) explain(result *engine.Result, err error) error {
	if !errors.Is(err, engine.ErrFailed) {
		return err
	}
	display.New(r.Err).Diagnostics(result.Diagnostics)
	return errors.New(strings.TrimSpace("the preview failed, so nothing was imported\n" + engine.Advice(engine.Up, result, err)))
}

func (r *Run) read(ctx context.Context, stack *engine.Stack) error {
	lookup, err := stack.Lookup(ctx, r.draft, r.options)
	if err != nil {
		return err
	}
	defer lookup.Close()
	im := kit.Import{
		ID: r.ID, Project: r.Blueprint.Name(), Stack: r.Program.Stack,
		Target: kit.Target{Name: r.Name, Region: lookup.Setting("aws", "region"), Catalog: r.Program.Catalog},
	}
	if r.draft != nil {
		im.Written = r.draft.Inputs
	} else if im.Target.Region == "" && slices.ContainsFunc(r.Entry.Types, func(t kit.ResourceType) bool { return strings.HasPrefix(t.Token, "aws:") }) {
		return r.needsRegion(r.Name)
	}
	if r.found, err = r.Entry.RunImport(lookup, im); err != nil {
		return errors.New(strings.TrimSpace(fmt.Sprintf("cannot import %s: %s\n%s",
			kit.Quote(r.ID), r.hideSecrets(err.Error()), engine.Advice(engine.Up, &engine.Result{}, err))))
	}
	return nil
}

// redraft validates and previews the edited files.
func (r *Run) redraft(ctx context.Context) error {
	edited := r.files.blueprint()
	advice := "\nWrite it into the blueprint yourself, with these mistakes fixed, and import it again."
	if _, err := r.validate(edited, "the blueprint would not be valid with this, so nothing was imported"+advice); err != nil {
		return err
	}
	for _, other := range r.otherStacks() {
		check := func(b *load.Blueprint) []finding.Finding {
			return validate.Stack(r.Program.Catalog, b, other, r.rules).Findings
		}
		if findings := check(edited); finding.HasErrors(findings) && !finding.HasErrors(check(r.Blueprint)) {
			return r.refuseFindings(findings, "stack "+other+" would not be valid with this, so nothing was imported"+advice)
		}
	}
	program := r.Program
	program.Project, program.StackFile = edited.Project.Text, edited.Stack(program.Stack).Text
	stack, err := engine.Open(ctx, program, r.Open)
	if err != nil {
		return err
	}
	if err := r.makeDraft(ctx, stack); err != nil {
		return err
	}
	if changed := r.differing(); r.written == nil && len(changed) > 0 {
		return refuse("Pulumi would read a different value for %s from the YAML than AWS has, so nothing was imported\nWrite the resource into the blueprint yourself, and import it again.",
			strings.Join(changed, ", "))
	}
	return nil
}

func (r *Run) otherStacks() []string {
	return slices.DeleteFunc(r.Blueprint.StackNames(), func(name string) bool { return name == r.Program.Stack })
}

// save writes the files before the state. A process that is killed in between leaves a resource that is
// written and not yet imported, which no run deletes, and which the same command finishes.
func (r *Run) save(ctx context.Context, stack *engine.Stack, adoption *engine.Adoption) error {
	if err := r.files.checkUnchanged(); err != nil {
		return err
	}
	err := stack.Record(ctx, adoption, r.files.save)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, engine.ErrMaybeRecorded):
		return fmt.Errorf("%w\nThe files are written. Run the same command again: it finishes the import, or says that it is done", err)
	}
	if undoErr := r.files.undo(); undoErr != nil {
		return fmt.Errorf("%w\n%w\nRun the same command again to finish the import", err, undoErr)
	}
	return fmt.Errorf("%w\nNothing was imported, and the blueprint is unchanged", err)
}
