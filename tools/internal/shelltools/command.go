package shelltools

import (
	"context"
	"path/filepath"
	"strings"
	"time"

	"tenon/internal/approval"
	"tenon/internal/policy"
	"tenon/internal/shadowrun"
	"tenon/internal/toolchain"
	"tenon/internal/words"
	"tenon/tools/internal/tool"
	"tenon/workspace"
)

const (
	defaultTimeout = 120 * time.Second
	maxTimeout     = 24 * time.Hour
	// maxLineBytes is under the 128 KiB that Linux allows one argument.
	maxLineBytes = 120 << 10
)

// command is one line on its way to a result.
type command struct {
	*Shell
	*shadowrun.Command
	request *tool.Request

	isLive, isVerification bool
	// cwdErr is set if the view lacks Cwd. The shadow may have it among its kept output.
	cwdErr error
}

func checkLine(line string) error {
	switch {
	case strings.TrimSpace(line) == "":
		return workspace.Errorf(workspace.InvalidArgument, "The command is empty. Give a line of bash to run.")
	case strings.ContainsRune(line, 0):
		return workspace.Errorf(workspace.InvalidArgument,
			`The command holds a NUL, which no shell can take. Write it as printf '\0'.`)
	case len(line) > maxLineBytes:
		return workspace.Errorf(workspace.TooLarge,
			"The command is %d bytes, and the most is %d. Put it in a file with write_file, and run that.", len(line),
			maxLineBytes)
	}
	return nil
}

func (s *Shell) newCommand(request *tool.Request, line string) (*command, error) {
	if err := checkLine(line); err != nil {
		return nil, err
	}
	c := &command{Shell: s, request: request, Command: &shadowrun.Command{
		Line: line, Cwd: ".", Settings: s.Settings(), Timeout: defaultTimeout, TaskID: request.TaskID,
		Output: request.Output, Changeset: request.Changeset,
		View: func() (*workspace.View, error) { return request.View(), nil },
	}}
	c.Open = func() *workspace.Changeset { return request.Open(c.title()) }
	return c, nil
}

func (c *command) setCwd(cwd string) error {
	if cwd == "" || cwd == "." {
		return nil
	}
	view, err := c.View()
	if err != nil {
		return err
	}
	if c.Cwd, err = view.Resolve(cwd); err != nil {
		return err
	}
	if filepath.IsAbs(c.Cwd) {
		return workspace.Errorf(workspace.Permission, "cwd %s is outside the project. Give a folder under %s.", cwd,
			c.Workspace.Root())
	}
	entry, err := view.Stat(c.Cwd)
	switch {
	case err != nil && workspace.KindOf(err) == workspace.NotFound && !c.isLive && c.Changeset != nil:
		c.cwdErr = err
	case err != nil:
		return err
	case entry.Type != workspace.Dir:
		return workspace.Errorf(workspace.InvalidArgument, "cwd %s is a file. Give the folder that holds it.", cwd)
	}
	return nil
}

func (c *command) approve(ctx context.Context) error {
	if !c.isLive {
		return c.runner.Approve(ctx, c.Command, c.request.Approved)
	}
	return c.Gate.Command(ctx, approval.Request{
		Command: c.Line, Cwd: c.Cwd, Where: policy.Live, TaskID: c.TaskID, Approved: c.request.Approved,
		Files: toolchain.In(c.Workspace.View()), Note: c.unseenByLive(ctx),
	})
}

func (c *command) where() string {
	if c.isLive {
		return "live"
	}
	return c.Shadow().Name()
}

// title names a changeset that the command opens.
func (c *command) title() string {
	return words.Shorten(c.Secrets.Text(c.Line), 72)
}

// streams are a command's two logs.
type streams struct{ shadowrun.Logs }

// close ends the streaming and returns all that was kept.
func (s streams) close() (p printed) {
	p.stdout, p.stderr = s.Close()
	return p
}

func (s streams) read(ended bool) printed {
	return printed{s.Stdout.Text(ended), s.Stderr.Text(ended)}
}
