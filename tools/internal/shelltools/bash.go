package shelltools

import (
	"context"
	"fmt"
	"time"

	"tenon/tools/internal/tool"
	"tenon/workspace"
)

type bashArgs struct {
	Command    string   `json:"command" jsonschema:"A line or script of bash."`
	Cwd        string   `json:"cwd,omitempty" jsonschema:"The working folder, inside the project. Default: its root."`
	Timeout    *float64 `json:"timeout_s,omitempty" jsonschema:"Seconds before the command is ended. A job has no limit unless given one."`
	Network    bool     `json:"network,omitempty" jsonschema:"Allow the network, to install dependencies. Asks the person."`
	Live       bool     `json:"live,omitempty" jsonschema:"Run on the real files, without your staged edits, for what must last. Asks the person."`
	Background bool     `json:"background,omitempty" jsonschema:"Start a server or watcher and return a job id at once."`
}

func (s *Shell) bashTool() tool.Tool {
	description := fmt.Sprintf("Run a command in a shadow of the project, which shows your staged edits and has no network. "+
		"Files that it writes are staged too; ignored output, such as builds and installed packages, stays for your later commands. "+
		"Each call is a new shell with no input, and is ended after %.0f s unless timeout_s says otherwise. "+
		"Run tests without pipes or `|| true`, or they don't count: long output is cut for you.", defaultTimeout.Seconds())
	return tool.Define("bash", description, tool.Runs, s.bash)
}

func (s *Shell) bash(ctx context.Context, request *tool.Request, args bashArgs) tool.Result {
	ctx, release := s.hold(ctx)
	defer release()
	c, err := s.newCommand(request, args.Command)
	if err == nil {
		err = c.configure(args)
	}
	if err == nil {
		err = c.approve(ctx)
	}
	switch {
	case err != nil:
		return tool.Fail(err)
	case args.Background:
		return c.startJob(ctx)
	case c.isLive:
		return c.runLive(ctx)
	}
	return c.runInShadow(ctx)
}

func (c *command) configure(args bashArgs) error {
	c.isLive, c.network = args.Live, args.Network && !args.Live
	switch {
	case args.Live && c.request.ReadOnly:
		return errLiveReadOnly
	case args.Timeout != nil && *args.Timeout <= 0:
		return workspace.Errorf(workspace.InvalidArgument, "timeout_s is %v, and must be more than 0. Leave it out for %.0f s.", *args.Timeout, defaultTimeout.Seconds())
	case args.Timeout != nil:
		c.timeout = max(time.Duration(min(*args.Timeout, maxTimeout.Seconds())*float64(time.Second)), time.Millisecond)
	case args.Background:
		c.timeout = 0
	}
	return c.setCwd(args.Cwd)
}
