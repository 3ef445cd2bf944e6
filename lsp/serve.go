// Package lsp serves Tenon over the Language Server Protocol, and connects the
// terminal to the same server in process. It is the only room that knows URIs,
// positions and protocol types. docs/protocol.md describes the wire.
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
}

// Serve answers one editor until it sends exit, its input ends or ctx is done,
// and then stops every task and process. It returns an error if the editor
// sent exit without shutdown, or the project could not be closed.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options Options) error {
	return server.Serve(ctx, in, out, options.Version, cmp.Or(options.Log, discard))
}

// ConfigFile is the path of the person's settings file, which need not exist.
func ConfigFile() string {
	return settings.ConfigFile()
}
