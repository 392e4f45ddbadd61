package lsp

import (
	"context"
	"path"
	"path/filepath"

	"go.lsp.dev/protocol"
)

func (s *server) DidOpen(_ context.Context, params *protocol.DidOpenTextDocumentParams) error {
	opened := params.TextDocument
	if !opened.URI.IsFile() { // such as the old side of a diff
		return nil
	}
	folder, base := filepath.Split(opened.URI.FsPath())
	name := path.Join(nameOf(folder), base)
	s.update(s.view().with(&document{name: name, target: nameOf(name), uri: opened.URI, version: &opened.Version, text: opened.Text}))
	return nil
}

func (s *server) DidChange(_ context.Context, params *protocol.DidChangeTextDocumentParams) error {
	d := s.view().document(params.TextDocument.URI)
	if d == nil {
		return nil
	}
	d = d.withText(d.text)
	d.version = new(params.TextDocument.Version)
	for _, change := range params.ContentChanges {
		switch change := change.(type) {
		case *protocol.TextDocumentContentChangeWholeDocument:
			d = d.withText(change.Text)
		case *protocol.TextDocumentContentChangePartial:
			start, end := d.offset(change.Range.Start), d.offset(change.Range.End)
			d = d.withText(d.text[:min(start, end)] + change.Text + d.text[max(start, end):])
		}
	}
	s.update(s.view().with(d))
	return nil
}

func (s *server) DidClose(_ context.Context, params *protocol.DidCloseTextDocumentParams) error {
	s.update(s.view().without(params.TextDocument.URI))
	return nil
}

func (s *server) DidChangeWorkspaceFolders(_ context.Context, params *protocol.DidChangeWorkspaceFoldersParams) error {
	s.update(s.view().withFolders(params.Event.Added, params.Event.Removed))
	return nil
}
