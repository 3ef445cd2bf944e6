// Package shadowrun runs one command in a shadow, from the person's approval to the record of what it saw.
package shadowrun

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"tenon/internal/approval"
	"tenon/internal/redact"
	"tenon/internal/runner"
	"tenon/internal/shadow"
	"tenon/internal/toolchain"
	"tenon/workspace"
)

// Runner runs commands for one client. It is safe for concurrent use.
type Runner struct {
	Workspace *workspace.Workspace
	Shadows   *shadow.Shadows
	Gate      *approval.Gate
	Secrets   *redact.Secrets
	// GitSettings names the settings that the repository around a folder makes for itself.
	GitSettings func(ctx context.Context, dir string) []string
}

// Place is one of a changeset's shadows.
type Place int

const (
	// Working is where the model's commands run, each after what the others left.
	Working Place = iota
	// Clean holds only the person's files, the hunks and the installs. Only Tenon runs commands there.
	Clean
	// Baseline has no hunks and no installs.
	Baseline
)

// Command is a line of bash, and where and how to run it. Pass it to Approve before Run or Start.
type Command struct {
	// Line is what is approved and shown. Variant, if set, runs in its place, and differs only in a runner's options.
	Line, Variant string
	Cwd           string // relative to the root
	Settings      *Settings
	Timeout       time.Duration
	Network       bool
	TaskID        string
	// Output, if set, gets the output as it comes.
	Output func(delta string)
	// Stdio, Own and Unstaged are for a program of the person's: see runner.Command and shadow.RunInputs.
	// With Stdio, which it may have read, it is never run a second time.
	Stdio         []*os.File
	Own, Unstaged []string

	Place Place
	Mode  shadow.Mode
	// View gives the files to run on. It is called once the shadow is free.
	View func() (*workspace.View, error)
	// Changeset owns the shadow, and gets the writes and the record. If it is nil and the command stages
	// something, Run calls Open and sets it.
	Changeset *workspace.Changeset
	Open      func() *workspace.Changeset
	// Stages, if set, picks the writes to stage, whatever the Mode.
	Stages func(path string) bool

	// IsTest says that the line runs the project's code. IsCheck asks for Result.Extra.
	IsTest, IsCheck bool
	// Install names the install that the line is, and nothing besides, so that what it leaves can be kept.
	Install string
	// NoOffers keeps the person from being offered what the command lacked.
	NoOffers bool
	// Inspect, if set, is called after each run and its staging. The check that it returns, if any, is recorded.
	Inspect func(context.Context, *Result) *workspace.Check

	choice shadow.Choice
}

// Approve picks the kind of shadow, and has the gate decide. With covered, the person has agreed to the line already.
func (r *Runner) Approve(ctx context.Context, c *Command, covered bool) error {
	view, err := c.View()
	if err != nil {
		return err
	}
	if c.choice = r.choose(ctx, c); c.choice.Refusal != nil {
		return c.choice.Refusal
	}
	return r.Gate.Command(ctx, approval.Request{
		Command: c.Line, Cwd: c.Cwd, Where: c.choice.Where(), Network: c.Network, TaskID: c.TaskID, Approved: covered,
		Files: toolchain.In(view), GitRunsPrograms: c.looksWithGitUnasked() && r.gitRunsPrograms(ctx, c),
	})
}

// Shadow is the kind of shadow that the command was approved for.
func (c *Command) Shadow() shadow.Choice {
	return c.choice
}

// Process is the command as the process runner takes it.
func (r *Runner) Process(c *Command, env []string, logs Logs) runner.Command {
	r.Secrets.AddEnv(env)
	return runner.Command{
		Args: runner.ShellOf(c.Spelling(), env, r.Workspace.Root()), Env: env,
		Dir:    filepath.Join(r.Workspace.Root(), c.Cwd),
		Stdout: logs.Stdout, Stderr: logs.Stderr, Stdio: c.Stdio,
		Timeout: c.Timeout, Limits: runner.Limits(c.Settings.Limits),
	}
}

// Spelling is the line that really runs.
func (c *Command) Spelling() string {
	if c.Variant != "" {
		return c.Variant
	}
	return c.Line
}

func (r *Runner) acquire(ctx context.Context, c *Command) (*shadow.Lease, error) {
	id := ""
	if c.Changeset != nil {
		id = c.Changeset.ID()
	}
	switch c.Place {
	case Clean:
		return r.Shadows.AcquireClean(ctx, c.choice.Backend, id)
	case Baseline:
		return r.Shadows.AcquireBaseline(ctx, c.choice.Backend, id)
	}
	return r.Shadows.Acquire(ctx, c.choice.Backend, id)
}

// addNotes skips a line that is empty or there already.
func addNotes(notes []string, lines ...string) []string {
	for _, line := range lines {
		if line != "" && !slices.Contains(notes, line) {
			notes = append(notes, line)
		}
	}
	return notes
}
