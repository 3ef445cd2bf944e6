package server

import (
	"context"

	"tenon/internal/api"
	"tenon/lsp/internal/rpc"
	"tenon/lsp/internal/wire"
)

func (s *session) startTask(ctx context.Context, params api.TaskStart) (api.TaskStarted, error) {
	now := wire.Now(s.editor, s.project.Workspace)
	rpc.Release(ctx)
	request, err := now.Request(params)
	if err != nil {
		return api.TaskStarted{}, err
	}
	task, err := s.project.StartTask(request)
	return api.TaskStarted{TaskID: task.ID, ChangesetID: task.ChangesetID}, err
}

func (s *session) sendPrompt(ctx context.Context, params api.SendParams) (api.Sent, error) {
	now := wire.Now(s.editor, s.project.Workspace)
	rpc.Release(ctx)
	request, err := now.Request(api.TaskStart{
		Prompt: params.Prompt, Mode: params.Mode, Model: params.Model, Context: params.Context,
	})
	if err != nil {
		return api.Sent{}, err
	}
	return s.project.SendPrompt(params.TaskID, request)
}

func (s *session) withdrawPrompt(_ context.Context, prompt api.Sent) (api.Empty, error) {
	return api.Empty{}, s.project.Agent.Withdraw(prompt.TaskID, prompt.PromptID)
}

func (s *session) rewindTask(_ context.Context, params api.TaskParams) (api.Empty, error) {
	return api.Empty{}, s.project.Agent.Rewind(params.TaskID, params.Turn)
}

func (s *session) cancelTask(_ context.Context, params api.TaskParams) (api.Empty, error) {
	return api.Empty{}, s.project.Agent.Cancel(params.TaskID)
}

func (s *session) listTasks(ctx context.Context, _ api.Empty) (api.TaskList, error) {
	return api.TaskList{Tasks: s.project.Tasks(ctx)}, nil
}

func (s *session) getTask(ctx context.Context, params api.TaskParams) (api.TaskDetail, error) {
	return s.project.Task(ctx, params.TaskID)
}

func (s *session) listModels(context.Context, api.Empty) (api.ModelList, error) {
	s.project.Settings()
	return s.project.Agent.Models(), nil
}

func (s *session) listCommands(context.Context, api.Empty) (api.CommandList, error) {
	s.project.Settings()
	return s.project.Agent.Commands(), nil
}

func (s *session) findFiles(ctx context.Context, query api.FileQuery) (api.FileList, error) {
	paths, err := s.project.FindFiles(ctx, query)
	return s.fileList(paths), err
}

func (s *session) fileList(paths []string) (list api.FileList) {
	for _, path := range paths {
		list.Files = append(list.Files, api.FileName{Path: path, URI: string(s.editor.URI(path))})
	}
	return list
}
