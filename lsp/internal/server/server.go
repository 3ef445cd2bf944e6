// Package server routes the messages of one connection, and sees it through LSP's life cycle.
package server

import (
	"context"
	"errors"
	"io"
	"log/slog"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"tenon/internal/project"
	"tenon/lsp/internal/editor"
	"tenon/lsp/internal/rpc"
	"tenon/lsp/internal/wire"
)

// Options configure Serve.
type Options struct {
	Version string
	Log     *slog.Logger
	// Project, if set, is shared with other connections. Otherwise the client gets its own.
	Project *project.Project
	// Environ is the client's environment. Nil means this process's.
	Environ []string
}

// server's fields are written on the read loop only.
type server struct {
	Options
	peer *rpc.Peer

	session  *session // nil before initialize
	shutDown bool
	exited   bool
}

// Serve answers one client. It returns when the connection has ended, and all of that client's work with it.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options Options) error {
	s := &server{Options: options, peer: rpc.NewPeer(ctx, in, out, options.Log)}
	s.peer.Start(s.route)
	s.peer.Wait()
	var err error
	if s.session != nil {
		err = s.session.close()
	}
	if s.Project != options.Project {
		err = errors.Join(err, s.Project.Close())
	}
	if s.exited && !s.shutDown {
		return errors.Join(errors.New("the editor sent exit without shutdown"), err)
	}
	return err
}

// RootOf reads a client's first message. It returns the project that it names, or "" if it is no valid initialize.
func RootOf(in io.Reader) string {
	params, ok := rpc.FirstRequest(in, protocol.MethodInitialize)
	hello, err := rpc.Decode[editor.Hello](params)
	if !ok || err != nil {
		return ""
	}
	root, _ := hello.Root() // a server reports what is wrong with it
	return root
}

func (s *server) route(method string) rpc.Handler {
	switch {
	case method == protocol.MethodExit:
		return rpc.InOrder(s.exit)
	case s.shutDown:
		return refuse(jsonrpc2.InvalidRequest, "The server has been shut down. Send exit.")
	case method == protocol.MethodInitialize && s.session == nil:
		return rpc.InOrder(s.initialize)
	case method == protocol.MethodInitialize:
		return refuse(jsonrpc2.InvalidRequest, "The server is already initialized.")
	case s.session == nil:
		return refuse(jsonrpc2.ServerNotInitialized, "Send initialize first.")
	case method == protocol.MethodShutdown:
		return rpc.InOrder(s.shutdown)
	}
	return s.session.route(method)
}

func refuse(code jsonrpc2.Code, message string) rpc.Handler {
	return func(context.Context, jsonrpc2.RawMessage) (any, error) { return nil, jsonrpc2.NewError(code, message) }
}

func (s *server) initialize(_ context.Context, hello editor.Hello) (*protocol.InitializeResult, error) {
	e, err := editor.New(s.peer, hello)
	if err == nil && s.Project == nil {
		s.Project, err = project.Open(e.Root, s.Log)
	}
	if err != nil {
		return nil, wire.Error(err)
	}
	s.session = newSession(e, hello.Settings, s.Options)
	return &protocol.InitializeResult{
		Capabilities: s.session.capabilities(),
		ServerInfo:   protocol.ServerInfo{Name: "tenon", Version: protocol.NewOptional(s.Version)},
	}, nil
}

// shutdown ends the tasks and removes the pages before it answers, since some
// editors kill the server as soon as they have sent exit. The rest waits for that.
func (s *server) shutdown(ctx context.Context, _ any) (any, error) {
	s.shutDown = true
	rpc.Release(ctx)
	s.session.project.Agent.Close()
	return nil, s.session.review.Close()
}

func (s *server) exit(context.Context, any) (any, error) {
	s.exited = true
	s.peer.Stop()
	return nil, nil
}
