// Package shelltools is the tools that run commands: bash, job, and the verification of a changeset.
package shelltools

import (
	"context"
	"log/slog"
	"sync"

	"tenon/internal/approval"
	"tenon/internal/redact"
	"tenon/internal/runner"
	"tenon/internal/shadow"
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
	// CheckCommand is the line that tests the project, or "".
	CheckCommand func(*workspace.View) string
	// GitSettings names the settings that the repository around a folder makes for itself.
	GitSettings func(ctx context.Context, dir string) []string
	Log         *slog.Logger
}

// Shell runs the commands of one workspace. It is safe for concurrent use.
type Shell struct {
	Deps
	jobs jobs

	live     runner.Runner
	liveBusy chan struct{} // full during a live run, whose changes must not be mixed with another's

	life    context.Context
	end     context.CancelFunc
	mu      sync.Mutex // orders additions to running before Close waits
	running sync.WaitGroup
}

// New makes a shell. It starts no process.
func New(deps Deps) *Shell {
	s := &Shell{Deps: deps, liveBusy: make(chan struct{}, 1)}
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
