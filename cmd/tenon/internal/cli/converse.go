package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"tenon/cmd/tenon/internal/conversation"
	"tenon/internal/api"
	"tenon/internal/project"
	"tenon/lsp"
)

// converse makes a command hold a conversation, or print its help where none can be held.
func (a *app) converse(command *cobra.Command) {
	var f startFlags
	f.addFlags(command)
	a.addYesFlag(command)
	a.addModelFlags(command)
	command.PreRunE = func(*cobra.Command, []string) error {
		err := f.check()
		if f != (startFlags{}) && !a.term.CanDraw() {
			err = errors.New("a conversation needs a terminal; in a script, use `tenon task`")
		}
		a.started = err == nil
		return err
	}
	command.RunE = func(command *cobra.Command, _ []string) error {
		if !a.term.CanDraw() {
			return command.Help()
		}
		if !command.Flags().Changed("dir") {
			a.dir = project.Around(a.dir)
		}
		options := a.sessionOptions()
		options.Sharing = lsp.StartOrJoin
		return conversation.Run(command.Context(), a.term, conversation.Options{
			Session: options, Mode: api.Mode(f.mode), Model: a.model, Resume: f.resume, Continue: f.latest,
		})
	}
}
