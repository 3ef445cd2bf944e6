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
	Plan json.RawMessage `json:"plan,omitzero"`
	Mode Mode            `json:"mode,omitempty"`
	// Model is a name that the configured provider knows. It stays with the task.
	Model   string     `json:"model,omitempty"`
	Context []Location `json:"context,omitempty"`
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
	// Model is the one that the task last used.
	Model string `json:"model,omitempty"`
	Usage *Usage `json:"usage,omitzero"`
	// Outcome is that of the latest turn, as it ended.
	Outcome string `json:"outcome,omitempty" enum:"passed,no_new_failures,broken,failing,untested,stale"`
	// Hunks counts those that are unresolved now, and Headline is that of their evidence.
	Hunks    int    `json:"hunks"`
	Headline string `json:"headline,omitempty"`
	// Own is set for a running task that ends if this client goes.
	Own bool `json:"own"`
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

// ModelList is what a task's model can be changed to. The provider may know other names too.
type ModelList struct {
	// Current is the model that the settings choose, or "".
	Current string      `json:"current"`
	Models  []ModelInfo `json:"models"`
}

// ModelInfo describes a model.
type ModelInfo struct {
	Name   string `json:"name"`
	Window int    `json:"window,omitzero"`
	// InputPrice and OutputPrice are in US dollars for a million tokens.
	InputPrice  float64 `json:"inputPrice,omitzero"`
	OutputPrice float64 `json:"outputPrice,omitzero"`
}

// CommandList is what a prompt can start with after a slash.
type CommandList struct {
	Commands []PromptCommand `json:"commands"`
	Skills   []PromptCommand `json:"skills"`
	// Ignored has a sentence for each file, or part of one, that was found and is not used.
	Ignored []string `json:"ignored"`
}

// PromptCommand is a saved prompt or a skill.
type PromptCommand struct {
	Name         string `json:"name"`
	Description  string `json:"description"`
	ArgumentHint string `json:"argumentHint,omitempty"`
	// Source is the path of its file: relative in the project, and otherwise absolute.
	Source string `json:"source"`
}
