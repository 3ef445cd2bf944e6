package cli

import (
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"tenon/lsp"
)

func (a *app) serveCommand() *cobra.Command {
	var verbose bool
	command := &cobra.Command{
		Use:   "serve",
		Short: "Speak LSP on standard input and output; editors run this",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			level := slog.LevelWarn
			if verbose {
				level = slog.LevelDebug
			}
			log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
			return lsp.Serve(command.Context(), os.Stdin, takeStdout(), lsp.Options{
				Version: a.version, Log: log, Sharing: lsp.StartOrJoin, ServerLog: os.Stderr,
			})
		},
	}
	command.Flags().Bool("stdio", true, "accepted because some editors pass it; there is no other transport")
	command.Flags().BoolVarP(&verbose, "verbose", "v", false, "log more on standard error")
	return command
}
