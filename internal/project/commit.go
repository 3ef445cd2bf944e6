package project

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tenon/internal/api"
	"tenon/tools"
	"tenon/workspace"
)

const maxMessageBytes = 64 << 10

// ProposeCommit says what Commit would do with the same choice. It fails where there is no repository.
func (c *Client) ProposeCommit(ctx context.Context, choice api.Choice) (api.CommitProposal, error) {
	c.Settings()
	changeset, err := c.Changeset(choice.ChangesetID)
	if err != nil {
		return api.CommitProposal{}, err
	}
	applied, chosen, err := changeset.Accepted(choice.HunkIDs)
	if err != nil {
		return api.CommitProposal{}, err
	}
	paths := slices.Compact(slices.Sorted(slices.Values(slices.Concat(applied, chosen))))
	uncommitted, err := c.Tools.Uncommitted(ctx, paths)
	if err != nil {
		return api.CommitProposal{}, err
	}
	changed := append(uncommitted, c.Workspace.Unsaved()...)
	committed, err := c.Tools.Committed(ctx, applied)
	if err != nil {
		return api.CommitProposal{}, err
	}
	own := append(both(without(chosen, applied), changed), changeset.OwnEdits(both(applied, changed), committed)...)
	title := changeset.SnapshotOf(ctx, workspace.Parts{}).Title
	proposal := api.CommitProposal{Message: commitSubject(title), Paths: paths}
	if len(own) > 0 {
		proposal.Caution = fmt.Sprintf("Your own uncommitted edits in %s would be committed too.", listPaths(own))
	}
	return proposal, nil
}

// Commit accepts the chosen hunks, and commits the files that the changeset's accepted hunks changed.
func (c *Client) Commit(ctx context.Context, params api.CommitParams) (tools.Result, error) {
	if len(params.Message) > maxMessageBytes || strings.ContainsRune(params.Message, 0) {
		return failure(workspace.Errorf(workspace.InvalidArgument,
			"Nothing was changed: a commit message is text of at most %d KiB.", maxMessageBytes>>10))
	}
	proposal, err := c.ProposeCommit(ctx, params.Choice)
	if err != nil {
		return failure(fmt.Errorf("nothing was accepted or committed: %w", err))
	}
	if len(proposal.Paths) == 0 {
		return failure(workspace.Errorf(workspace.Failed, "There is nothing to commit, since no hunk is accepted."))
	}
	if strings.TrimSpace(params.Message) != "" {
		proposal.Message = params.Message
	}
	result, err := c.apply(c.Workspace.Asking(ctx, true), params.Choice)
	if err != nil || !result.OK() {
		return result, err
	}
	applied, _ := result.Data.(Applied)
	if applied.Hunks == 0 {
		result.Text = ""
	}
	committed := c.commit(ctx, proposal)
	if applied.Commit, _ = committed.Data.(string); committed.OK() {
		subject, _, _ := strings.Cut(strings.TrimSpace(proposal.Message), "\n")
		committed.Text = fmt.Sprintf("Committed as %s: %s", applied.Commit, subject)
		for i := range applied.Files {
			applied.Files[i].Open = false
		}
	} else {
		committed.Text = "The change is accepted, but not committed. " + committed.Text
	}
	result.Kind, result.Data, result.Text = committed.Kind, applied, strings.TrimSpace(result.Text+" "+committed.Text)
	return result, nil
}

func (c *Client) commit(ctx context.Context, proposal api.CommitProposal) tools.Result {
	// Only the person's own editor saves what they have typed.
	if unsaved := both(proposal.Paths, c.Workspace.Unsaved()); len(unsaved) > 0 {
		_ = c.options.Editor.Save(ctx, unsaved) // what is left is named below
	}
	if unsaved := both(proposal.Paths, c.Workspace.Unsaved()); len(unsaved) > 0 {
		return tools.Fail(workspace.Errorf(workspace.Failed, "Save %s in your editor, and commit again.",
			listPaths(unsaved)))
	}
	return c.Tools.Commit(ctx, proposal.Paths, proposal.Message)
}

// both is the paths that are among the others too, and without is the rest.
func both(paths, others []string) []string { return without(paths, without(paths, others)) }

func without(paths, others []string) []string {
	others = slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, found := slices.BinarySearch(others, path)
		return found
	})
}
