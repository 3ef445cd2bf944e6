package project

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tenon/agent"
	"tenon/internal/api"
	"tenon/workspace"
)

// StartTask starts a task under the latest settings.
func (c *Client) StartTask(request agent.Request) (agent.Summary, error) {
	if err := c.CheckModel(); err != nil && request.Prompt != "" {
		return agent.Summary{}, err
	}
	c.Tools.Warm()
	return c.Agent.Start(request)
}

// SendPrompt steers a task, whichever client runs it, or starts its next turn under this one's latest settings.
func (c *Client) SendPrompt(taskID string, request agent.Request) (api.Sent, error) {
	if err := c.CheckModel(); err != nil {
		return api.Sent{}, err
	}
	c.events.follow(taskID)
	promptID, err := c.Agent.SendRequest(taskID, request)
	return api.Sent{TaskID: taskID, PromptID: promptID}, err
}

// Redo asks a changeset's task to make the chosen conflicting hunks again, on top of the person's text.
func (c *Client) Redo(ctx context.Context, choice api.Choice) (api.Sent, error) {
	changeset, err := c.Changeset(choice.ChangesetID)
	if err != nil {
		return api.Sent{}, err
	}
	snapshot := changeset.SnapshotOf(ctx, workspace.Parts{Files: true})
	if snapshot.TaskID == "" {
		return api.Sent{}, workspace.Errorf(workspace.Failed,
			"No task made this change, so none can redo it. Keep your lines, or take the proposal.")
	}
	var places []string
	for _, file := range snapshot.Files {
		if lines := conflictLines(file, choice.HunkIDs); len(lines) > 0 {
			places = append(places, fmt.Sprintf("%s at line %s", cmp.Or(file.From, file.Path),
				strings.Join(lines, " and ")))
		}
	}
	if len(places) == 0 {
		return api.Sent{}, workspace.Errorf(workspace.Stale, "There is no conflict to redo.")
	}
	return c.SendPrompt(snapshot.TaskID, agent.Request{Prompt: fmt.Sprintf(
		"I edited %s, where you had proposed a change. Read it again, and redo your change on top of mine.",
		strings.Join(places, ", "))})
}

func conflictLines(file workspace.File, hunkIDs []string) (lines []string) {
	for _, hunk := range file.Hunks {
		if hunk.Conflict && (hunkIDs == nil || slices.Contains(hunkIDs, hunk.ID)) {
			lines = append(lines, strconv.Itoa(1+strings.Count(file.Text[:hunk.Start], "\n")))
		}
	}
	return lines
}

// Tasks describes every task, the most recently active first.
func (c *Client) Tasks(ctx context.Context) (tasks []api.Task) {
	pending := c.Workspace.Changesets(ctx)
	for _, task := range c.Agent.List() {
		tasks = append(tasks, c.describeTask(task, pending))
	}
	return tasks
}

// Task describes a task, with its events so far.
func (c *Client) Task(ctx context.Context, taskID string) (api.TaskDetail, error) {
	task, events, err := c.Agent.Get(taskID)
	if err != nil {
		return api.TaskDetail{}, err
	}
	return api.TaskDetail{Task: c.describeTask(task, c.Workspace.Changesets(ctx)), Events: events}, nil
}

// describeTask gives the present outcome of a task whose hunks are pending, and else the one that it ended with.
func (c *Client) describeTask(task agent.Summary, pending []workspace.Summary) api.Task {
	entry := api.Task{
		TaskID: task.ID, ChangesetID: task.ChangesetID, Title: task.Title, Status: task.Status,
		Mode: api.Mode(task.Mode), Turns: task.Turns, Updated: task.Updated, Own: c.Agent.Runs(task.ID),
		Model: task.Model, Usage: task.Usage, Outcome: task.Outcome,
	}
	if at := slices.IndexFunc(pending, func(s workspace.Summary) bool { return s.ID == task.ChangesetID }); at >= 0 {
		now := pending[at]
		entry.Hunks, entry.Outcome, entry.Headline = now.Hunks, string(now.Outcome), now.Headline
	}
	return entry
}
