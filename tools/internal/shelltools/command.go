package shelltools

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"tenon/internal/approval"
	"tenon/internal/policy"
	"tenon/internal/runner"
	"tenon/internal/runner/output"
	"tenon/internal/shadow"
	"tenon/internal/toolchain"
	"tenon/tools/internal/tool"
	"tenon/workspace"
)

const (
	defaultTimeout = 120 * time.Second
	maxTimeout     = 24 * time.Hour
	// verifyTimeout is generous, because a verification has no argument that could raise it.
	verifyTimeout = 30 * time.Minute
	// maxLineBytes is under the 128 KiB that Linux allows one argument.
	maxLineBytes = 120 << 10
)

// command is one line on its way to a result.
type command struct {
	*Shell
	request  *tool.Request
	settings *tool.Settings

	line    string
	parsed  *policy.Line
	cwd     string // relative to the root
	timeout time.Duration
	network bool
	isLive  bool
	choice  shadow.Choice // unless it is live
	// isVerification makes it a test that sees only hunkIDs, as in Changeset.Subset, and stages nothing.
	isVerification bool
	hunkIDs        []string
	// cwdErr is set if the view lacks cwd. The shadow may have it among its kept output.
	cwdErr error
	// opened says that the changeset which the command opened has something in it.
	opened bool
}

func (s *Shell) newCommand(request *tool.Request, line string) (*command, error) {
	switch {
	case strings.TrimSpace(line) == "":
		return nil, workspace.Errorf(workspace.InvalidArgument, "The command is empty. Give a line of bash to run.")
	case strings.ContainsRune(line, 0):
		return nil, workspace.Errorf(workspace.InvalidArgument, `The command holds a NUL, which no shell can take. Write it as printf '\0'.`)
	case len(line) > maxLineBytes:
		return nil, workspace.Errorf(workspace.TooLarge, "The command is %d bytes, and the most is %d. Put it in a file with write_file, and run that.", len(line), maxLineBytes)
	}
	return &command{Shell: s, request: request, settings: s.Settings(), line: line, parsed: policy.Parse(line), cwd: ".", timeout: defaultTimeout}, nil
}

// view is the files as the command would see them now.
func (c *command) view() (*workspace.View, error) {
	switch {
	case c.isLive:
		return c.Workspace.View(), nil
	case c.isVerification:
		return c.request.Changeset.Subset(c.hunkIDs)
	}
	return c.request.View(), nil
}

func (c *command) setCwd(cwd string) error {
	if cwd == "" || cwd == "." {
		return nil
	}
	view, err := c.view()
	if err != nil {
		return err
	}
	if c.cwd, err = view.Resolve(cwd); err != nil {
		return err
	}
	if filepath.IsAbs(c.cwd) {
		return workspace.Errorf(workspace.Permission, "cwd %s is outside the project. Give a folder under %s.", cwd, c.Workspace.Root())
	}
	entry, err := view.Stat(c.cwd)
	switch {
	case err != nil && workspace.KindOf(err) == workspace.NotFound && !c.isLive && c.request.Changeset != nil:
		c.cwdErr = err
	case err != nil:
		return err
	case entry.Type != workspace.Dir:
		return workspace.Errorf(workspace.InvalidArgument, "cwd %s is a file. Give the folder that holds it.", cwd)
	}
	return nil
}

// approve picks the shadow, and then has the gate decide.
func (c *command) approve(ctx context.Context) error {
	view, err := c.view()
	if err != nil {
		return err
	}
	question := approval.Request{
		Command: c.line, Cwd: c.cwd, Where: policy.Live, Network: c.network,
		TaskID: c.request.TaskID, Approved: c.request.Approved, Files: toolchain.In(view),
	}
	if c.isLive {
		question.Note = c.unseenByLive(ctx)
	} else {
		if c.choice = c.Shadows.Choose(ctx, c.settings.Shadow); c.choice.Refusal != nil {
			return c.choice.Refusal
		}
		question.Where = c.choice.Where()
		question.GitRunsPrograms = c.looksWithGitUnasked() && c.gitRunsPrograms(ctx)
	}
	return c.Gate.Command(ctx, question)
}

func (c *command) where() string {
	if c.isLive {
		return "live"
	}
	return c.choice.Name()
}

// process is the command as the runner takes it.
func (c *command) process(env []string, logs streams) runner.Command {
	c.Secrets.AddEnv(env)
	return runner.Command{
		Args: runner.Shell(c.line), Dir: filepath.Join(c.Workspace.Root(), c.cwd), Env: env,
		Stdout: logs.stdout, Stderr: logs.stderr, Timeout: c.timeout, Limits: runner.Limits(c.settings.Limits),
	}
}

// changeset is the one that the call came with or that the command has put something in, or nil.
func (c *command) changeset() *workspace.Changeset {
	if c.request.Changeset == c.request.Opened() && !c.opened {
		return nil
	}
	return c.request.Changeset
}

func (c *command) changesetID() string {
	if changeset := c.changeset(); changeset != nil {
		return changeset.ID()
	}
	return ""
}

// title names a changeset that the command opens.
func (c *command) title() string {
	first, _, _ := strings.Cut(strings.TrimSpace(c.Secrets.Text(c.line)), "\n")
	return cmp.Or(output.Head(first, 72), "bash")
}

// streams are a command's two logs.
type streams struct {
	stdout, stderr *output.Log
}

// newStreams sends both logs to onText, if that isn't nil, one call at a time.
func (s *Shell) newStreams(onText func(string)) streams {
	if receiver := onText; receiver != nil {
		var oneAtATime sync.Mutex
		onText = func(text string) {
			oneAtATime.Lock()
			defer oneAtATime.Unlock()
			receiver(text)
		}
	}
	return streams{output.NewLog(s.Secrets, onText), output.NewLog(s.Secrets, onText)}
}

// close ends the streaming and returns all that was kept.
func (s streams) close() printed {
	s.stdout.Close()
	s.stderr.Close()
	return s.read(true)
}

func (s streams) read(ended bool) printed {
	return printed{s.stdout.Text(ended), s.stderr.Text(ended)}
}
