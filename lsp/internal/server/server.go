// Package server routes the messages of one connection, and sees it through LSP's life cycle.
package server

import (
	"context"
	"errors"
	"io"
	"log/slog"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"tenon/lsp/internal/editor"
	"tenon/lsp/internal/rpc"
	"tenon/lsp/internal/wire"
)

// server's fields are written on the read loop only.
type server struct {
	peer    *rpc.Peer
	version string
	log     *slog.Logger

	session  *session // nil before initialize
	shutDown bool
	exited   bool
}

// Serve answers one editor, and closes its project when the connection ends.
func Serve(ctx context.Context, in io.Reader, out io.Writer, version string, log *slog.Logger) error {
	s := &server{peer: rpc.NewPeer(ctx, in, out, log), version: version, log: log}
	s.peer.Start(s.route)
	s.peer.Wait()
	var err error
	if s.session != nil {
		err = s.session.close()
	}
	if s.exited && !s.shutDown {
		return errors.Join(errors.New("the editor sent exit without shutdown"), err)
	}
	return err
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
	session, err := newSession(s.peer, hello, s.version, s.log)
	if err != nil {
		return nil, wire.Error(err)
	}
	s.session = session
	return &protocol.InitializeResult{
		Capabilities: session.capabilities(),
		ServerInfo:   protocol.ServerInfo{Name: "tenon", Version: protocol.NewOptional(s.version)},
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
