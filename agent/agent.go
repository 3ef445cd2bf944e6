// Package agent runs tasks: a model or a plan that works through the dispatcher and leaves a tested changeset.
//
// An error about a task that doesn't exist wraps workspace.ErrUnknownID, and one about a malformed request
// has the kind workspace.InvalidArgument.
package agent

import (
	"context"
	"errors"

	"tenon/tools"
	"tenon/workspace"
)

var errUnavailable = errors.New("tasks are not available yet")

// Agent runs the tasks of one workspace. It is safe for concurrent use.
type Agent struct{}

// New returns an agent whose tasks are kept in the workspace's state folder.
func New(w *workspace.Workspace, dispatcher *tools.Dispatcher, options Options) *Agent { return &Agent{} }

// Configure replaces the settings. A running turn keeps those that it started with.
func (a *Agent) Configure(settings Settings) {}

// Close cancels the running tasks and waits for them to end.
func (a *Agent) Close() {}

// Start begins a task and returns at once.
func (a *Agent) Start(request Request) (Summary, error) { return Summary{}, errUnavailable }

// Send steers a running task, or starts another turn of a finished one.
func (a *Agent) Send(taskID, prompt string) error { return errUnavailable }

// Cancel stops a task's turn, if one is running. Staged edits stay.
func (a *Agent) Cancel(taskID string) error { return errUnavailable }

// Rewind takes a task's history and pending hunks back to the end of a turn, counted from 1.
func (a *Agent) Rewind(taskID string, turn int) error { return errUnavailable }

// List describes every task, the most recently active first.
func (a *Agent) List() []Summary { return nil }

// Get describes a task and returns its events so far.
func (a *Agent) Get(taskID string) (Summary, []Event, error) { return Summary{}, nil, errUnavailable }

// TaskOf is the id of the task that fills a changeset, or "".
func (a *Agent) TaskOf(changesetID string) string { return "" }

// Problems describes the task records that can't be read.
func (a *Agent) Problems() []string { return nil }

// Model names the model that a prompt would go to, as "provider/name", or is "" if there is none.
func (a *Agent) Model() string { return "" }

// TryModel sends the model one tiny request, and says what came of it.
func (a *Agent) TryModel(ctx context.Context) (string, error) { return "", errUnavailable }

// Secrets are the keys in the environment that output and logs must not show.
func (s Settings) Secrets() []string { return nil }

// ParsePlan reads a plan file: JSON or the line format, in UTF-8 or UTF-16, with any line ending.
func ParsePlan(data []byte) ([]Step, error) { return nil, errUnavailable }
