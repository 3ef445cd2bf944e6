package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tenon/cmd/tenon/internal/draw"
	"tenon/cmd/tenon/internal/review"
	"tenon/cmd/tenon/internal/session"
	"tenon/cmd/tenon/internal/terminal"
	"tenon/internal/api"
	"tenon/internal/words"
	"tenon/lsp"
)

var pendingChanges = listing[api.ChangesetEntry]{
	method: "tenon/changeset/list", field: "changesets", empty: "No changes are waiting for review.",
	header: []string{"ID", "FILES", "HUNKS", "CONFLICTS", "TESTS", "TITLE"},
	row: func(c api.ChangesetEntry) []any {
		return []any{c.ID, c.Files, c.Hunks, c.Conflicts, c.Tested, c.Title}
	},
	personHeader: []string{"ID", "UPDATED", "FILES", "HUNKS", "OUTCOME", "TITLE"},
	personRow: func(c api.ChangesetEntry) []any {
		outcome := strings.ReplaceAll(string(c.Outcome), "_", " ")
		if c.Conflicts > 0 {
			outcome += ", " + words.Count(c.Conflicts, "conflict")
		}
		return []any{c.ID, draw.Date(c.Updated), c.Files, c.Hunks, outcome, c.Title}
	},
}

func (a *app) changesCommand() *cobra.Command {
	command := &cobra.Command{
		Use:    "changes [ID]",
		Short:  "List the changesets that wait for review, or print one's diff",
		Args:   cobra.MaximumNArgs(1),
		PreRun: a.findWork,
	}
	asJSON := jsonFlag(command)
	command.RunE = a.connected(func(ctx context.Context, s *session.Session, args []string) error {
		switch {
		case len(args) == 0:
			return pendingChanges.print(ctx, s, a.term, *asJSON)
		case *asJSON:
			whole := api.ChangesetQuery{ChangesetID: args[0], Detail: api.Detail{Omit: []api.Part{}}}
			changeset, err := session.Request[any](ctx, s, "tenon/changeset/get", whole)
			if err != nil {
				return err
			}
			return printJSON(a.term.Out, changeset)
		}
		changeset, err := s.Changeset(ctx, args[0])
		if err != nil {
			return err
		}
		if !a.isLong(changeset) {
			s.ShowDiff(changeset)
			return nil
		}
		defer s.ShowSummary(changeset)
		return a.pageDiff(ctx, changeset)
	})
	return command
}

// changesetWork is what a command does with the changeset, or the task, that has an id.
type changesetWork func(ctx context.Context, s *session.Session, id string) error

// pendingCommand acts on the changeset that its argument names, or on the only one that is pending.
func (a *app) pendingCommand(name, short string, sharing lsp.Sharing, act changesetWork) *cobra.Command {
	return &cobra.Command{
		Use:    name + " [ID]",
		Short:  short,
		Args:   cobra.MaximumNArgs(1),
		PreRun: a.findWork,
		RunE: a.sharing(sharing, func(ctx context.Context, s *session.Session, args []string) error {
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
	return a.pendingCommand("review", "Accept or reject a changeset hunk by hunk", lsp.StartOrJoin,
		func(ctx context.Context, s *session.Session, id string) error {
			changeset, err := s.Changeset(ctx, id)
			if err != nil {
				return err
			}
			if changeset.HunkCount() == 0 {
				return fmt.Errorf("changeset %s has nothing left to review", id)
			}
			if !a.term.CanDraw() {
				a.term.Err.Linef(terminal.Bold, "%s", changeset.Title)
				s.ShowEvidence(changeset)
			}
			return a.review(ctx, s, changeset)
		})
}

func (a *app) review(ctx context.Context, s *session.Session, changeset api.Changeset) error {
	if a.term.CanDraw() {
		return review.Run(ctx, a.term, s, changeset)
	}
	return s.Review(ctx, changeset)
}

func (a *app) applyCommand() *cobra.Command {
	return a.pendingCommand("apply", "Accept every hunk of a changeset", lsp.JoinIfRunning,
		func(ctx context.Context, s *session.Session, id string) error { return s.Act(ctx, "apply", id, nil) })
}

func (a *app) rejectCommand() *cobra.Command {
	return a.pendingCommand("reject", "Drop every hunk of a changeset", lsp.JoinIfRunning,
		func(ctx context.Context, s *session.Session, id string) error { return s.Act(ctx, "reject", id, nil) })
}

func (a *app) verifyCommand() *cobra.Command {
	var test string
	var knownFailures bool
	command := a.pendingCommand("verify", "Test a changeset in the shadow", lsp.StartOrJoin,
		func(ctx context.Context, s *session.Session, id string) error {
			result, err := s.Do(ctx, "verify", id, session.Object{"command": test})
			if err != nil {
				return err
			}
			err = s.Report(result, a.term.Err)
			evidence := session.Data[struct{ Evidence api.Evidence }](result).Evidence
			s.ShowFindings(evidence, result.Text)
			if knownFailures && test == "" && evidence.Outcome == api.OutcomeNoNewFailures {
				return nil
			}
			return err
		})
	command.Flags().StringVar(&test, "command", "", "the test `command`; by default the project's check")
	addKnownFailuresFlag(command, &knownFailures)
	a.addYesFlag(command)
	return command
}

func (a *app) undoCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "undo [ID [APPLY]]",
		Short:  "Reverse the last apply, or the one named, keeping your later edits",
		Args:   cobra.MaximumNArgs(2),
		PreRun: a.findWork,
		RunE: a.connected(func(ctx context.Context, s *session.Session, args []string) error {
			args = append(args, "", "")
			return s.Act(ctx, "undo", args[0], session.Object{"applyId": args[1]})
		}),
	}
}

func (a *app) restoreCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "restore [ID]",
		Short:  "Make the hunks of the last reject pending again",
		Args:   cobra.MaximumNArgs(1),
		PreRun: a.findWork,
		RunE: a.connected(func(ctx context.Context, s *session.Session, args []string) error {
			return s.Act(ctx, "restore", append(args, "")[0], nil)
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
			what := fmt.Sprintf("%s %.200s", e.Tool, e.Input)
			return []any{e.Time.Local().Format(time.DateTime), e.Event, e.Outcome, what}
		},
	})
	command.Flags().IntVarP(&limit, "limit", "n", 100, "how many of the latest entries to show; 0 for all")
	return command
}
