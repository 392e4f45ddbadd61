package lsp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/secopslog/blueprint/internal/finding"
	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/lsp/assist"
	"github.com/secopslog/blueprint/internal/reference"
)

// question is a request about a position, with the files as they were when it came.
type question struct {
	*assist.Assistant
	view *view
	file string
	at   finding.Position
	// documents are those that an answer points into.
	documents map[string]*document
}

func (s *server) question(params protocol.TextDocumentPositionParams) question {
	v := s.view()
	d := v.document(params.TextDocument.URI)
	if d == nil && params.TextDocument.URI.IsFile() {
		d = v.file(nameOf(params.TextDocument.URI.FsPath()))
	} else if d == nil {
		d = &document{}
	}
	files := assistedFiles{v, sync.OnceValue(func() (projects []assist.Project) {
		for _, p := range s.projects(d) {
			projects = append(projects, assist.Project{Folder: p.folder, Name: p.name, Reads: p.reads})
		}
		return projects
	})}
	return question{
		Assistant: assist.New(reference.Manual{Catalog: s.Catalog, Policies: s.Policies}, files),
		view:      v, file: d.name, at: d.yamlPosition(d.offset(params.Position)), documents: map[string]*document{d.name: d},
	}
}

func (q question) location(r assist.Range) protocol.Location {
	if q.documents[r.File] == nil {
		q.documents[r.File] = q.view.file(r.File)
	}
	d := q.documents[r.File]
	return protocol.Location{URI: d.uri, Range: d.between(d.yamlOffset(r.Start), d.yamlOffset(r.End))}
}

func (q question) locations(ranges []assist.Range) []protocol.Location {
	locations := make([]protocol.Location, len(ranges))
	for i, r := range ranges {
		locations[i] = q.location(r)
	}
	return locations
}

// assistedFiles is a view as an assist.Workspace.
type assistedFiles struct {
	view     *view
	projects func() []assist.Project
}

func (f assistedFiles) Text(file string) string { return f.view.file(file).text }

func (f assistedFiles) Blueprint(folder string) (*load.Blueprint, error) { return f.view.load(folder) }

func (f assistedFiles) Projects() []assist.Project { return f.projects() }

func markdown(text string) *protocol.MarkupContent {
	return &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: text}
}

var completionKinds = [...]protocol.CompletionItemKind{
	assist.Key: protocol.CompletionItemKindProperty, assist.Value: protocol.CompletionItemKindEnumMember, assist.Type: protocol.CompletionItemKindClass,
	assist.Function: protocol.CompletionItemKindFunction, assist.Reference: protocol.CompletionItemKindVariable,
}

func (s *server) Completion(_ context.Context, params *protocol.CompletionParams) (protocol.CompletionResult, error) {
	q := s.question(params.TextDocumentPositionParams)
	// The list holds only what matches the text so far, so the editor has to ask again as that changes.
	list := &protocol.CompletionList{IsIncomplete: true, Items: []protocol.CompletionItem{}}
	for i, c := range q.Complete(q.file, q.at) {
		item := protocol.CompletionItem{
			Label: c.Label, Kind: completionKinds[c.Kind], SortText: protocol.NewOptional(fmt.Sprintf("%04d", i)), FilterText: protocol.NewOptional(c.Filter),
			TextEdit: &protocol.TextEdit{Range: q.location(assist.Range{File: q.file, Start: c.Edit.Start, End: c.Edit.End}).Range, NewText: c.Edit.Text},
		}
		if c.Detail != "" {
			item.Detail = protocol.NewOptional(c.Detail)
		}
		if c.Docs != "" {
			item.Documentation = markdown(c.Docs)
		}
		list.Items = append(list.Items, item)
	}
	return list, nil
}

func (s *server) Hover(_ context.Context, params *protocol.HoverParams) (*protocol.Hover, error) {
	q := s.question(params.TextDocumentPositionParams)
	text, where := q.Hover(q.file, q.at)
	if text == "" {
		return nil, nil
	}
	return &protocol.Hover{Contents: markdown(text), Range: new(q.location(where).Range)}, nil
}

func (s *server) Definition(_ context.Context, params *protocol.DefinitionParams) (protocol.DefinitionResult, error) {
	q := s.question(params.TextDocumentPositionParams)
	return protocol.LocationSlice(q.locations(q.Definitions(q.file, q.at))), nil
}

func (s *server) References(_ context.Context, params *protocol.ReferenceParams) ([]protocol.Location, error) {
	q := s.question(params.TextDocumentPositionParams)
	return q.locations(q.References(q.file, q.at, params.Context.IncludeDeclaration)), nil
}

func (s *server) PrepareRename(_ context.Context, params *protocol.PrepareRenameParams) (protocol.PrepareRenameResult, error) {
	q := s.question(params.TextDocumentPositionParams)
	name, where, err := q.PrepareRename(q.file, q.at)
	if err != nil {
		return nil, refusal(err)
	}
	return &protocol.PrepareRenamePlaceholder{Range: q.location(where).Range, Placeholder: name}, nil
}

func (s *server) Rename(ctx context.Context, params *protocol.RenameParams) (*protocol.WorkspaceEdit, error) {
	q := s.question(params.TextDocumentPositionParams)
	jsonrpc2.Async(ctx)
	edits, err := q.Rename(ctx, q.file, q.at, params.NewName)
	if err != nil {
		return nil, refusal(err)
	}
	// The edits would land in the wrong places of a file that was typed in during the plan.
	for _, d := range s.view().documents {
		if slices.ContainsFunc(edits, func(edit finding.Edit) bool { return edit.File == d.name }) && q.view.file(d.name).text != d.text {
			return nil, refusal(errors.New("the file changed while the rename was being checked: rename again"))
		}
	}
	return q.view.workspaceEdit(edits), nil
}

// refusal is an error that editors show to the user.
func refusal(err error) error {
	return jsonrpc2.NewError(jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed), err.Error())
}
