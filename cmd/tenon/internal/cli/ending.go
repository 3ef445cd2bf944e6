package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"tenon/cmd/tenon/internal/screen"
	"tenon/cmd/tenon/internal/session"
	"tenon/cmd/tenon/internal/terminal"
	"tenon/internal/api"
)

// ending is the flags that say what becomes of finished work.
type ending struct {
	apply, knownFailures bool
}

func (e *ending) addFlags(command *cobra.Command) {
	command.Flags().BoolVar(&e.apply, "apply", false, "apply the diff unasked, unless the work or its tests failed")
	addKnownFailuresFlag(command, &e.knownFailures)
}

func addKnownFailuresFlag(command *cobra.Command, value *bool) {
	command.Flags().BoolVar(value, "known-failures", false, "count it a success if each failure was there before")
}

// result is the last line of --json.
type result struct {
	Type        string         `json:"type"`
	TaskID      string         `json:"taskId"`
	ChangesetID string         `json:"changesetId"`
	Status      api.TaskStatus `json:"status"`
	Evidence    api.Evidence   `json:"evidence"`
	Applied     bool           `json:"applied"`
	Diff        string         `json:"diff"`
}

// conclude shows what a turn staged, with its evidence, and settles what becomes of it. It returns what the person
// typed in reply, if they did. Work with no task, whose TaskID is "", ends the same way but takes no reply.
func (a *app) conclude(ctx context.Context, s *session.Session, turn session.Turn, e ending) (reply string, _ error) {
	changeset, err := s.Changeset(context.WithoutCancel(ctx), turn.ChangesetID)
	if err != nil {
		return "", err
	}
	last := result{"result", turn.TaskID, changeset.ID, turn.Status, changeset.Evidence, false, changeset.Diff}
	if s.JSON {
		defer func() { s.PrintJSON(last) }()
	}
	var failure error
	if turn.Status != api.Completed {
		failure = session.ErrReported
	}
	if changeset.HunkCount() == 0 {
		return "", failure
	}
	if changeset.Evidence.Fails(e.knownFailures) {
		failure = session.ErrReported
	}
	asks := a.term.Interactive && !e.apply && !s.JSON && ctx.Err() == nil
	long := a.isLong(changeset)
	switch {
	case s.JSON:
	case long:
		s.ShowSummary(changeset)
	default:
		s.ShowDiff(changeset)
	}
	withheld := changeset.Evidence.Withholds(e.knownFailures)
	switch {
	case asks:
		reply, err = a.askToApply(ctx, s, turn, changeset, long)
	case e.apply && failure == nil && withheld == "":
		err = s.Act(ctx, "apply", changeset.ID, session.Object{"revision": changeset.Revision})
		last.Applied = err == nil
	case e.apply:
		a.explainWithheld(withheld, changeset.Evidence)
		failure = session.ErrReported
		fallthrough
	default:
		a.notApplied(turn)
	}
	return reply, cmp.Or(err, failure)
}

// isLong reports whether a diff would scroll its own start out of a person's sight.
func (a *app) isLong(changeset api.Changeset) bool {
	const rowsBelow = 4 // the evidence and the question
	_, height := a.term.Out.Size()
	return a.term.CanDraw() && strings.Count(changeset.Diff, "\n") > height-rowsBelow
}

func (a *app) explainWithheld(reason string, evidence api.Evidence) {
	if reason == "" {
		return
	}
	if evidence.OnlyKnownFailures && !strings.Contains(reason, "--known-failures") {
		reason += " Pass --known-failures to apply such a change."
	}
	a.term.Err.Linef(terminal.Yellow, "%s", reason)
}

func (a *app) notApplied(turn session.Turn) {
	a.term.Err.Linef(terminal.Plain, "Not applied. To review it: tenon review %s", turn.ChangesetID)
	if turn.TaskID != "" {
		a.term.Err.Linef(terminal.Plain, "To ask for more: tenon task --resume %s PROMPT", turn.TaskID)
	}
}

func (a *app) askToApply(
	ctx context.Context, s *session.Session, turn session.Turn, changeset api.Changeset, long bool,
) (reply string, _ error) {
	choices := []terminal.Choice{
		{Key: "y", Label: "yes"}, {Key: "n", Label: "no"},
		{Key: "p", Label: "pick hunks"}, {Key: "d", Label: "discard"},
	}
	if long {
		choices = append(choices, terminal.Choice{Key: "v", Label: "view the diff"})
	}
	if turn.TaskID != "" {
		a.term.Err.Linef(terminal.Dim, "Answer, or type what to change.")
	}
	for {
		key, text := a.term.ChooseOrType(ctx, "Apply it?", choices...)
		switch {
		case text != "" && turn.TaskID != "":
			return text, nil
		case text != "":
		case key == "v":
			if err := a.pageDiff(ctx, changeset); err != nil {
				a.term.Err.Linef(terminal.Red, "%v", err)
			}
		case key == "y":
			now, err := s.Changeset(ctx, changeset.ID)
			if err != nil {
				return "", err
			}
			if now.Caution == "" || now.Caution == changeset.Caution {
				return "", s.Act(ctx, "apply", changeset.ID, session.Object{"revision": changeset.Revision})
			}
			changeset.Caution = now.Caution // the files changed while the question waited
			a.term.Err.Linef(terminal.Yellow, "%s", now.Caution)
		case key == "p":
			return "", a.review(ctx, s, changeset)
		case key == "d":
			return "", s.Act(ctx, "reject", changeset.ID, nil)
		default:
			a.notApplied(turn)
			return "", nil
		}
	}
}

func (a *app) pageDiff(ctx context.Context, changeset api.Changeset) error {
	return screen.ShowLong(ctx, a.term, changeset.Title, func(int) (lines []terminal.Line) {
		for style, line := range terminal.DiffLines(changeset.Diff) {
			lines = append(lines, style.Line(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")))
		}
		return lines
	})
}
