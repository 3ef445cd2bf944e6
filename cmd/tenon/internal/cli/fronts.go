package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"tenon/internal/acp"
	"tenon/internal/mcp"
	"tenon/lsp"
)

func (a *app) frontOptions() lsp.ClientOptions {
	return lsp.ClientOptions{
		Root: a.dir, Version: a.version, Sharing: lsp.StartOrJoin, Settings: map[string]any{"model": a.modelSettings()},
		OnMessage: func(text string) { fmt.Fprintln(os.Stderr, "tenon:", text) },
	}
}

func (a *app) mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Speak MCP on standard input and output, to give another agent a tested diff",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return mcp.Serve(command.Context(), os.Stdin, takeStdout(), a.frontOptions())
		},
	}
}

func (a *app) acpCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "acp",
		Short: "Speak ACP on standard input and output; Zed and JetBrains editors run this",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return acp.Serve(command.Context(), os.Stdin, takeStdout(), a.frontOptions())
		},
	}
	a.addModelFlags(command)
	return command
}
