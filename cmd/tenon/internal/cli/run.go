package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"tenon/cmd/tenon/internal/program"
	"tenon/cmd/tenon/internal/session"
	"tenon/cmd/tenon/internal/terminal"
	"tenon/internal/api"
	"tenon/internal/runner"
	"tenon/lsp"
)

func (a *app) runCommand() *cobra.Command {
	var end ending
	var network bool
	command := &cobra.Command{
		Use:     "run [flags] -- PROGRAM...",
		Short:   "Run any program in a shadow, and get what it wrote as a tested diff",
		Example: "  tenon run -- npx some-codemod\n  tenon run -- codex",
		Args:    cobra.MinimumNArgs(1),
		RunE: a.sharing(lsp.StartOrJoin, func(ctx context.Context, s *session.Session, args []string) error {
			needs := program.NeedsOf(args)
			params, err := needs.Params(args)
			if err != nil {
				return err
			}
			params.Network = network || needs.Network && a.offerNetwork(ctx, args[0])
			if err := a.sayReach(ctx, s, params, needs.Keys()); err != nil {
				return err
			}
			result, err := runProgram(ctx, s, params)
			if err != nil {
				return err
			}
			return a.concludeRun(ctx, s, result, end)
		}),
	}
	command.Flags().SetInterspersed(false)
	command.Flags().BoolVar(&network, "network", false, "let the program use the network")
	end.addFlags(command)
	a.addYesFlag(command)
	return command
}

func (a *app) offerNetwork(ctx context.Context, name string) bool {
	switch {
	case a.yes:
		return true
	case !a.term.Interactive:
		a.term.Err.Linef(terminal.Yellow, "%s usually needs the network. To give it that, pass --network.", name)
		return false
	}
	choices := []terminal.Choice{{Key: "y", Label: "yes"}, {Key: "n", Label: "no"}}
	return a.term.Choose(ctx, name+" needs the network. Allow it?", choices...) == "y"
}

// sayReach tells the person what the shadow doesn't keep from the program.
func (a *app) sayReach(ctx context.Context, s *session.Session, params api.RunParams, keys []string) error {
	status, err := session.Request[api.Status](ctx, s, "tenon/status", nil)
	if err != nil {
		return err
	}
	say := func(format string, args ...any) { a.term.Err.Linef(terminal.Dim, format, args...) }
	say("Running in the %s shadow: what it writes in the project is staged. It can read most of this machine.",
		status.Shadow)
	if status.Shadow == "copy" {
		say("A copy may not confine it at all here, so it could change your real files. `tenon doctor` says.")
	}
	if params.Network {
		say("It has the network, this machine's ports included, and can send what it reads.")
	}
	if params.Own != nil {
		say("It can really change %s.", strings.Join(params.Own, ", "))
	}
	if keys != nil {
		say("It gets %s.", strings.Join(keys, ", "))
	}
	return nil
}

func runProgram(ctx context.Context, s *session.Session, params api.RunParams) (api.Result, error) {
	stdio, restore, err := program.Stdio()
	if err != nil {
		return api.Result{}, err
	}
	defer restore()
	socket, remove, err := runner.OfferStdio(stdio)
	if err != nil {
		return api.Result{}, err
	}
	defer remove()
	params.Stdio = socket
	return session.Request[api.Result](ctx, s, "tenon/run", params)
}

// concludeRun tests what a program staged, and ends as a task does.
func (a *app) concludeRun(ctx context.Context, s *session.Session, result api.Result, end ending) error {
	turn := session.Turn{Status: api.Completed}
	style := terminal.Plain
	if !result.OK {
		turn.Status, style = api.Failed, terminal.Red
	}
	a.term.Err.Linef(style, "%s", result.Text)
	if result.Changeset == nil || result.Changeset.HunkCount() == 0 {
		if !result.OK {
			return session.ErrReported
		}
		a.term.Err.Linef(terminal.Plain, "It changed no file.")
		return nil
	}
	turn.ChangesetID = result.Changeset.ID
	a.term.Err.Linef(terminal.Dim, "Testing the change…")
	if _, err := s.Do(ctx, "verify", turn.ChangesetID, session.Object{"final": true}); err != nil {
		return err
	}
	_, err := a.conclude(ctx, s, turn, end)
	return err
}
