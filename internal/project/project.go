// Package project wires one workspace to its tools, its agent and its settings,
// and carries out what a person does with a changeset, whichever way they asked.
// It knows nothing of URIs or positions.
package project

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"

	"tenon/agent"
	"tenon/internal/settings"
	"tenon/tools"
	"tenon/workspace"
)

// Options are how a project reaches the person.
type Options struct {
	Settings any // the editor's initializationOptions
	Editor   workspace.Editor
	Approver tools.Approver
	// OffersInstalls is set for a client that offers the installs that an apply names by itself.
	OffersInstalls bool
	OnChange       func(changesetID string)
	OnEvent        func(agent.Event)
	Inform, Warn   func(message string)
	Log            *slog.Logger
}

// Project is safe for concurrent use.
type Project struct {
	Workspace *workspace.Workspace
	Tools     *tools.Dispatcher
	Agent     *agent.Agent

	options Options

	configuring sync.Mutex // guards sources and settings
	sources     *settings.Sources
	settings    settings.Settings

	lifetime   context.Context
	stop       context.CancelFunc
	starting   sync.Mutex // orders background.Go before background.Wait
	background sync.WaitGroup
}

// Open opens the project at root, and warns of whatever is wrong with its settings or its state.
func Open(root string, options Options) (*Project, error) {
	// The workspace may ask for git's list before the tools that make it exist.
	var dispatcher atomic.Pointer[tools.Dispatcher]
	tracked := func(ctx context.Context) ([]string, error) {
		if d := dispatcher.Load(); d != nil {
			return d.Tracked(ctx)
		}
		return nil, errors.New("the project is still opening")
	}
	w, err := workspace.Open(root, workspace.Options{
		StateHome: settings.StateHome(), Editor: options.Editor, Tracked: tracked, Log: options.Log, OnChange: options.OnChange,
	})
	if err != nil {
		return nil, err
	}
	p := &Project{Workspace: w, options: options, sources: settings.NewSources(w.Root(), options.Settings)}
	p.lifetime, p.stop = context.WithCancel(context.Background())
	hidden := []string{filepath.Dir(settings.ConfigFile()), settings.StateHome()}
	p.Tools = tools.New(w, tools.Options{Approver: options.Approver, Hidden: hidden, Log: options.Log})
	dispatcher.Store(p.Tools)
	p.Agent = agent.New(w, p.Tools, agent.Options{OnEvent: options.OnEvent, Log: options.Log})

	p.reload()
	p.configure()
	for _, problem := range w.Problems() {
		options.Warn(problem)
	}
	return p, nil
}

// Problems lists what is wrong with the settings and the stored state.
func (p *Project) Problems() []string {
	return slices.Concat(p.Settings().Problems, p.Workspace.Problems(), p.Agent.Problems())
}

// Go runs work that outlasts its request. Close cancels it and waits for it.
func (p *Project) Go(work func(context.Context)) {
	p.starting.Lock()
	defer p.starting.Unlock()
	if p.lifetime.Err() != nil {
		return
	}
	p.background.Go(func() {
		defer func() {
			if cause := recover(); cause != nil {
				p.options.Log.Error("panic", "cause", cause, "stack", string(debug.Stack()))
			}
		}()
		work(p.lifetime)
	})
}

// Close ends every task and process, and lets go of the changesets.
func (p *Project) Close() error {
	p.starting.Lock()
	p.stop()
	p.starting.Unlock()
	p.Agent.Close()
	p.background.Wait()
	return errors.Join(p.Tools.Close(), p.Workspace.Close())
}
