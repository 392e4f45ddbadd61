package deploy

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/secopslog/blueprint/internal/access"
	"github.com/secopslog/blueprint/internal/display"
	"github.com/secopslog/blueprint/internal/engine"
	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/guard"
	"github.com/secopslog/blueprint/internal/plan"
	"github.com/secopslog/blueprint/internal/report"
	"github.com/secopslog/blueprint/internal/resource"
)

// Result is how a command, or one of its stacks, ended.
type Result string

// The values of Result. Only a stack is skipped.
const (
	Succeeded   Result = "succeeded"
	Refused     Result = "refused"
	Failed      Result = "failed"
	Interrupted Result = "interrupted"
	Skipped     Result = "skipped"
)

// Document is the JSON report of a command. The zero value is that of one which did not get to a stack.
type Document struct {
	command *Run
	// members is nil without --recursive.
	members []*member
}

// Document follows the command's end.
func (r *Run) Document() Document { return Document{command: r} }

// Document follows the command's end.
func (e *Environment) Document() Document { return Document{e.Command, e.members} }

// record is what a run keeps of one stack for the Document. It holds no secret.
type record struct {
	plan.Location
	Result Result `json:"result"`
	Error  string `json:"error,omitempty"`
	guard.Summary
	Access      access.Change    `json:"access"`
	Outputs     any              `json:"outputs"`
	Diagnostics []jsonDiagnostic `json:"diagnostics"`
	Pending     []jsonPending    `json:"pending"`
	Remains     []string         `json:"remains"`

	changes []jsonChange
	// findings were printed as such, and refusals are the guard's and the drift.
	findings, refusals []finding.Finding
	applied            bool
}

type jsonDiagnostic struct {
	URN      string           `json:"urn,omitempty"`
	Severity finding.Severity `json:"severity"`
	Message  string           `json:"message"`
}

type jsonPending struct {
	URN      string `json:"urn"`
	Type     string `json:"type"`
	Name     string `json:"name"`
	Create   bool   `json:"create"`
	ImportID string `json:"importId,omitempty"`
}

// notePreview follows a preview that ran to its end.
func (r *Run) notePreview(preview *engine.Preview) {
	if !r.JSON {
		return
	}
	r.record.changes, r.record.Access, r.record.refusals = r.listChanges(preview.Changes, planned), r.access(preview), nil
	if r.operation == engine.Up {
		r.record.refusals = slices.Clone(r.drift)
	}
	before, after := preview.Outputs()
	if !r.previewOnly {
		after = before
	}
	r.record.Outputs = display.Plain(property.New(after), false)
	r.notePending(preview.Pending)
	r.noteVerdict(r.guard(preview).Review(preview.Changes))
}

func (r *Run) noteVerdict(verdict guard.Verdict) {
	verdict.Qualifier = r.qualifier
	r.record.Summary = verdict.Summary()
	for _, loss := range verdict.Split(false) {
		r.record.refusals = append(r.record.refusals, verdict.Finding(loss))
	}
	for _, c := range verdict.Conflicts {
		r.record.refusals = append(r.record.refusals,
			finding.Finding{Rule: c.Rule.Name, Severity: finding.Error, Message: c.Message, Hint: c.Fix, Resource: c.Owner, URN: c.URN})
	}
}

func (r *Run) notePending(pending []engine.Pending) {
	r.record.Pending = nil
	for _, step := range pending {
		listed := jsonPending{URN: step.URN, Type: step.Type, Name: step.Name, Create: step.Create}
		if step.Create {
			listed.ImportID = step.ImportID(r.Program.Catalog)
		}
		r.record.Pending = append(r.record.Pending, listed)
	}
}

func (r *Run) noteDiagnostics(diagnostics []resource.Diagnostic) {
	for _, d := range diagnostics {
		listed := jsonDiagnostic{d.URN, finding.Warning, d.Message}
		if d.Error {
			listed.Severity = finding.Error
		}
		r.record.Diagnostics = append(r.record.Diagnostics, listed)
	}
}

// noteEnding puts what happened in the place of what was previewed.
func (r *Run) noteEnding(ctx context.Context, ended ending, steps []resource.Step) {
	if !r.JSON {
		return
	}
	r.record.applied = true
	if pending, err := r.stack.Pending(context.WithoutCancel(ctx)); err == nil {
		r.notePending(pending)
	}
	if stopped, ok := errors.AsType[*guard.Refusal](ended.err); ok {
		r.noteVerdict(stopped.Verdict)
	}
	if ended.err != nil {
		r.record.changes = r.withSteps(r.record.changes, steps)
		return
	}
	if r.operation == engine.Destroy { // Its events carry no inputs.
		for i := range r.record.changes {
			r.record.changes[i].Status = done
		}
	} else {
		r.record.changes = r.listChanges(ended.Changes, done)
	}
	if _, outputs := ended.Outputs(); r.operation == engine.Up || r.operation == engine.Destroy && r.Options.Targets == nil {
		r.record.Outputs = display.Plain(property.New(outputs), false)
	}
	r.record.Remains = ended.remains
}

func (r *Run) location() plan.Location {
	return plan.Location{Dir: filepath.ToSlash(filepath.Clean(r.Program.Dir)), Project: r.Blueprint.Name(), Stack: r.Program.Stack}
}

func resultOf(ctx context.Context, err error) Result {
	switch {
	case err == nil:
		return Succeeded
	case isRefusal(err):
		return Refused
	case ctx.Err() != nil:
		return Interrupted
	}
	return Failed
}

func messageOf(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

// Write prints the report of a command that ended with err.
func (d Document) Write(ctx context.Context, w io.Writer, command string, sandbox bool, err error) error {
	var findings []finding.Finding
	members := d.members
	if members != nil {
		findings = d.command.record.findings
	} else if d.command != nil && d.command.Blueprint != nil {
		members = []*member{{Run: d.command, err: err}}
	}
	changes, stacks := []jsonChange{}, []record{}
	for _, m := range members {
		stack := m.record.complete()
		stack.Location, stack.Result, stack.Error = m.location(), resultOf(ctx, m.err), cmp.Or(messageOf(m.err), m.skipped)
		// It has done its part once it is applied, or in a preview once it is previewed.
		if m.err == nil && err != nil && !stack.applied && (!m.previewOnly || stack.changes == nil) {
			stack.Result = Skipped
		}
		findings = append(findings, stack.findings...)
		for _, f := range stack.refusals {
			f.Project, f.Stacks = stack.Project, []string{stack.Stack}
			findings = append(findings, f)
		}
		changes, stacks = append(changes, stack.changes...), append(stacks, stack)
	}
	return report.Write(w, report.JSON, report.Report{Findings: findings, Extra: map[string]any{
		"command": command, "sandbox": sandbox, "result": resultOf(ctx, err), "error": messageOf(err), "changes": changes, "stacks": stacks,
	}})
}

// complete keeps lists and maps from being written as null.
func (r record) complete() record {
	if r.Losses == nil {
		r.Summary = guard.Verdict{}.Summary()
	}
	if r.Outputs == nil {
		r.Outputs = struct{}{}
	}
	r.Access.Gained, r.Access.Lost = orEmpty(r.Access.Gained), orEmpty(r.Access.Lost)
	r.Diagnostics, r.Pending, r.Remains = orEmpty(r.Diagnostics), orEmpty(r.Pending), orEmpty(r.Remains)
	return r
}

func orEmpty[T any](list []T) []T { return append([]T{}, list...) }
