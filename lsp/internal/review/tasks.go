package review

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"tenon/agent"
	"tenon/internal/api"
	"tenon/lsp/internal/rpc"
	"tenon/workspace"
)

// reply is the argument of a command about a task: the one with that id or changeset, else the latest.
type reply struct {
	TaskID      string `json:"taskId,omitempty"`
	ChangesetID string `json:"changesetId,omitempty"`
	Prompt      string `json:"prompt,omitempty"`
	// Redo, in place of a prompt, names conflicting hunks to make again.
	Redo []string `json:"redo,omitempty"`
}

func (r *Review) startTask(mode agent.Mode) commandFunc {
	return func(_ context.Context, in invocation) (any, error) {
		params, err := rpc.Decode[api.TaskStart](jsonrpc2.RawMessage(in.object))
		if err != nil {
			return nil, err
		}
		params.Prompt, params.Mode = cmp.Or(params.Prompt, in.words), cmp.Or(params.Mode, api.Mode(mode))
		if params.Prompt == "" && params.Plan == nil {
			return nil, rpc.InvalidParams(`Say what to do after the command, in quotes: %s "Fix the tests"`,
				commandTask)
		}
		request, err := in.now.Request(params)
		if err != nil {
			return nil, err
		}
		r.starting.Lock()
		defer r.starting.Unlock()
		task, err := r.project.StartTask(request)
		if err != nil {
			return nil, err
		}
		r.follow(task.ID)
		return api.TaskStarted{TaskID: task.ID, ChangesetID: task.ChangesetID}, nil
	}
}

func (r *Review) reply(ctx context.Context, to reply, words string) (any, error) {
	r.starting.Lock()
	defer r.starting.Unlock()
	taskID, err := r.taskOf(to)
	if err != nil {
		return nil, err
	}
	if to.Redo != nil {
		_, err = r.project.Redo(ctx, api.Choice{ChangesetID: to.ChangesetID, HunkIDs: to.Redo})
	} else {
		_, err = r.project.SendPrompt(taskID, agent.Request{Prompt: cmp.Or(to.Prompt, words)})
	}
	if err != nil {
		return nil, err
	}
	r.follow(taskID)
	return nil, nil
}

func (r *Review) taskOf(which reply) (string, error) {
	if which.TaskID != "" {
		return which.TaskID, nil
	}
	for _, task := range r.project.Agent.List() {
		if which.ChangesetID == "" || which.ChangesetID == task.ChangesetID {
			return task.ID, nil
		}
	}
	return "", workspace.Errorf(workspace.Failed, "There is no such task. Start one with %s.", commandTask)
}

// cancel stops the task named, or else every one that this editor is running.
func (r *Review) cancel(_ context.Context, which reply, _ string) (any, error) {
	if which.TaskID != "" {
		return nil, r.project.Agent.Cancel(which.TaskID)
	}
	var err error
	for _, task := range r.project.Agent.List() {
		if r.project.Agent.Runs(task.ID) {
			err = cmp.Or(err, r.project.Agent.Cancel(task.ID))
		}
	}
	return nil, err
}

// read opens what a task said last.
func (r *Review) read(ctx context.Context, which reply, _ string) (any, error) {
	taskID, err := r.taskOf(which)
	if err != nil {
		return nil, err
	}
	task, events, err := r.project.Agent.Get(taskID)
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	if followed := r.tasks[taskID]; followed != nil {
		followed.unread = false
	}
	r.mu.Unlock()
	var p page
	p.add("", wrap(fmt.Sprintf("# %s\n\n%s", shorten(task.Title, pageWidth-2),
		cmp.Or(lastWords(events), "There is no answer.")), pageWidth))
	return nil, r.showPage(ctx, &p, task.Title, ".md")
}

func (r *Review) answerOf(taskID string) string {
	_, events, _ := r.project.Agent.Get(taskID) // a changeset without a task has no answer
	return lastWords(events)
}

// lastWords is the model's closing text in the latest turn, and why that turn didn't complete, if so.
func lastWords(events []agent.Event) string {
	var words strings.Builder
	for _, event := range events {
		switch {
		case event.Type == agent.EventText:
			words.WriteString(event.Delta)
		case event.Type == agent.EventPrompt || event.Type == agent.EventToolCall:
			words.Reset()
		case event.Type == agent.EventDone && event.Status != agent.Completed:
			words.WriteString("\n\n" + event.Message)
		}
	}
	return strings.TrimSpace(words.String())
}

func (r *Review) taskCommands() (commands []protocol.Command) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, id := range slices.Sorted(maps.Keys(r.tasks)) {
		switch task := r.tasks[id]; {
		case task.events != nil:
			commands = append(commands, command(fmt.Sprintf(`Cancel "%s"`, shorten(task.title, titleWidth)),
				commandCancel, reply{TaskID: id}))
		case task.unread:
			commands = append(commands, command(fmt.Sprintf(`Read the answer to "%s"`,
				shorten(task.title, titleWidth)), commandRead, reply{TaskID: id}))
		}
	}
	return commands
}
