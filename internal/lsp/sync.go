package lsp

import (
	"context"
	"path"
	"path/filepath"

	"go.lsp.dev/protocol"

	"github.com/secopslog/blueprint/internal/repoconfig"
)

const surveyAgain = true

// update makes a copy of v the view.
func (s *server) update(v *view, survey bool) {
	last := s.view()
	next := &view{v.documents, v.folders, last.serial + 1, last.surveys}
	if survey {
		next.surveys++
	}
	s.views.set(next)
}

// Initialized asks the editor to report changed files, which is quicker than the next survey.
func (s *server) Initialized(context.Context, *protocol.InitializedParams) error {
	workspace := s.capabilities.Workspace
	if workspace == nil || workspace.DidChangeWatchedFiles == nil {
		return nil
	}
	if offered := workspace.DidChangeWatchedFiles.DynamicRegistration; offered == nil || !*offered {
		return nil
	}
	watchers, err := protocol.Marshal(&protocol.DidChangeWatchedFilesRegistrationOptions{Watchers: []protocol.FileSystemWatcher{
		{GlobPattern: protocol.Pattern("**/Pulumi.*")}, {GlobPattern: protocol.Pattern("**/" + repoconfig.FileName)},
	}})
	if err != nil {
		return err
	}
	s.background.Go(func() { // The answer arrives only after this handler returns. Without watchers, surveys do the job.
		_ = s.client.RegisterCapability(s.running, &protocol.RegistrationParams{Registrations: []protocol.Registration{
			{ID: "files", Method: protocol.MethodWorkspaceDidChangeWatchedFiles, RegisterOptions: watchers},
		}})
	})
	return nil
}

func (s *server) DidChangeWatchedFiles(context.Context, *protocol.DidChangeWatchedFilesParams) error {
	s.update(s.view(), surveyAgain)
	return nil
}

func (s *server) DidSave(context.Context, *protocol.DidSaveTextDocumentParams) error {
	s.update(s.view(), surveyAgain)
	return nil
}

func (s *server) DidOpen(_ context.Context, params *protocol.DidOpenTextDocumentParams) error {
	opened := params.TextDocument
	if !opened.URI.IsFile() { // such as the old side of a diff
		return nil
	}
	folder, base := filepath.Split(opened.URI.FsPath())
	name := path.Join(nameOf(folder), base)
	s.update(s.view().with(&document{name: name, target: nameOf(name), uri: opened.URI, version: &opened.Version, text: opened.Text}), surveyAgain)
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
	s.update(s.view().with(d), !surveyAgain)
	return nil
}

func (s *server) DidClose(_ context.Context, params *protocol.DidCloseTextDocumentParams) error {
	s.update(s.view().without(params.TextDocument.URI), surveyAgain)
	return nil
}

func (s *server) DidChangeWorkspaceFolders(_ context.Context, params *protocol.DidChangeWorkspaceFoldersParams) error {
	s.update(s.view().withFolders(params.Event.Added, params.Event.Removed), surveyAgain)
	return nil
}
