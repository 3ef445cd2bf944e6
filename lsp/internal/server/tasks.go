package server

import (
	"context"
	"time"

	"tenon/agent"
	"tenon/lsp/internal/rpc"
	"tenon/lsp/internal/wire"
)

func (s *session) startTask(ctx context.Context, params wire.TaskStart) (wire.TaskStarted, error) {
	view := s.project.Workspace.View()
	rpc.Release(ctx)
	request, err := params.Request(s.editor, view)
	if err != nil {
		return wire.TaskStarted{}, err
	}
	task, err := s.project.StartTask(request)
	return wire.TaskStarted{TaskID: task.ID, ChangesetID: task.ChangesetID}, err
}

type taskParams struct {
	TaskID string `json:"taskId"`
	Prompt string `json:"prompt"`
	Turn   int    `json:"turn"`
}

func (s *session) sendPrompt(_ context.Context, params taskParams) (none, error) {
	return none{}, s.project.SendPrompt(params.TaskID, params.Prompt)
}

func (s *session) rewindTask(_ context.Context, params taskParams) (none, error) {
	return none{}, s.project.Agent.Rewind(params.TaskID, params.Turn)
}

func (s *session) cancelTask(_ context.Context, params taskParams) (none, error) {
	return none{}, s.project.Agent.Cancel(params.TaskID)
}

type taskEntry struct {
	TaskID      string       `json:"taskId"`
	ChangesetID string       `json:"changesetId"`
	Title       string       `json:"title"`
	Status      agent.Status `json:"status"`
	Mode        agent.Mode   `json:"mode"`
	Turns       int          `json:"turns"`
	Updated     time.Time    `json:"updated"`
}

func entryOf(task agent.Summary) taskEntry {
	return taskEntry{task.ID, task.ChangesetID, task.Title, task.Status, task.Mode, task.Turns, task.Updated}
}

type taskList struct {
	Tasks []taskEntry `json:"tasks"`
}

func (s *session) listTasks(context.Context, none) (list taskList, _ error) {
	for _, task := range s.project.Agent.List() {
		list.Tasks = append(list.Tasks, entryOf(task))
	}
	return list, nil
}

type taskDetail struct {
	taskEntry
	Events []agent.Event `json:"events"`
}

func (s *session) getTask(_ context.Context, params taskParams) (taskDetail, error) {
	task, events, err := s.project.Agent.Get(params.TaskID)
	return taskDetail{entryOf(task), events}, err
}
