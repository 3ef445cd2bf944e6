package server

import (
	"context"

	"tenon/internal/api"
	"tenon/lsp/internal/rpc"
	"tenon/lsp/internal/wire"
	"tenon/tools"
	"tenon/workspace"
)

func listOf(summaries []workspace.Summary) (list api.ChangesetList) {
	for _, s := range summaries {
		list.Changesets = append(list.Changesets, api.ChangesetEntry{
			ID: s.ID, Title: s.Title, TaskID: s.TaskID, Tested: api.Tested(s.Tested), Files: s.Files, Hunks: s.Hunks,
			Conflicts: s.Conflicts, CanUndo: s.CanUndo, Elsewhere: s.Elsewhere, Updated: s.Updated,
			CanRestore: s.CanRestore, ApplyID: s.ApplyID, Outcome: s.Outcome, Headline: s.Headline,
		})
	}
	return list
}

func (s *session) listChangesets(ctx context.Context, _ api.Empty) (api.ChangesetList, error) {
	return listOf(s.project.Workspace.Changesets(ctx)), nil
}

func (s *session) listHistory(ctx context.Context, query api.HistoryQuery) (api.ChangesetList, error) {
	if query.Rejected {
		return listOf(s.project.Workspace.Reversible(ctx)), nil
	}
	return listOf(s.project.Workspace.History(ctx)), nil
}

func (s *session) getChangeset(ctx context.Context, params api.ChangesetQuery) (*api.Changeset, error) {
	changeset, err := s.project.Changeset(params.ChangesetID)
	if err != nil {
		return nil, err
	}
	return wire.ChangesetOf(ctx, s.editor, changeset, params.Detail), nil
}

func (s *session) getSides(_ context.Context, params api.FileParams) (both api.Sides, _ error) {
	if params.Path == "" {
		return both, rpc.InvalidParams("path is missing.")
	}
	changeset, err := s.project.Changeset(params.ChangesetID)
	if err == nil {
		both.Current, both.Proposed, err = changeset.Sides(params.Path)
	}
	return both, err
}

func (s *session) listAccepted(_ context.Context, query api.ChangesetQuery) (api.FileList, error) {
	changeset, err := s.project.Changeset(query.ChangesetID)
	if err != nil {
		return api.FileList{}, err
	}
	paths, _, err := changeset.Accepted([]string{})
	return s.fileList(paths), err
}

func (s *session) amend(_ context.Context, params api.FileParams) (tools.Result, error) {
	if params.Path == "" || params.Text == nil {
		return tools.Result{}, rpc.InvalidParams("path or text is missing. Nothing was changed.")
	}
	return s.project.Amend(params.ChangesetID, params.Path, params.Base, *params.Text)
}
