package lsp

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"time"

	"tenon/lsp/internal/daemon"
	"tenon/lsp/internal/server"
)

// Sharing says which process holds a client's project. A program that shares one must call tools.Reexec, and shares
// only with copies of itself. Where the shared process can't be reached, the client is Private.
type Sharing int

const (
	// Private holds the project in this process.
	Private Sharing = iota
	// JoinIfRunning attaches to the project's shared server if there is one.
	JoinIfRunning
	// StartOrJoin attaches to the project's shared server, and starts it if there is none.
	StartOrJoin
)

// lastWordsPatience is how long an editor that has closed its output gets to read what the server still sends.
const lastWordsPatience = time.Second

// serveShared passes an editor's messages on to the server of the project that its first message names.
func serveShared(ctx context.Context, in io.Reader, out io.Writer, options Options) error {
	log := cmp.Or(options.Log, discard)
	var first bytes.Buffer
	named := make(chan string, 1)
	go func(in io.Reader) { named <- server.RootOf(in) }(io.TeeReader(in, &first))
	var root string
	select {
	case root = <-named:
	case <-ctx.Done():
		return nil
	}
	in = io.MultiReader(&first, in)
	if root != "" {
		conn, err := daemon.Attach(ctx, daemon.Options{
			Root: root, Version: options.Version, Start: options.Sharing == StartOrJoin,
			Verbose: log.Enabled(ctx, slog.LevelDebug), Log: options.ServerLog,
		})
		if err == nil {
			return relay(ctx, in, out, conn)
		}
		if !errors.Is(err, daemon.ErrNoServer) || options.Sharing == StartOrJoin {
			log.Warn("this client has a server of its own", "reason", err)
		}
	}
	return server.Serve(ctx, in, out, server.Options{Version: options.Version, Log: log})
}

// relay copies both ways until either end has gone.
func relay(ctx context.Context, in io.Reader, out io.Writer, conn *daemon.Conn) error {
	// Either copy fails only when an end has gone, and Close says what came of that.
	editorGone, serverGone := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(editorGone)
		_, _ = io.Copy(conn, in)
	}()
	go func() {
		defer close(serverGone)
		_, _ = io.Copy(out, conn)
	}()
	select {
	case <-serverGone:
		return conn.Close()
	case <-ctx.Done():
	case <-editorGone:
	}
	conn.CloseWrite()
	select {
	case <-serverGone:
	case <-time.After(lastWordsPatience):
	}
	return conn.Close()
}
