// Package lsp serves Tenon over the Language Server Protocol, and connects Go programs, such as the terminal, to
// the same server. It is the only package that knows URIs, positions and protocol types.
// docs/protocol.md describes the wire.
package lsp

import (
	"cmp"
	"context"
	"io"
	"log/slog"

	"tenon/internal/settings"
	"tenon/lsp/internal/server"
)

var discard = slog.New(slog.DiscardHandler)

// Options configures Serve.
type Options struct {
	Version string
	Log     *slog.Logger // nil discards
	// Sharing says whether to use the process that the project's other clients use.
	Sharing Sharing
	// ServerLog, if set, gets what that process logs.
	ServerLog io.Writer
}

// Serve answers one editor until it sends exit, its input ends or ctx is done,
// and then stops that editor's tasks and processes. It returns an error if the editor
// sent exit without shutdown, a shared server died, or the project could not be closed.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options Options) error {
	if options.Sharing != Private {
		return serveShared(ctx, in, out, options)
	}
	return server.Serve(ctx, in, out, server.Options{Version: options.Version, Log: cmp.Or(options.Log, discard)})
}

// ConfigFile is the path of the person's settings file, which need not exist.
func ConfigFile() string {
	return settings.ConfigFile()
}
