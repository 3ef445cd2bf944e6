package cli

import (
	"log/slog"
	"os"
	"os/signal"
	"syscall"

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
			// Unless it is caught, a write to an editor that has died ends the process before its clean-up.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			protocol := os.Stdout
			os.Stdout = os.Stderr // a library that prints must not corrupt the stream
			log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
			return lsp.Serve(command.Context(), os.Stdin, protocol, lsp.Options{
				Version: a.version, Log: log, Sharing: lsp.StartOrJoin, ServerLog: os.Stderr,
			})
		},
	}
	command.Flags().Bool("stdio", true, "accepted because some editors pass it; there is no other transport")
	command.Flags().BoolVarP(&verbose, "verbose", "v", false, "log more on standard error")
	return command
}
