package api

import (
	"encoding/json"
	"time"
)

// Mode says what a task's model may do.
type Mode string

// The modes.
const (
	ModeEdit Mode = "edit"
	ModeAsk  Mode = "ask"
	ModePlan Mode = "plan"
)

// TaskStart is the params of tenon/task/start, and the argument of the command that starts a task.
type TaskStart struct {
	Prompt string `json:"prompt,omitempty"`
	// Plan is a list of steps, or the text of a plan file.
	Plan    json.RawMessage `json:"plan,omitzero"`
	Mode    Mode            `json:"mode,omitempty"`
	Context []Location      `json:"context,omitempty"`
}

// TaskStarted names a new task and its changeset.
type TaskStarted struct {
	TaskID      string `json:"taskId"`
	ChangesetID string `json:"changesetId"`
}

// TaskParams names a task. Prompt is for a send, and Turn for a rewind.
type TaskParams struct {
	TaskID string `json:"taskId"`
	Prompt string `json:"prompt,omitempty"`
	Turn   int    `json:"turn,omitzero"`
}

// Task describes a task without its events.
type Task struct {
	TaskID      string     `json:"taskId"`
	ChangesetID string     `json:"changesetId"`
	Title       string     `json:"title"`
	Status      TaskStatus `json:"status"`
	Mode        Mode       `json:"mode"`
	Turns       int        `json:"turns"`
	Updated     time.Time  `json:"updated"`
}

// TaskList is the project's tasks.
type TaskList struct {
	Tasks []Task `json:"tasks"`
}

// TaskDetail is a task with its events.
type TaskDetail struct {
	Task
	Events []TaskEvent `json:"events"`
}
