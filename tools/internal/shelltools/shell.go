// Package shelltools is the tools that run commands: bash, job, and the verification of a changeset.
package shelltools

import (
	"cmp"
	"context"
	"log/slog"
	"sync"

	"tenon/internal/approval"
	"tenon/internal/redact"
	"tenon/internal/runner"
	"tenon/internal/shadow"
	"tenon/internal/shadowrun"
	"tenon/internal/verdict"
	"tenon/internal/verdict/installs"
	"tenon/tools/internal/tool"
	"tenon/workspace"
)

// Deps are what a Shell works with.
type Deps struct {
	Workspace *workspace.Workspace
	Shadows   *shadow.Shadows
	Gate      *approval.Gate
	Secrets   *redact.Secrets
	Installs  *installs.Record
	Settings  func() *tool.Settings
	// Shared may be nil if the project has no other Shell.
	Shared *Shared
	// GitSettings names the settings that the repository around a folder makes for itself.
	GitSettings func(ctx context.Context, dir string) []string
	Log         *slog.Logger
}

// Shared is what the shells of all of a project's clients have in common.
type Shared struct {
	liveBusy chan struct{} // full during a live run, whose changes must not be mixed with another's
	memory   verdict.Memory
}

// NewShared makes the Shared of one project.
func NewShared() *Shared {
	return &Shared{liveBusy: make(chan struct{}, 1)}
}

// Shell runs the commands of one client. It is safe for concurrent use.
type Shell struct {
	Deps
	runner *shadowrun.Runner
	judge  *verdict.Judge
	jobs   jobs
	live   runner.Runner

	life    context.Context
	end     context.CancelFunc
	mu      sync.Mutex // orders additions to running before Close waits
	running sync.WaitGroup
}

// New makes a shell. It starts no process.
func New(deps Deps) *Shell {
	deps.Shared = cmp.Or(deps.Shared, NewShared())
	s := &Shell{Deps: deps, runner: &shadowrun.Runner{
		Workspace: deps.Workspace, Shadows: deps.Shadows, Gate: deps.Gate, Secrets: deps.Secrets,
		GitSettings: deps.GitSettings,
	}}
	s.judge = &verdict.Judge{
		Runner: s.runner, Installs: deps.Installs, Memory: &deps.Shared.memory, StopJobs: s.jobs.stopAll, Log: deps.Log,
	}
	s.life, s.end = context.WithCancel(context.Background())
	return s
}

// Tools lists bash and job.
func (s *Shell) Tools() []tool.Tool {
	return []tool.Tool{s.bashTool(), s.jobTool()}
}

// hold keeps Close waiting until release is called, and returns a context that Close ends.
func (s *Shell) hold(ctx context.Context) (_ context.Context, release func()) {
	ctx, cancel := context.WithCancel(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() != nil {
		cancel()
		return ctx, cancel
	}
	s.running.Add(1)
	disarm := context.AfterFunc(s.life, cancel)
	return ctx, func() {
		disarm()
		cancel()
		s.running.Done()
	}
}

// Close ends every command and job, and waits for them.
func (s *Shell) Close() {
	s.mu.Lock()
	s.end()
	s.mu.Unlock()
	s.running.Wait()
	s.live.Close()
}

// warn logs a failure that shouldn't cost the caller its result.
func (s *Shell) warn(doing string, err error) {
	if err != nil {
		s.Log.Warn(doing, "error", err)
	}
}
