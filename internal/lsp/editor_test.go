package lsp

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/secopslog/blueprint/components"
	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/policy"
)

// editor is the other end of a server, in this process. It names files by their path from root.
type editor struct {
	protocol.Server
	t      testing.TB
	root   string
	conn   jsonrpc2.Conn
	server *server
	// input is the server's, for what no editor would send.
	input   io.Writer
	buffers map[string]string
	version int32

	mutex     sync.Mutex
	published map[uri.URI]*protocol.PublishDiagnosticsParams
	watchers  chan string
}

// newEditor writes a txtar archive to a folder that counts as a git repository, and starts a server there.
func newEditor(t testing.TB, archive string) *editor {
	return newFolder(t, archive+"\n-- .git/keep --\n").start(components.Catalog(), ".")
}

func newFolder(t testing.TB, archive string) *editor {
	e := &editor{
		t: t, root: filepath.Join(nameOf(t.TempDir()), "my 100%25 répo"),
		buffers: map[string]string{}, watchers: make(chan string, 1), published: map[uri.URI]*protocol.PublishDiagnosticsParams{},
	}
	for _, file := range txtar.Parse([]byte(archive)).Files {
		e.write(file.Name, string(file.Data))
		if dir, isMarker := strings.CutSuffix(file.Name, ".git/keep"); isMarker { // what git takes for a repository without commits
			for _, name := range []string{"HEAD", "objects/keep", "refs/keep"} {
				e.write(dir+".git/"+name, "ref: refs/heads/main\n")
			}
		}
	}
	return e
}

func (e *editor) start(catalog *kit.Catalog, workspaceFolders ...string) *editor {
	// Without a real pipe's buffer, two answers at once would wait for each other.
	serverIn, editorOut, err := os.Pipe()
	require.NoError(e.t, err)
	editorIn, serverOut, err := os.Pipe()
	require.NoError(e.t, err)
	e.input = editorOut
	e.server = newServer(Options{Catalog: catalog, Policies: policy.Default(), In: serverIn, Out: serverOut, Log: e.t.Output()})
	ended := make(chan error, 1)
	go func() { ended <- e.server.serve(context.Background()); serverOut.Close() }()
	e.conn = jsonrpc2.NewConn(newStream(editorIn, editorOut), jsonrpc2.WithCodec(codec{}))
	e.conn.Go(context.Background(), protocol.ClientHandler(diagnosticsClient{editor: e}, jsonrpc2.MethodNotFoundHandler))
	e.Server = protocol.ServerDispatcher(e.conn)
	e.t.Cleanup(func() {
		require.NoError(e.t, e.Shutdown(context.Background()))
		require.NoError(e.t, e.Exit(context.Background()))
		require.NoError(e.t, <-ended)
		<-e.conn.Done()
		require.NoError(e.t, errors.Join(serverIn.Close(), editorOut.Close(), editorIn.Close()))
	})

	var folders []protocol.WorkspaceFolder
	for _, name := range workspaceFolders {
		folders = append(folders, protocol.WorkspaceFolder{URI: e.uri(name), Name: name})
	}
	var params protocol.InitializeParams
	params.WorkspaceFolders = protocol.NewNullable(folders)
	params.Capabilities.Workspace = &protocol.WorkspaceClientCapabilities{
		DidChangeWatchedFiles: &protocol.DidChangeWatchedFilesClientCapabilities{DynamicRegistration: new(true)},
	}
	_, err = e.Initialize(e.t.Context(), &params)
	require.NoError(e.t, err)
	require.NoError(e.t, e.Initialized(e.t.Context(), &protocol.InitializedParams{}))
	require.Contains(e.t, <-e.watchers, `{"globPattern":"**/Pulumi.*"}`)
	return e
}

type diagnosticsClient struct {
	protocol.UnimplementedClient
	editor *editor
}

func (c diagnosticsClient) PublishDiagnostics(_ context.Context, params *protocol.PublishDiagnosticsParams) error {
	c.editor.mutex.Lock()
	defer c.editor.mutex.Unlock()
	c.editor.published[params.URI] = params
	return nil
}

func (c diagnosticsClient) RegisterCapability(_ context.Context, params *protocol.RegistrationParams) error {
	select {
	case c.editor.watchers <- string(params.Registrations[0].RegisterOptions):
	default: // only the first is read
	}
	return nil
}

func (e *editor) uri(name string) uri.URI { return uri.File(filepath.Join(e.root, name)) }

func (e *editor) id(name string) protocol.TextDocumentIdentifier {
	return protocol.TextDocumentIdentifier{URI: e.uri(name)}
}

func (e *editor) write(name, text string) {
	require.NoError(e.t, os.MkdirAll(filepath.Dir(filepath.Join(e.root, name)), 0o755))
	require.NoError(e.t, os.WriteFile(filepath.Join(e.root, name), []byte(text), 0o644))
}

// text is a file's buffer, or else what is on disk.
func (e *editor) text(name string) string {
	if text, open := e.buffers[name]; open {
		return text
	}
	saved, err := os.ReadFile(filepath.Join(e.root, name))
	require.NoError(e.t, err)
	return string(saved)
}

func (e *editor) open(name string) { e.set(name, e.text(name)) }

// set replaces a file's buffer, and opens the file if need be.
func (e *editor) set(name, text string) {
	_, open := e.buffers[name]
	e.buffers[name] = text
	e.version++
	if open {
		e.change(name, &protocol.TextDocumentContentChangeWholeDocument{Text: text})
		return
	}
	require.NoError(e.t, e.DidOpen(e.t.Context(), &protocol.DidOpenTextDocumentParams{
		TextDocument: protocol.TextDocumentItem{URI: e.uri(name), LanguageID: "yaml", Version: e.version, Text: text},
	}))
}

func (e *editor) change(name string, changes ...protocol.TextDocumentContentChangeEvent) {
	require.NoError(e.t, e.DidChange(e.t.Context(), &protocol.DidChangeTextDocumentParams{
		TextDocument:   protocol.VersionedTextDocumentIdentifier{TextDocumentIdentifier: e.id(name), Version: e.version},
		ContentChanges: changes,
	}))
}

// replace edits the first match in a file's buffer.
func (e *editor) replace(name, old, with string) {
	require.Contains(e.t, e.text(name), old)
	e.set(name, strings.Replace(e.text(name), old, with, 1))
}

// cursor sets a buffer to a text in which ‸ marks the cursor.
func (e *editor) cursor(name, marked string) protocol.TextDocumentPositionParams {
	before, after, found := strings.Cut(marked, "‸")
	require.True(e.t, found)
	e.set(name, before+after)
	return protocol.TextDocumentPositionParams{TextDocument: e.id(name), Position: (&document{text: before}).position(len(before))}
}

func (e *editor) save(name string) {
	e.write(name, e.buffers[name])
	require.NoError(e.t, e.DidSave(e.t.Context(), &protocol.DidSaveTextDocumentParams{TextDocument: e.id(name)}))
}

func (e *editor) close(name string) {
	delete(e.buffers, name)
	require.NoError(e.t, e.DidClose(e.t.Context(), &protocol.DidCloseTextDocumentParams{TextDocument: e.id(name)}))
}

func (e *editor) name(of uri.URI) string {
	name, err := filepath.Rel(e.root, of.FsPath())
	require.NoError(e.t, err)
	return filepath.ToSlash(name)
}

// apply makes an edit in the buffers.
func (e *editor) apply(edit *protocol.WorkspaceEdit) {
	for file, changes := range edit.Changes {
		d := &document{text: e.text(e.name(file))}
		slices.SortStableFunc(changes, func(a, b protocol.TextEdit) int { return d.offset(a.Range.Start) - d.offset(b.Range.Start) })
		text := d.text
		for _, change := range slices.Backward(changes) {
			text = text[:d.offset(change.Range.Start)] + change.NewText + text[d.offset(change.Range.End):]
		}
		e.set(e.name(file), text)
	}
}

// settle waits until the server has done all that it was told, and the editor has heard of it.
func (e *editor) settle() {
	roundTrip := func() {
		_, err := e.conn.Call(e.t.Context(), "test/unknown", struct{}{}, nil)
		require.ErrorIs(e.t, err, jsonrpc2.ErrMethodNotFound)
	}
	roundTrip()
	v := e.server.view()
	require.NotNil(e.t, e.server.outcomes.await(e.t.Context(), func(o *outcome) bool {
		return o.view == v && o.complete && o.survey.asked == v.surveys && o.comparisons.survey == o.survey
	}))
	roundTrip()
}

func (e *editor) diagnostics(name string) []protocol.Diagnostic {
	e.settle()
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if last := e.published[e.uri(name)]; last != nil {
		return last.Diagnostics
	}
	return nil
}
