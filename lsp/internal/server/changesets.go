package server

import (
	"context"
	"time"

	"tenon/internal/project"
	"tenon/lsp/internal/rpc"
	"tenon/lsp/internal/wire"
	"tenon/tools"
	"tenon/workspace"
)

type changesetEntry struct {
	ID        string           `json:"id"`
	Title     string           `json:"title"`
	TaskID    string           `json:"taskId,omitempty"`
	Tested    workspace.Tested `json:"tested"`
	Files     int              `json:"files"`
	Hunks     int              `json:"hunks"`
	Conflicts int              `json:"conflicts"`
	CanUndo   bool             `json:"canUndo"`
	Elsewhere bool             `json:"elsewhere"`
	Updated   time.Time        `json:"updated"`
}

type changesetList struct {
	Changesets []changesetEntry `json:"changesets"`
}

func listOf(summaries []workspace.Summary) (list changesetList) {
	for _, s := range summaries {
		list.Changesets = append(list.Changesets, changesetEntry{s.ID, s.Title, s.TaskID, s.Tested, s.Files, s.Hunks, s.Conflicts, s.CanUndo, s.Elsewhere, s.Updated})
	}
	return list
}

func (s *session) listChangesets(ctx context.Context, _ none) (changesetList, error) {
	return listOf(s.project.Workspace.Changesets(ctx)), nil
}

func (s *session) listHistory(ctx context.Context, _ none) (changesetList, error) {
	return listOf(s.project.Workspace.History(ctx)), nil
}

func (s *session) getChangeset(ctx context.Context, params project.Choice) (*wire.Changeset, error) {
	changeset, err := s.project.Changeset(params.ChangesetID)
	if err != nil {
		return nil, err
	}
	return wire.ChangesetOf(ctx, s.editor, changeset), nil
}

type fileParams struct {
	ChangesetID string  `json:"changesetId"`
	Path        string  `json:"path"`
	Text        *string `json:"text"`
}

type sides struct {
	Current  string `json:"current"`
	Proposed string `json:"proposed"`
}

func (s *session) getSides(_ context.Context, params fileParams) (both sides, _ error) {
	if params.Path == "" {
		return both, rpc.InvalidParams("path is missing.")
	}
	changeset, err := s.project.Changeset(params.ChangesetID)
	if err == nil {
		both.Current, both.Proposed, err = changeset.Sides(params.Path)
	}
	return both, err
}

func (s *session) amend(_ context.Context, params fileParams) (tools.Result, error) {
	if params.Path == "" || params.Text == nil {
		return tools.Result{}, rpc.InvalidParams("path or text is missing. Nothing was changed.")
	}
	return s.project.Amend(params.ChangesetID, params.Path, *params.Text)
}

type verifyParams struct {
	project.Choice
	Command string `json:"command"`
}

func (s *session) verify(ctx context.Context, params verifyParams) (tools.Result, error) {
	return s.project.Verify(ctx, params.Choice, params.Command)
}
