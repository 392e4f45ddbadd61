// Package lsp is a language server for blueprints, stack files and .blueprint.yaml.
package lsp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/secopslog/blueprint/components/kit"
	"github.com/secopslog/blueprint/policy"
)

// ErrNoShutdown says that the editor left without a shutdown request, for which the protocol asks for exit status 1.
var ErrNoShutdown = errors.New("the editor left without asking the server to shut down")

// Options say what a server checks with, and where it talks.
type Options struct {
	Catalog  *kit.Catalog
	Policies []*policy.Rule
	In       io.Reader
	Out      io.Writer
	// Log gets what goes wrong in the server itself.
	Log io.Writer
}

// server answers one editor. Its methods that protocol.Server names are the handlers, which run
// one at a time, in the order of the messages.
type server struct {
	protocol.UnimplementedServer
	Options
	stream *stream
	client protocol.Client
	// capabilities are the editor's.
	capabilities protocol.ClientCapabilities

	// Each of these has one goroutine that makes it from the others, and skips the values that it was too slow for.
	views       latest[view]
	surveys     latest[survey]
	outcomes    latest[outcome]
	comparisons latest[comparisons]

	// running ends with the session, and background then waits for its goroutines.
	running               context.Context
	background            sync.WaitGroup
	initialized, shutDown bool
}

// Serve answers an editor until it leaves.
func Serve(ctx context.Context, options Options) error { return newServer(options).serve(ctx) }

func newServer(options Options) *server {
	s := &server{Options: options, stream: newStream(options.In, options.Out)}
	s.views.set(&view{})
	s.surveys.set(&survey{})
	s.outcomes.set(&outcome{view: &view{}, survey: &survey{}})
	s.comparisons.set(&comparisons{})
	return s
}

func (s *server) serve(ctx context.Context) error {
	conn := jsonrpc2.NewConn(s.stream, jsonrpc2.WithCodec(codec{}))
	s.client = protocol.ClientDispatcher(conn)
	ctx, stop := context.WithCancel(ctx)
	s.running = ctx
	defer s.background.Wait()
	defer stop()
	s.background.Go(func() { s.watchDisk(ctx) })
	s.background.Go(func() { s.check(ctx) })
	s.background.Go(func() { s.compare(ctx) })
	conn.Go(ctx, s.guard(protocol.ServerHandler(s, jsonrpc2.MethodNotFoundHandler)))
	<-conn.Done()
	if err := conn.Err(); err != nil || s.shutDown {
		return err
	}
	return ErrNoShutdown
}

// guard keeps the order of a session, and keeps a panic or a bad notification from ending it.
func (s *server) guard(handle jsonrpc2.Handler) jsonrpc2.Handler {
	return func(ctx context.Context, request *jsonrpc2.Request) (result any, err error) {
		switch method := request.Method(); {
		case method == protocol.MethodExit:
			s.stream.end()
		case !s.initialized && method != protocol.MethodInitialize:
			err = jsonrpc2.NewError(jsonrpc2.Code(protocol.ErrorCodesServerNotInitialized), "the first request must be initialize")
		case s.shutDown || s.initialized && method == protocol.MethodInitialize:
			err = jsonrpc2.ErrInvalidRequest
		default:
			err = s.contain(func() (err error) {
				result, err = handle(ctx, request)
				return err
			})
		}
		if request.IsCall() {
			return result, err
		}
		if err != nil && !errors.Is(err, jsonrpc2.ErrMethodNotFound) {
			fmt.Fprintf(s.Log, "%q: %v\n", request.Method(), err)
		}
		return nil, nil
	}
}

// contain turns a panic into an error. Only the log says where it was. Its value may quote a secret, and is left out.
func (s *server) contain(work func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			fmt.Fprintf(s.Log, "panic of type %T\n%s\n", value, debug.Stack())
			err = errors.New("blueprint or one of its components has a bug; the language server's log has the stack trace")
		}
	}()
	return work()
}

func (s *server) Initialize(_ context.Context, params *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	s.initialized, s.capabilities = true, params.Capabilities
	folders, _ := params.WorkspaceFolders.Get()
	if root := params.RootURI; len(folders) == 0 && root != nil { //nolint:staticcheck // some editors send nothing else
		folders = []protocol.WorkspaceFolder{{URI: *root}}
	}
	s.update(s.view().withFolders(folders, nil), surveyAgain)
	return &protocol.InitializeResult{
		Capabilities: capabilities(),
		ServerInfo:   protocol.ServerInfo{Name: "blueprint", Version: protocol.NewOptional(kit.Version)},
	}, nil
}

func (s *server) Shutdown(context.Context) error {
	s.shutDown = true
	return nil
}

// view is the editor's state as of the last message.
func (s *server) view() *view {
	v, _ := s.views.get()
	return v
}
