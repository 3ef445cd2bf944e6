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
	"tenon/internal/words"
	"tenon/tools"
	"tenon/workspace"
)

var errClosed = errors.New("the server is shutting down")

// Agent runs the tasks of one workspace, for one client. It is safe for concurrent use.
type Agent struct {
	workspace *workspace.Workspace
	tools     *tools.Dispatcher
	options   Options
	registry  *Registry
	store     history.Store
	network   *model.Network
	log       *slog.Logger
	settings  atomic.Pointer[Settings]
	// working counts the running turns, the deliveries of events, and the pruning that the first Start sets off.
	working sync.WaitGroup
	closed  bool // guarded by registry.mu
}

// New returns an agent whose tasks are kept in the workspace's state folder.
func New(w *workspace.Workspace, dispatcher *tools.Dispatcher, options Options) *Agent {
	if options.OnEvent == nil {
		options.OnEvent = func(Event) {}
	}
	if options.OnIdle == nil {
		options.OnIdle = func(string) {}
	}
	a := &Agent{
		workspace: w, tools: dispatcher, options: options, registry: cmp.Or(options.Registry, &Registry{}),
		network: model.NewNetwork(options.Environ), log: cmp.Or(options.Log, slog.New(slog.DiscardHandler)),
	}
	a.store = history.Store{Dir: filepath.Join(w.StateDir(), "tasks"), Secrets: a.Secrets}
	a.Configure(options.Settings)
	return a
}

// Configure replaces the settings. A running turn keeps those that it started with.
func (a *Agent) Configure(settings Settings) {
	a.settings.Store(&settings)
}

// Close cancels the turns that this Agent runs, and waits for them to end.
func (a *Agent) Close() {
	a.registry.mu.Lock()
	a.closed = true
	for _, t := range a.registry.tasks {
		if t.owner == a {
			t.cancel()
		}
	}
	a.registry.mu.Unlock()
	a.working.Wait()
	a.network.Close()
}

// Start begins a task and returns at once. Its first events may come before it does.
func (a *Agent) Start(request Request) (Summary, error) {
	prompt, err := a.prompt(request)
	if err != nil {
		return Summary{}, err
	}
	header := history.Header{
		ID: history.NewID(), Mode: string(cmp.Or(request.Mode, ModeEdit)), ChosenModel: request.Model,
	}
	if request.Prompt != "" {
		client, err := a.connect(*a.settings.Load(), request.Model)
		if err != nil {
			return Summary{}, err
		}
		header.Model, request.Plan = client.Model, nil
	}
	a.registry.mu.Lock()
	defer a.registry.mu.Unlock()
	if a.closed {
		return Summary{}, errClosed
	}
	a.registry.pruned.Do(func() { a.working.Go(a.prune) })
	header.Title = words.Shorten(a.tools.Redact(request.title()), titleLength) // or half a secret could escape
	changeset := a.workspace.NewChangeset(header.Title)
	header.ChangesetID = changeset.ID()
	if err := changeset.Keep(header.ID); err != nil {
		return Summary{}, err
	}
	log, err := a.store.Create(header)
	if err != nil {
		return Summary{}, err
	}
	if request.Prompt != "" {
		log.Queue(prompt)
	}
	if err := a.begin(log, changeset, request.Plan); err != nil {
		return Summary{}, err
	}
	return summarise(log.Header()), nil
}

// Cancel stops a task's turn, if one is running. Staged edits stay, and so do waiting prompts.
func (a *Agent) Cancel(taskID string) error {
	a.registry.mu.Lock()
	defer a.registry.mu.Unlock()
	if t := a.registry.running(taskID); t != nil {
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
	a.registry.mu.Lock()
	defer a.registry.mu.Unlock()
	if a.registry.running(taskID) != nil {
		return fmt.Errorf("task %s is running. Cancel it, or wait for its turn to end, before you rewind", taskID)
	}
	log, changeset, err := a.open(taskID)
	if err != nil {
		return err
	}
	defer log.Close()
	if t := a.registry.tasks[taskID]; t != nil {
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
