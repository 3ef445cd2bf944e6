package project

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"tenon/agent"
	"tenon/internal/settings"
	"tenon/tools"
	"tenon/workspace"
)

// Editor is a client's side of its open files.
type Editor interface {
	workspace.Editor
	// IsEditor is false for a terminal or a script, which expects an apply to reach the disk.
	IsEditor() bool
	// Save has the editor write those of the files that it has open, if it can.
	Save(ctx context.Context, paths []string) error
}

// Options are what belongs to one client, and how the project reaches it.
type Options struct {
	Settings any // the editor's initializationOptions
	// Environ has the NAME=value pairs of the client's environment. Nil means this process's.
	Environ  []string
	Editor   Editor
	Approver tools.Approver
	// OffersInstalls is set for a client that offers the installs that an apply names by itself.
	OffersInstalls bool
	// Attended says that a person is watching, who is shown other clients' tasks and may be asked their questions.
	Attended bool
	// AskOthersFirst sends the client's questions to an attended client, if there is one.
	AskOthersFirst bool
	// OnChange must not block.
	OnChange     func(changesetID string)
	OnEvent      func(agent.Event)
	Inform, Warn func(message string)
}

// Client is the project as one editor, terminal or agent uses it. Its tasks, jobs and questions end when it is
// closed. It is safe for concurrent use.
type Client struct {
	Workspace *workspace.Workspace
	Tools     *tools.Dispatcher
	Agent     *agent.Agent

	project *Project
	options Options
	work    background
	events  inbox
	seen    tools.Seen   // by a model that calls tools through this client
	active  atomic.Int64 // the project's clock at its latest message

	configuring sync.Mutex // guards sources and settings
	sources     *settings.Sources
	settings    settings.Settings
}

// Attach makes a client, and warns it of whatever is wrong with its settings or the stored state.
// It hears of changes and events only after Listen.
func (p *Project) Attach(options Options) *Client {
	c := &Client{project: p, options: options, Workspace: p.workspace.Attach(options.Editor)}
	c.work.begin(p.log)
	c.sources = settings.NewSources(options.Environ, c.Workspace.Root(), options.Settings)
	c.Tools = p.tools.Attach(c.Workspace, approver{c})
	c.Agent = agent.New(c.Workspace, c.Tools, agent.Options{
		OnEvent: c.publish, OnIdle: c.releaseIfResolved, Registry: &p.tasks, Log: p.log,
		Environ: options.Environ, ConfigDir: filepath.Dir(c.ConfigFile()),
	})
	c.reload()
	c.configure()
	for _, problem := range p.untoldProblems() {
		options.Warn(problem)
	}
	return c
}

// Listen starts the calls of the client's OnChange and OnEvent, and lets others' questions reach it.
func (c *Client) Listen() {
	c.project.mu.Lock()
	defer c.project.mu.Unlock()
	if c.work.lifetime.Err() == nil {
		c.project.clients = append(c.project.clients, c)
	}
}

// NoteActivity marks the client as the one that the person used last.
func (c *Client) NoteActivity() { c.active.Store(c.project.clock.Add(1)) }

// Problems lists what is wrong with the settings and the stored state.
func (c *Client) Problems() []string {
	return slices.Concat(c.Settings().Problems, c.Workspace.Problems(), c.Agent.Problems())
}

// Go runs work that outlasts its request. Close cancels it and waits for it.
func (c *Client) Go(work func(context.Context)) { c.work.Go(work) }

// Close ends the client's tasks and processes, and forgets its buffers.
func (c *Client) Close() error {
	c.work.cancel()
	c.Agent.Close()
	c.project.mu.Lock()
	c.project.clients = slices.DeleteFunc(c.project.clients, func(other *Client) bool { return other == c })
	c.project.mu.Unlock()
	c.work.wait()
	err := c.Tools.Close()
	c.Workspace.Detach()
	return err
}

// approver puts a client's questions to the person.
type approver struct{ *Client }

func (c approver) Approve(ctx context.Context, question tools.Question) (tools.Decision, error) {
	if !c.options.AskOthersFirst {
		return c.options.Approver.Approve(ctx, question)
	}
	others := slices.DeleteFunc(c.project.attached(), func(other *Client) bool {
		return other == c.Client || !other.options.Attended
	})
	slices.SortFunc(others, func(a, b *Client) int { return cmp.Compare(b.active.Load(), a.active.Load()) })
	for _, other := range others {
		if decision, err := other.answerForAnother(ctx, question); err == nil || ctx.Err() != nil {
			return decision, err
		}
	}
	return c.options.Approver.Approve(ctx, question)
}

// answerForAnother gives up when this client goes, so that the question can be put elsewhere.
func (c *Client) answerForAnother(ctx context.Context, question tools.Question) (tools.Decision, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.work.lifetime, cancel)()
	return c.options.Approver.Approve(ctx, question)
}
