// Package agent runs tasks: a model or a plan that works through the dispatcher and leaves a tested changeset.
//
// An error about a task that doesn't exist wraps workspace.ErrUnknownID, and one about a malformed request
// has the kind workspace.InvalidArgument.
package agent

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"

	"tenon/agent/internal/history"
	"tenon/agent/internal/loop"
	"tenon/agent/internal/model"
	"tenon/tools"
	"tenon/workspace"
)

var errClosed = errors.New("the server is shutting down")

// Agent runs the tasks of one workspace. It is safe for concurrent use.
type Agent struct {
	workspace *workspace.Workspace
	tools     *tools.Dispatcher
	store     history.Store
	onEvent   func(Event)
	log       *slog.Logger
	settings  atomic.Pointer[Settings]
	// working counts the running turns, and the pruning that the first Start sets off.
	working sync.WaitGroup
	pruned  sync.Once

	mu    sync.Mutex // guards the fields below, and those of each task that say so
	tasks map[string]*task
	// finished has the ids of the tasks that ended a turn, latest last.
	finished []string
	closed   bool
}

// New returns an agent whose tasks are kept in the workspace's state folder.
func New(w *workspace.Workspace, dispatcher *tools.Dispatcher, options Options) *Agent {
	a := &Agent{
		workspace: w, tools: dispatcher, onEvent: options.OnEvent,
		log: cmp.Or(options.Log, slog.New(slog.DiscardHandler)), tasks: map[string]*task{},
	}
	if a.onEvent == nil {
		a.onEvent = func(Event) {}
	}
	a.store = history.Store{Dir: filepath.Join(w.StateDir(), "tasks"), Secrets: func() []string { return a.settings.Load().Secrets() }}
	a.Configure(options.Settings)
	return a
}

// Configure replaces the settings. A running turn keeps those that it started with.
func (a *Agent) Configure(settings Settings) {
	a.settings.Store(&settings)
}

// Close cancels the running tasks and waits for them to end.
func (a *Agent) Close() {
	a.mu.Lock()
	a.closed = true
	for _, t := range a.tasks {
		t.stop()
	}
	a.mu.Unlock()
	a.working.Wait()
}

// Start begins a task and returns at once. Its first events may come before it does.
func (a *Agent) Start(request Request) (Summary, error) {
	if err := request.check(); err != nil {
		return Summary{}, err
	}
	var client *model.Client
	if request.Prompt != "" {
		var err error
		if client, err = a.client(); err != nil {
			return Summary{}, err
		}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closed {
		return Summary{}, errClosed
	}
	a.pruned.Do(func() { a.working.Go(a.prune) })
	title := shorten(a.tools.Redact(request.title()))
	changeset := a.workspace.NewChangeset(title)
	header := history.Header{ID: history.NewID(), ChangesetID: changeset.ID(), Title: title, Mode: string(cmp.Or(request.Mode, ModeEdit))}
	if err := changeset.Keep(header.ID); err != nil {
		return Summary{}, err
	}
	log, err := a.store.Create(header)
	if err != nil {
		return Summary{}, err
	}
	if client != nil {
		log.Queue(history.Prompt{Text: request.Prompt, Context: request.Context})
		request.Plan = nil
	}
	if err := a.begin(log, changeset, client, request.Plan); err != nil {
		return Summary{}, err
	}
	return summarise(log.Header()), nil
}

// Send steers a running task, or starts another turn of a finished one.
func (a *Agent) Send(taskID, prompt string) error {
	if _, err := a.store.Header(taskID); err != nil {
		return err
	}
	if err := checkPrompt(prompt); err != nil {
		return err
	}
	client, err := a.client()
	if err != nil {
		return err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if t := a.tasks[taskID]; t != nil && t.log != nil && !a.closed {
		t.log.Queue(history.Prompt{Text: prompt})
		t.next = client
		return t.log.Err()
	}
	log, changeset, err := a.open(taskID)
	if err != nil {
		return err
	}
	log.Queue(history.Prompt{Text: prompt})
	return a.begin(log, changeset, client, nil)
}

// Cancel stops a task's turn, if one is running. Staged edits stay.
func (a *Agent) Cancel(taskID string) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if t := a.tasks[taskID]; t != nil && t.log != nil {
		t.stop()
		return nil
	}
	header, err := a.store.Header(taskID)
	if err == nil && header.Status == Running {
		return fmt.Errorf("another Tenon server is running task %s. Cancel it there", taskID)
	}
	return err
}

// Rewind takes a task's history and pending hunks back to the end of a turn, counted from 1.
func (a *Agent) Rewind(taskID string, turn int) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	t := a.tasks[taskID]
	if t != nil && t.log != nil {
		return fmt.Errorf("task %s is running. Cancel it, or wait for its turn to end, before you rewind", taskID)
	}
	log, changeset, err := a.open(taskID)
	if err != nil {
		return err
	}
	defer log.Close()
	if t != nil {
		t.memory = loop.Memory{} // the model forgets what later turns showed it
	}
	return log.Rewind(turn, changeset.Rewind)
}

// open takes hold of a task that isn't running here, and of its changeset.
func (a *Agent) open(taskID string) (*history.Log, *workspace.Changeset, error) {
	if a.closed {
		return nil, nil, errClosed
	}
	log, err := a.store.Open(taskID)
	if err != nil {
		return nil, nil, err
	}
	changeset, err := a.workspace.Changeset(log.Header().ChangesetID)
	if errors.Is(err, workspace.ErrUnknownID) {
		err = errors.New("its changeset was resolved a while ago and is no longer kept. Start a new task")
	}
	if err != nil {
		log.Close()
		return nil, nil, fmt.Errorf("task %s can't go on: %w", taskID, err)
	}
	log.Recover(func() string { return a.mark(changeset) })
	return log, changeset, nil
}

// List describes every task, the most recently active first.
func (a *Agent) List() []Summary {
	headers, _ := a.store.List()
	summaries := make([]Summary, len(headers))
	for i, header := range headers {
		summaries[i] = summarise(header)
	}
	return summaries
}

// TaskOf is the id of the task that this server is running in a changeset, or "".
func (a *Agent) TaskOf(changesetID string) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	for id, t := range a.tasks {
		if t.log != nil && t.log.Header().ChangesetID == changesetID {
			return id
		}
	}
	return ""
}

// Problems describes the tasks that List leaves out because their records can't be read.
func (a *Agent) Problems() []string {
	_, problems := a.store.List()
	return problems
}

// Get describes a task and returns its events so far.
func (a *Agent) Get(taskID string) (Summary, []Event, error) {
	header, events, err := a.store.Read(taskID)
	if events == nil {
		events = []Event{}
	}
	return summarise(header), events, err
}

func summarise(h history.Header) Summary {
	return Summary{ID: h.ID, ChangesetID: h.ChangesetID, Title: h.Title, Status: h.Status, Mode: Mode(h.Mode), Turns: h.Turns, Updated: h.Updated}
}
