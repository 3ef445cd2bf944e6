// Package cli is tenon's commands and flags.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"tenon/cmd/tenon/internal/session"
	"tenon/cmd/tenon/internal/terminal"
	"tenon/internal/paths"
	"tenon/internal/project"
	"tenon/internal/runner"
	"tenon/lsp"
)

const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// app holds what every command shares.
type app struct {
	term    *terminal.Terminal
	version string
	started bool // the arguments have been accepted

	dir                      string
	provider, model, baseURL string
	yes                      bool
}

// Run carries out a command line and returns the exit status.
func Run(args []string, version, commit string) int {
	ctx := untilInterrupted()
	a := &app{term: terminal.New(), version: version}
	root := a.rootCommand(fmt.Sprintf("%s (commit %s)", version, commit))
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil || errors.Is(err, session.ErrInterrupted):
		return exitInterrupted
	case !a.started:
		a.term.Err.Linef(terminal.Red, "tenon: %v", err)
		a.term.Err.Linef(terminal.Plain, "Usage: %s\nSee `%s --help`.", command.UseLine(), command.CommandPath())
		return exitUsage
	case !errors.Is(err, session.ErrReported):
		a.term.Err.Linef(terminal.Red, "tenon: %v", err)
	}
	return exitFailure
}

// untilInterrupted ends with the first signal that is meant for Tenon. A second ends the process at once.
func untilInterrupted() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		defer cancel()
		defer signal.Stop(signals)
		for received := range signals {
			if received != os.Interrupt || !runner.InForeground() {
				return
			}
		}
	}()
	return ctx
}

func (a *app) rootCommand(version string) *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "tenon",
		Short: "A coding agent whose work reaches you as a tested diff",
		Long: "Tenon is a coding agent whose work reaches you as a diff that has already been tested.\n" +
			"Nothing touches your files until you accept it. To see it work, run `tenon demo`.\n" +
			"With no command, in a terminal, it opens a conversation.",
		Version:          version,
		SilenceErrors:    true,
		SilenceUsage:     true,
		PersistentPreRun: func(*cobra.Command, []string) { a.started = true },
	}
	root.SetVersionTemplate("tenon {{.Version}}\n")
	root.PersistentFlags().StringVarP(&a.dir, "dir", "C", ".", "the project's root `folder`")
	a.converse(root)
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Work", a.taskCommand(), a.runCommand(), a.tasksCommand(), a.toolCommand())
	group("Review", a.changesCommand(), a.reviewCommand(), a.applyCommand(), a.rejectCommand(), a.verifyCommand(),
		a.undoCommand(), a.restoreCommand(), a.logCommand())
	group("Look", a.grepCommand(), a.viewCommand(), a.outlineCommand())
	group("Set up", a.demoCommand(), a.initCommand(), a.doctorCommand(), a.serveCommand(),
		a.mcpCommand(), a.acpCommand())
	return root
}

func (a *app) addModelFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&a.provider, "provider", "", "anthropic, or openai for any server that speaks its APIs")
	flags.StringVar(&a.model, "model", "", "the model's `name`")
	flags.StringVar(&a.baseURL, "base-url", "", "the model server's `URL`, such as http://127.0.0.1:8080/v1")
}

func (a *app) addYesFlag(command *cobra.Command) {
	command.Flags().BoolVarP(&a.yes, "yes", "y", false, "approve plans and commands, though never what policy denies")
}

// modelSettings holds the model flags that were given, to be laid over the settings file.
func (a *app) modelSettings() session.Object {
	model := session.Object{}
	for key, value := range map[string]string{"provider": a.provider, "name": a.model, "baseUrl": a.baseURL} {
		if value != "" {
			model[key] = value
		}
	}
	return model
}

func (a *app) sessionOptions() session.Options {
	return session.Options{
		Dir: a.dir, Version: a.version, Settings: session.Object{"model": a.modelSettings()},
		Sharing: lsp.JoinIfRunning, Approve: session.Approver(a.term), Yes: a.yes,
		Warn: func(text string) { a.term.Err.Linef(terminal.Yellow, "%s", text) },
	}
}

// findWork moves a command up from a subfolder that has no work of its own, unless -C has named the project.
func (a *app) findWork(command *cobra.Command, _ []string) {
	if command.Flags().Changed("dir") {
		return
	}
	here := paths.Real(a.dir)
	if root := project.WithWork(here); root != here {
		a.dir = root
		if a.term.Err.IsTerminal() {
			a.term.Err.Linef(terminal.Dim, "In the project at %s", root)
		}
	}
}

// work is what a command does once it has a server on the project.
type work func(ctx context.Context, s *session.Session, args []string) error

// connected makes the body of a brief command, which is not worth starting a shared server for.
func (a *app) connected(work work) func(*cobra.Command, []string) error {
	return a.sharing(lsp.JoinIfRunning, work)
}

// sharing makes a command's body. With lsp.StartOrJoin, an editor that opens meanwhile sees its work.
func (a *app) sharing(sharing lsp.Sharing, work work) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		options := a.sessionOptions()
		options.Sharing = sharing
		s, err := session.Open(command.Context(), a.term, options)
		if err != nil {
			return err
		}
		defer s.Close()
		return work(command.Context(), s, args)
	}
}
