package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tenon/cmd/tenon/internal/session"
)

var pendingChanges = listing[session.Summary]{
	method: "tenon/changeset/list", field: "changesets", empty: "No changes are waiting for review.",
	header: []string{"ID", "FILES", "HUNKS", "CONFLICTS", "TESTS", "TITLE"},
	row:    func(c session.Summary) []any { return []any{c.ID, c.Files, c.Hunks, c.Conflicts, c.Tested, c.Title} },
}

func (a *app) changesCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "changes [ID]",
		Short: "List the changesets that wait for review, or print one's diff",
		Args:  cobra.MaximumNArgs(1),
	}
	asJSON := jsonFlag(command)
	command.RunE = a.connected(func(ctx context.Context, s *session.Session, args []string) error {
		switch {
		case len(args) == 0:
			return pendingChanges.print(ctx, s, a.term, *asJSON)
		case *asJSON:
			changeset, err := session.Request[any](ctx, s, "tenon/changeset/get", session.Object{"changesetId": args[0]})
			if err != nil {
				return err
			}
			return printJSON(a.term.Out, changeset)
		}
		changeset, err := s.Changeset(ctx, args[0])
		if err == nil {
			s.ShowDiff(changeset)
		}
		return err
	})
	return command
}

// pendingCommand acts on the changeset that its argument names, or on the only one that is pending.
func (a *app) pendingCommand(name, short string, act func(context.Context, *session.Session, string) error) *cobra.Command {
	return &cobra.Command{
		Use:   name + " [ID]",
		Short: short,
		Args:  cobra.MaximumNArgs(1),
		RunE: a.connected(func(ctx context.Context, s *session.Session, args []string) error {
			if len(args) == 1 {
				return act(ctx, s, args[0])
			}
			id, err := onlyPending(ctx, s, name)
			if err != nil {
				return err
			}
			return act(ctx, s, id)
		}),
	}
}

func onlyPending(ctx context.Context, s *session.Session, command string) (string, error) {
	pending, err := s.Changesets(ctx, "list")
	switch {
	case err != nil:
		return "", err
	case len(pending) == 0:
		return "", errors.New("no changes are waiting for review")
	case len(pending) == 1:
		return pending[0].ID, nil
	}
	var choices []string
	for _, changeset := range pending {
		choices = append(choices, fmt.Sprintf("  tenon %s %s   # %s", command, changeset.ID, changeset.Title))
	}
	return "", fmt.Errorf("%d changesets are waiting; name one:\n%s", len(pending), strings.Join(choices, "\n"))
}

func (a *app) reviewCommand() *cobra.Command {
	return a.pendingCommand("review", "Accept or reject a changeset hunk by hunk", func(ctx context.Context, s *session.Session, id string) error {
		changeset, err := s.Changeset(ctx, id)
		if err != nil {
			return err
		}
		if changeset.HunkCount() == 0 {
			return fmt.Errorf("changeset %s has nothing left to review", id)
		}
		return s.Review(ctx, changeset)
	})
}

func (a *app) applyCommand() *cobra.Command {
	return a.pendingCommand("apply", "Accept every hunk of a changeset", func(ctx context.Context, s *session.Session, id string) error {
		return s.Act(ctx, "apply", id, nil)
	})
}

func (a *app) rejectCommand() *cobra.Command {
	return a.pendingCommand("reject", "Drop every hunk of a changeset", func(ctx context.Context, s *session.Session, id string) error {
		return s.Act(ctx, "reject", id, nil)
	})
}

func (a *app) verifyCommand() *cobra.Command {
	var test string
	command := a.pendingCommand("verify", "Test a changeset in the shadow", func(ctx context.Context, s *session.Session, id string) error {
		if test == "" {
			return s.Act(ctx, "verify", id, nil)
		}
		return s.Act(ctx, "verify", id, session.Object{"command": test})
	})
	command.Flags().StringVar(&test, "command", "", "the test `command`; by default the latest one, else the project's")
	a.addYesFlag(command)
	return command
}

func (a *app) undoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "undo [ID]",
		Short: "Reverse the last apply, keeping your later edits",
		Args:  cobra.MaximumNArgs(1),
		RunE: a.connected(func(ctx context.Context, s *session.Session, args []string) error {
			if len(args) == 1 {
				return s.Act(ctx, "undo", args[0], nil)
			}
			applied, err := s.Changesets(ctx, "history")
			if err != nil {
				return err
			}
			if len(applied) == 0 {
				return errors.New("there is no apply to undo in this project")
			}
			return s.Act(ctx, "undo", applied[0].ID, nil)
		}),
	}
}

func (a *app) logCommand() *cobra.Command {
	type entry struct {
		Time                        time.Time
		Event, Tool, Input, Outcome string
	}
	var limit int
	command := listCommand(a, "log", "Show the audit log of tool calls, approvals and applies", listing[entry]{
		method: "tenon/audit/list", field: "entries", empty: "Nothing has been logged in this project.",
		params: func() session.Object { return session.Object{"limit": limit} },
		header: []string{"TIME", "EVENT", "OUTCOME", "WHAT"},
		row: func(e entry) []any {
			return []any{e.Time.Local().Format(time.DateTime), e.Event, e.Outcome, fmt.Sprintf("%s %.200s", e.Tool, e.Input)}
		},
	})
	command.Flags().IntVarP(&limit, "limit", "n", 100, "how many of the latest entries to show; 0 for all")
	return command
}
