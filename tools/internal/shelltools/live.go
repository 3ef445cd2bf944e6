package shelltools

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tenon/internal/policy"
	"tenon/internal/runner"
	"tenon/internal/words"
	"tenon/tools/internal/tool"
	"tenon/workspace"
)

var errLiveReadOnly = workspace.Errorf(workspace.Denied,
	"This task may only look, so nothing runs live. Run the command without live, or describe it in your answer.")

// Live runs a line that the caller has had approved on the real tree, passing on the named variables too.
func (s *Shell) Live(ctx context.Context, request *tool.Request, line string, passEnv ...string) tool.Result {
	ctx, release := s.hold(ctx)
	defer release()
	c, err := s.newCommand(request, line)
	if err == nil {
		err = c.configure(bashArgs{Live: true})
	}
	if err != nil {
		return tool.Fail(err)
	}
	return c.runLive(ctx, passEnv...)
}

// runLive runs the command once, between saving the files and recording what changed.
func (c *command) runLive(ctx context.Context, passEnv ...string) tool.Result {
	select {
	case c.Shared.liveBusy <- struct{}{}:
		defer func() { <-c.Shared.liveBusy }()
	case <-ctx.Done():
		return tool.Fail(fmt.Errorf("waiting for another live command: %w", ctx.Err()))
	}
	notes := notes{}.add(c.unseenByLive(ctx))
	baseline, err := c.Workspace.StartLive(ctx, c.title())
	if err != nil {
		return tool.Fail(fmt.Errorf("nothing ran, because the files could not be saved for undo: %w", err))
	}
	defer baseline.Close()
	logs := streams{c.runner.NewLogs(c.Output)}
	process, err := c.startLive(ctx, logs, passEnv...)
	if err != nil {
		return tool.Fail(err)
	}
	var r ran
	r.exit, err = process.Wait()
	r.printed = logs.close()
	notes = notes.add(c.recordLive(context.WithoutCancel(ctx), baseline)...)
	if err != nil {
		return c.failure(fmt.Errorf("%w\n%s", err, strings.Join(notes, "\n")))
	}
	if r.status() == 0 && policy.Parse(c.Line).IsInstall() {
		c.warn("recording an install", c.Installs.RanLive(c.Secrets.Text(c.Line), c.Cwd))
	}
	r.report = c.judge.Read(c.Command, c.Workspace.View(), r.exit, r.printed.both())
	return c.result(r, notes)
}

func (c *command) startLive(ctx context.Context, logs streams, passEnv ...string) (*runner.Process, error) {
	if err := c.runner.LearnPrivateFiles(ctx); err != nil {
		return nil, err
	}
	settings := c.Settings
	env := runner.EnvironmentOf(settings.Environ, slices.Concat(runner.IdentityVariables, passEnv, settings.PassEnv),
		settings.Env)
	return c.live.Start(ctx, c.runner.Process(c.Command, env, logs.Logs))
}

func (c *command) recordLive(ctx context.Context, baseline *workspace.Baseline) notes {
	changeset := c.Open()
	recorded, err := changeset.RecordLive(ctx, baseline)
	if err != nil {
		return notes{fmt.Sprintf("What the command changed could not be recorded, so it can't be undone: %v", err)}
	}
	if len(recorded.Staged) > 0 {
		c.Changeset = changeset
	}
	return notes{}.add(
		words.List("Changed in the real tree, which undoing the changeset reverses", recorded.Staged),
		words.List("Changed, and beyond undo", recorded.Skipped),
		words.List("Changed meanwhile by the person, which undo leaves alone", baseline.Spared()),
	)
}

// unseenByLive says what the real tree lacks of the caller's view, or is "".
func (c *command) unseenByLive(ctx context.Context) string {
	var unseen []string
	if c.Changeset != nil && c.Changeset.Summary(ctx).Hunks > 0 {
		unseen = append(unseen, "the changeset's pending hunks")
	}
	if len(c.Workspace.Unsaved()) > 0 {
		unseen = append(unseen, "unsaved edits")
	}
	if len(unseen) == 0 {
		return ""
	}
	return "A live command sees only the files on disk: " + strings.Join(unseen, " and ") + " are not there."
}
