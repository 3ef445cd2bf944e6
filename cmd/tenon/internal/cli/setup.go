package cli

import (
	"github.com/spf13/cobra"

	"tenon/cmd/tenon/internal/demo"
	"tenon/cmd/tenon/internal/setup"
	"tenon/lsp"
)

func (a *app) demoCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "demo",
		Short: "Watch a bug get found, fixed, tested and applied in a scratch project",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return demo.Run(command.Context(), a.term, a.version, a.modelSettings())
		},
	}
	a.addModelFlags(command)
	return command
}

func (a *app) initCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "init",
		Short: "Write a first settings file",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			model := setup.Model{Provider: a.provider, Name: a.model, BaseURL: a.baseURL}
			return setup.Init(command.Context(), a.term, lsp.ConfigFile(), model)
		},
	}
	a.addModelFlags(command)
	return command
}

func (a *app) doctorCommand() *cobra.Command {
	var selfTest bool
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check the settings, the model, the shadow and the index",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if selfTest {
				return setup.SelfTest(command.Context(), a.term, a.version)
			}
			return setup.Doctor(command.Context(), a.term, a.sessionOptions())
		},
	}
	command.Flags().BoolVar(&selfTest, "self-test", false, "play the main path in a scratch project, and report")
	a.addModelFlags(command)
	return command
}
