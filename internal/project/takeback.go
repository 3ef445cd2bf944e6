package project

import (
	"context"
	"fmt"
	"slices"

	"tenon/internal/api"
	"tenon/internal/words"
	"tenon/tools"
	"tenon/workspace"
)

// Undo reverses an apply. With no changeset named it is the project's latest, and the result says whose that was.
func (c *Client) Undo(ctx context.Context, params api.UndoParams) (tools.Result, error) {
	if params.ChangesetID != "" || params.ApplyID != "" {
		return c.undo(ctx, params.ChangesetID, params.ApplyID, "")
	}
	history := c.Workspace.History(ctx)
	if len(history) == 0 {
		return failure(workspace.Errorf(workspace.NotFound, "There is no apply to undo."))
	}
	return c.undo(ctx, history[0].ID, "", ofTitle(history[0].Title))
}

// Restore makes rejected hunks pending again. With no changeset named they are those of the project's latest reject.
func (c *Client) Restore(ctx context.Context, choice api.Choice) (tools.Result, error) {
	if choice.ChangesetID != "" || choice.HunkIDs != nil {
		return c.restore(choice, "")
	}
	reversible := c.Workspace.Reversible(ctx)
	at := slices.IndexFunc(reversible, func(summary workspace.Summary) bool { return summary.CanRestore })
	if at < 0 {
		return failure(workspace.Errorf(workspace.NotFound, "There is no rejected hunk to restore."))
	}
	return c.restore(api.Choice{ChangesetID: reversible[at].ID}, ofTitle(reversible[at].Title))
}

// TakeBack undoes the latest accept or restores the latest reject, whichever came last: in one changeset, or with
// none named in the project.
func (c *Client) TakeBack(ctx context.Context, params api.TakeBackParams) (tools.Result, error) {
	var latest workspace.Summary
	if params.ChangesetID != "" {
		changeset, err := c.Changeset(params.ChangesetID)
		if err != nil {
			return failure(err)
		}
		latest = changeset.Summary(ctx)
	} else if reversible := c.Workspace.Reversible(ctx); len(reversible) > 0 {
		latest = reversible[0]
	}
	switch latest.LastDecision.Action {
	case "accepted":
		return c.undo(ctx, latest.ID, latest.LastDecision.ApplyID, ofTitle(latest.Title))
	case "rejected":
		return c.restore(api.Choice{ChangesetID: latest.ID}, ofTitle(latest.Title))
	}
	return failure(workspace.Errorf(workspace.NotFound, "There is no accept or reject to take back."))
}

func (c *Client) undo(ctx context.Context, changesetID, applyID, whose string) (tools.Result, error) {
	choice := api.Choice{ChangesetID: changesetID}
	return c.act("undo", choice, func(changeset *workspace.Changeset) (tools.Result, error) {
		undone, err := changeset.UndoApply(c.asking(ctx), applyID)
		text := fmt.Sprintf("Undid %s%s in %s. The change is pending again.%s",
			words.Count(undone.Hunks, "hunk"), whose, describeFiles(undone.Files), c.leftToSave(undone))
		return tools.Result{Text: text, Data: Applied{Applied: undone}}, err
	})
}

func (c *Client) restore(choice api.Choice, whose string) (tools.Result, error) {
	return c.act("restore", choice, func(changeset *workspace.Changeset) (tools.Result, error) {
		count, err := changeset.Restore(choice.HunkIDs)
		if count == 0 {
			return tools.Result{Text: "There was nothing to restore."}, err
		}
		return tools.Result{Text: fmt.Sprintf("Restored %s%s.", words.Count(count, "rejected hunk"), whose)}, err
	})
}
