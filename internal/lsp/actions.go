package lsp

import (
	"context"
	"slices"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/fix"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/yamledit"
)

// CodeAction offers the fixes of the findings on the lines that the editor asks about.
func (s *server) CodeAction(ctx context.Context, params *protocol.CodeActionParams) ([]protocol.CommandOrCodeAction, error) {
	v, actions := s.view(), []protocol.CommandOrCodeAction{}
	d := v.document(params.TextDocument.URI)
	if d == nil {
		return actions, nil
	}
	jsonrpc2.Async(ctx) // typing goes on while this waits for the findings
	o := s.outcomes.await(ctx, func(o *outcome) bool { return o.view.document(d.uri) == d || o.view.serial >= v.serial })
	if o == nil || o.view.document(d.uri) != d {
		return nil, protocol.ErrContentModified
	}
	if asksFor(params.Context, protocol.CodeActionKindQuickFix) {
		actions = quickFixes(o.view, d, o.findings[d.name], params.Range)
	}
	// Editors ask of their own accord at each move of the cursor, and then show only quick fixes.
	asked := len(params.Context.Only) > 0 || params.Context.TriggerKind != protocol.CodeActionTriggerKindAutomatic
	if !asked || !asksFor(params.Context, protocol.CodeActionKindSourceFixAll) || fix.Count(o.findings[d.name]) == 0 {
		return actions, nil
	}
	edits, err := o.certainEdits(d)
	if len(edits) > 0 {
		actions = append(actions, &protocol.CodeAction{
			Title: "Apply all certain fixes (blueprint validate --fix)", Kind: new(protocol.CodeActionKindSourceFixAll), Edit: o.view.workspaceEdit(edits),
		})
	}
	return actions, err
}

// certainEdits does in one file what validate --fix does in its repository.
func (o *outcome) certainEdits(d *document) (edits []finding.Edit, err error) {
	in := o.view.scope(d.folder())
	run := o.runs[in]
	run.Blueprints = []func() (*load.Blueprint, error){func() (*load.Blueprint, error) { return o.view.load(d.folder()) }}
	for _, p := range o.projects[in] {
		if p.folder != d.folder() {
			run.Neighbors = append(run.Neighbors, p.checked)
		}
	}
	run.Whole = run.Whole && o.complete
	result, err := fix.Certain(run)
	for _, file := range result.Files {
		if file.Name == d.name {
			edits = append(edits, yamledit.Diff(file.Name, string(file.Before), string(file.After)))
		}
	}
	return edits, err
}

func asksFor(asked protocol.CodeActionContext, kind protocol.CodeActionKind) bool {
	return len(asked.Only) == 0 || slices.ContainsFunc(asked.Only, func(only protocol.CodeActionKind) bool {
		return only == "" || strings.HasPrefix(string(kind)+".", string(only)+".")
	})
}

func quickFixes(v *view, d *document, findings []finding.Finding, lines protocol.Range) []protocol.CommandOrCodeAction {
	const most = 100
	actions, convert := []protocol.CommandOrCodeAction{}, newConverter(v)
	first := d.yamlPosition(d.offset(protocol.Position{Line: lines.Start.Line})).Line
	last := d.yamlPosition(d.offset(protocol.Position{Line: lines.End.Line, Character: 1 << 30})).Line
	var offered []finding.Fix
	for _, f := range findings {
		for _, way := range f.Fixes {
			// Findings in several stacks can share a fix.
			if f.Line < first || f.Line > last || len(offered) == most ||
				slices.ContainsFunc(offered, func(other finding.Fix) bool { return slices.Equal(other.Edits, way.Edits) }) {
				continue
			}
			offered = append(offered, way)
			actions = append(actions, &protocol.CodeAction{
				Title: way.Title, Kind: new(protocol.CodeActionKindQuickFix), IsPreferred: new(way.Certain),
				Diagnostics: []protocol.Diagnostic{convert.diagnostic(f)}, Edit: v.workspaceEdit(way.Edits),
			})
		}
	}
	return actions
}
