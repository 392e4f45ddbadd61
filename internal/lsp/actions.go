package lsp

import (
	"context"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/secopslog/blueprint/internal/finding"
)

// CodeAction offers the fixes of the findings on the lines that the editor asks about.
func (s *server) CodeAction(ctx context.Context, params *protocol.CodeActionParams) ([]protocol.CommandOrCodeAction, error) {
	v, actions := s.view(), []protocol.CommandOrCodeAction{}
	d := v.document(params.TextDocument.URI)
	if d == nil {
		return actions, nil
	}
	o := s.outcomes.await(ctx, func(o *outcome) bool { return o.view.document(d.uri) == d })
	if o == nil {
		return nil, protocol.ErrRequestCancelled
	}
	if asksFor(params.Context, protocol.CodeActionKindQuickFix) {
		actions = quickFixes(o.view, d, o.findings[d.name], params.Range)
	}
	return actions, nil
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
		for _, fix := range f.Fixes {
			// Findings in several stacks can share a fix.
			if f.Line < first || f.Line > last || len(offered) == most ||
				slices.ContainsFunc(offered, func(other finding.Fix) bool { return slices.Equal(other.Edits, fix.Edits) }) {
				continue
			}
			offered = append(offered, fix)
			actions = append(actions, &protocol.CodeAction{
				Title: fix.Title, Kind: new(protocol.CodeActionKindQuickFix), IsPreferred: new(fix.Certain),
				Diagnostics: []protocol.Diagnostic{convert.diagnostic(f)}, Edit: v.workspaceEdit(fix.Edits),
			})
		}
	}
	return actions
}
