// Package project is the application: one workspace, the clients that are attached to it, each with its own tools,
// agent and settings, and what a person does with a changeset, whichever way they asked. It knows nothing of URIs
// or positions.
package project

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"tenon/agent"
	"tenon/internal/settings"
	"tenon/tools"
	"tenon/workspace"
)

// Project is what its clients share: changesets, tasks' history, the index and the shadows.
// It is safe for concurrent use.
type Project struct {
	workspace *workspace.Workspace
	tools     *tools.Dispatcher
	tasks     agent.Registry
	log       *slog.Logger
	work      background
	clock     atomic.Int64 // orders clients by their latest message

	mu      sync.Mutex // guards the fields below, and is taken last
	clients []*Client
	told    int // how many of the workspace's problems a client has been warned of
	// unreleased holds the changesets that were resolved while their tasks ran.
	unreleased map[string]bool
}

// Open opens the project at root.
func Open(root string, log *slog.Logger) (*Project, error) {
	p := &Project{log: log, unreleased: map[string]bool{}}
	// The workspace may ask for git's list before the tools that make it exist.
	var dispatcher atomic.Pointer[tools.Dispatcher]
	tracked := func(ctx context.Context) ([]string, error) {
		if d := dispatcher.Load(); d != nil {
			return d.Tracked(ctx)
		}
		return nil, errors.New("the project is still opening")
	}
	var err error
	p.workspace, err = workspace.Open(root, workspace.Options{
		StateHome: settings.StateHome(), Tracked: tracked, Log: log, OnChange: p.announce,
	})
	if err != nil {
		return nil, err
	}
	hidden := []string{filepath.Dir(settings.ConfigFile()), settings.StateHome()}
	p.tools = tools.New(p.workspace, tools.Options{Hidden: hidden, Log: log})
	dispatcher.Store(p.tools)
	p.work.begin(log)
	p.work.Go(p.workspace.AnnounceDiskChanges)
	return p, nil
}

// Close removes the shadows and lets go of the changesets. Close every client first.
func (p *Project) Close() error {
	p.work.cancel()
	p.work.wait()
	return errors.Join(p.tools.Close(), p.workspace.Close())
}

func (p *Project) attached() []*Client {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.clients)
}

// untoldProblems keeps each command in the terminal from repeating an old warning. The status lists them all.
func (p *Project) untoldProblems() []string {
	problems := p.workspace.Problems()
	p.mu.Lock()
	defer p.mu.Unlock()
	untold := problems[min(p.told, len(problems)):]
	p.told = max(p.told, len(problems))
	return untold
}

func (p *Project) announce(changesetID string) {
	for _, c := range p.attached() {
		c.options.OnChange(changesetID)
	}
}
