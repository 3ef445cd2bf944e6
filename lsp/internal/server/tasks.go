package server

import (
	"context"

	"tenon/agent"
	"tenon/internal/api"
	"tenon/lsp/internal/rpc"
	"tenon/lsp/internal/wire"
)

func (s *session) startTask(ctx context.Context, params api.TaskStart) (api.TaskStarted, error) {
	view := s.project.Workspace.View()
	rpc.Release(ctx)
	request, err := wire.RequestOf(params, s.editor, view)
	if err != nil {
		return api.TaskStarted{}, err
	}
	task, err := s.project.StartTask(request)
	return api.TaskStarted{TaskID: task.ID, ChangesetID: task.ChangesetID}, err
}

func (s *session) sendPrompt(_ context.Context, params api.TaskParams) (api.Empty, error) {
	return api.Empty{}, s.project.SendPrompt(params.TaskID, params.Prompt)
}

func (s *session) rewindTask(_ context.Context, params api.TaskParams) (api.Empty, error) {
	return api.Empty{}, s.project.Agent.Rewind(params.TaskID, params.Turn)
}

func (s *session) cancelTask(_ context.Context, params api.TaskParams) (api.Empty, error) {
	return api.Empty{}, s.project.Agent.Cancel(params.TaskID)
}

func entryOf(task agent.Summary) api.Task {
	return api.Task{
		TaskID: task.ID, ChangesetID: task.ChangesetID, Title: task.Title, Status: task.Status,
		Mode: api.Mode(task.Mode), Turns: task.Turns, Updated: task.Updated,
	}
}

func (s *session) listTasks(context.Context, api.Empty) (list api.TaskList, _ error) {
	for _, task := range s.project.Agent.List() {
		list.Tasks = append(list.Tasks, entryOf(task))
	}
	return list, nil
}

func (s *session) getTask(_ context.Context, params api.TaskParams) (api.TaskDetail, error) {
	task, events, err := s.project.Agent.Get(params.TaskID)
	return api.TaskDetail{Task: entryOf(task), Events: events}, err
}
