package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tenon/agent"
	"tenon/cmd/tenon/internal/session"
	"tenon/cmd/tenon/internal/terminal"
)

// maxPlanRead only keeps an endless input from filling memory. The parser has the real limit, which is lower.
const maxPlanRead = 64 << 20

type taskFlags struct {
	plan, resume, mode string
	apply              bool
}

func (a *app) taskCommand() *cobra.Command {
	var f taskFlags
	command := &cobra.Command{
		Use:   "task {PROMPT | --plan FILE | --resume ID [PROMPT]}",
		Short: "Have the agent do something, then review its diff",
		Long: "Run a task. Progress goes to standard error and the diff to standard output, and then Tenon asks\n" +
			"whether to apply it. With no terminal, nothing changes unless you pass --apply.\n\n" +
			"The exit status is 0 if the task completed and no current test failed.",
		Example: `  tenon task "Fix the failing test in ./parser"` + "\n" +
			`  tenon task --mode ask "Where are retries configured?"` + "\n" +
			"  tenon task --plan steps.json --yes > change.diff",
		Args: func(_ *cobra.Command, args []string) error { return f.check(prompt(args)) },
		RunE: a.connected(func(ctx context.Context, s *session.Session, args []string) error {
			turn, err := runTurn(ctx, s, f, prompt(args))
			if err != nil {
				return err
			}
			return a.conclude(ctx, s, turn, f.apply)
		}),
	}
	flags := command.Flags()
	flags.StringVar(&f.plan, "plan", "", "run the steps in a plan `file` (- for standard input), with no model")
	flags.StringVar(&f.resume, "resume", "", "go on with the task that has this `id`")
	flags.StringVar(&f.mode, "mode", "", "edit (the default), ask (change nothing) or plan (propose steps first)")
	flags.BoolVar(&f.apply, "apply", false, "apply the diff without asking, unless the task or its tests failed")
	a.addYesFlag(command)
	a.addModelFlags(command)
	return command
}

func prompt(args []string) string {
	return strings.TrimSpace(strings.Join(args, " "))
}

func (f taskFlags) check(prompt string) error {
	switch {
	case !slices.Contains([]string{"", "edit", "ask", "plan"}, f.mode):
		return fmt.Errorf("--mode is edit, ask or plan, not %q", f.mode)
	case f.plan != "" && (prompt != "" || f.resume != ""):
		return errors.New("--plan takes neither a prompt nor --resume")
	case f.resume != "" && f.mode != "":
		return errors.New("a task keeps the mode that it began with; leave out --mode, or start a new task")
	case f.plan == "" && f.resume == "" && prompt == "":
		return errors.New("say what to do, or give --plan FILE")
	}
	return nil
}

func runTurn(ctx context.Context, s *session.Session, f taskFlags, prompt string) (session.Turn, error) {
	switch {
	case f.resume != "":
		return s.Resume(ctx, f.resume, cmp.Or(prompt, "Go on with the task."))
	case f.plan != "":
		steps, err := readPlan(f.plan)
		if err != nil {
			return session.Turn{}, fmt.Errorf("%s: %w", f.plan, err)
		}
		return s.Start(ctx, session.Object{"plan": steps, "mode": f.mode})
	}
	return s.Start(ctx, session.Object{"prompt": prompt, "mode": f.mode})
}

func readPlan(path string) ([]agent.Step, error) {
	file := os.Stdin
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, errors.Unwrap(err)
		}
		defer file.Close()
	}
	content, err := io.ReadAll(io.LimitReader(file, maxPlanRead))
	if err != nil {
		return nil, err
	}
	return agent.ParsePlan(content)
}

// conclude shows what a turn staged and settles what becomes of it.
func (a *app) conclude(ctx context.Context, s *session.Session, turn session.Turn, apply bool) error {
	changeset, err := s.Changeset(context.WithoutCancel(ctx), turn.ChangesetID)
	if err != nil {
		return err
	}
	var outcome error
	if !turn.Completed || changeset.Tested == "failed" && changeset.HunkCount() > 0 {
		outcome = session.ErrReported
	}
	if changeset.HunkCount() == 0 {
		return outcome
	}
	s.ShowDiff(changeset)
	choice := ""
	switch {
	case apply && outcome == nil:
		choice = "y"
	case a.term.Interactive && !apply && ctx.Err() == nil:
		choice = a.term.Choose(ctx, "Apply it?",
			terminal.Choice{Key: "y", Label: "yes"}, terminal.Choice{Key: "n", Label: "no"},
			terminal.Choice{Key: "p", Label: "pick hunks"}, terminal.Choice{Key: "d", Label: "discard"})
	}
	switch choice {
	case "y":
		err = s.Act(ctx, "apply", changeset.ID, session.Object{"revision": changeset.Revision})
	case "p":
		err = s.Review(ctx, changeset)
	case "d":
		err = s.Act(ctx, "reject", changeset.ID, nil)
	default:
		a.term.Err.Linef(terminal.Plain, "Not applied. To review it: tenon review %s\nTo ask for more: tenon task --resume %s PROMPT", changeset.ID, turn.TaskID)
	}
	return cmp.Or(err, outcome)
}

func (a *app) tasksCommand() *cobra.Command {
	type task struct {
		TaskID, Title, Status, Mode string
		Turns                       int
	}
	return listCommand(a, "tasks", "List this project's tasks", listing[task]{
		method: "tenon/task/list", field: "tasks", empty: "No tasks yet. Start one with `tenon task PROMPT`.",
		header: []string{"ID", "STATUS", "MODE", "TURNS", "TITLE"},
		row:    func(t task) []any { return []any{t.TaskID, t.Status, t.Mode, t.Turns, t.Title} },
	})
}
