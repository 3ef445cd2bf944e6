package shelltools

import (
	"context"
	"errors"
	"fmt"
	"time"

	"tenon/internal/shadow"
	"tenon/internal/shadowrun"
	"tenon/internal/verdict"
	"tenon/tools/internal/tool"
	"tenon/workspace"
)

type bashArgs struct {
	Command      string   `json:"command" jsonschema:"A line or script of bash."`
	Cwd          string   `json:"cwd,omitempty" jsonschema:"The working folder, inside the project. Default: its root."`
	Timeout      *float64 `json:"timeout_s,omitempty" jsonschema:"Seconds before the command is ended. A job has no limit unless given one."`
	Network      bool     `json:"network,omitempty" jsonschema:"Allow the network, to install dependencies. Asks the person."`
	Live         bool     `json:"live,omitempty" jsonschema:"Run on the real files, without your staged edits, for what must last. Asks the person."`
	Background   bool     `json:"background,omitempty" jsonschema:"Start a server or watcher and return a job id at once."`
	WithoutEdits bool     `json:"without_edits,omitempty" jsonschema:"Run without your edits, to see what failed before. Stages nothing."`
}

func (s *Shell) bashTool() tool.Tool {
	description := fmt.Sprintf("Run a command in a shadow of the project, which shows your staged edits and has no "+
		"network. Files that it writes are staged too; ignored output, such as builds and installed packages, stays "+
		"for your later commands. Each call is a new shell with no input, and is ended after %.0f s unless timeout_s "+
		"says otherwise. Run tests without pipes or `|| true`, or they don't count: long output is cut for you.",
		defaultTimeout.Seconds())
	return tool.Define("bash", description, tool.Runs, s.bash)
}

func (s *Shell) bash(ctx context.Context, request *tool.Request, args bashArgs) tool.Result {
	ctx, release := s.hold(ctx)
	defer release()
	c, err := s.newCommand(request, args.Command)
	if err == nil {
		err = c.configure(args)
	}
	if err != nil {
		return tool.Fail(err)
	}
	if err := c.approve(ctx); err != nil {
		return tool.Fail(err)
	}
	switch {
	case args.Background:
		return c.startJob(ctx)
	case c.isLive:
		return c.runLive(ctx)
	}
	// A plan's steps are approved beforehand, and only those that a model wrote come with what it has seen.
	byModel := request.Seen != nil || request.TaskID != "" && !request.Approved
	run, err := s.judge.Run(ctx, c.Command, byModel)
	if err != nil {
		return c.failure(c.explain(err))
	}
	return c.shadowResult(run)
}

func (c *command) configure(args bashArgs) error {
	c.isLive, c.Network = args.Live, args.Network && !args.Live
	switch {
	case args.Live && c.request.ReadOnly:
		return errLiveReadOnly
	case args.Live && args.WithoutEdits:
		return workspace.Errorf(workspace.InvalidArgument,
			"without_edits runs in a shadow, and live doesn't. Give one of them.")
	case args.Timeout != nil && *args.Timeout <= 0:
		return workspace.Errorf(workspace.InvalidArgument,
			"timeout_s is %v, and must be more than 0. Leave it out for %.0f s.", *args.Timeout,
			defaultTimeout.Seconds())
	case args.Timeout != nil:
		c.Timeout = max(time.Duration(min(*args.Timeout, maxTimeout.Seconds())*float64(time.Second)), time.Millisecond)
	case args.Background:
		c.Timeout = 0
	}
	if args.WithoutEdits {
		c.Place = shadowrun.Baseline
	}
	if args.WithoutEdits || c.request.ReadOnly {
		c.Mode = shadow.Discard
	}
	if args.WithoutEdits || args.Live {
		c.View = func() (*workspace.View, error) { return c.Workspace.View(), nil }
	}
	return c.setCwd(args.Cwd)
}

// explain blames a working folder that neither the view nor the shadow has.
func (c *command) explain(err error) error {
	if c.cwdErr != nil && errors.Is(err, shadowrun.ErrNotStarted) {
		return c.cwdErr
	}
	return err
}

func (c *command) shadowResult(run *verdict.Run, more ...string) tool.Result {
	ended := ran{exit: run.Exit, printed: printed{run.Stdout, run.Stderr}, report: run.Report, transient: run.Transient}
	return c.result(ended, notes(run.Notes).add(more...))
}
