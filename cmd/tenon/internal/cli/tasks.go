package cli

import (
	"context"

	"github.com/spf13/cobra"

	"tenon/cmd/tenon/internal/draw"
	"tenon/cmd/tenon/internal/screen"
	"tenon/cmd/tenon/internal/session"
	"tenon/cmd/tenon/internal/terminal"
	"tenon/internal/api"
)

var allTasks = listing[api.Task]{
	method: "tenon/task/list", field: "tasks", empty: "No tasks yet. Start one with `tenon task PROMPT`.",
	header:       []string{"ID", "STATUS", "MODE", "TURNS", "TITLE"},
	row:          func(t api.Task) []any { return []any{t.TaskID, t.Status, t.Mode, t.Turns, t.Title} },
	personHeader: []string{"ID", "UPDATED", "TURNS", "PENDING", "OUTCOME", "TITLE"},
	personRow: func(t api.Task) []any {
		return []any{t.TaskID, draw.Date(t.Updated), t.Turns, draw.Pending(t.Hunks), draw.TaskOutcome(t), t.Title}
	},
}

func (a *app) tasksCommand() *cobra.Command {
	command := &cobra.Command{
		Use:    "tasks [ID]",
		Short:  "List this project's tasks, or reread one",
		Args:   cobra.MaximumNArgs(1),
		PreRun: a.findWork,
	}
	asJSON := jsonFlag(command)
	command.RunE = a.connected(func(ctx context.Context, s *session.Session, args []string) error {
		if len(args) == 0 {
			return allTasks.print(ctx, s, a.term, *asJSON)
		}
		task, err := s.Task(ctx, args[0])
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(a.term.Out, task)
		}
		return a.reread(ctx, task)
	})
	return command
}

func (a *app) reread(ctx context.Context, task api.TaskDetail) error {
	var transcript draw.Transcript
	for _, event := range task.Events {
		transcript.Add(event)
	}
	layout := func(width int) []terminal.Line {
		lines := draw.Basic.Transcript(nil, transcript.Entries, width)
		return lines[min(1, len(lines)):] // the blank line that would part it from an earlier entry
	}
	if a.term.CanDraw() {
		return screen.ShowLong(ctx, a.term, task.Title, layout)
	}
	width, _ := a.term.Out.Size()
	a.term.Out.Show(layout(min(width, 120))...)
	return nil
}
