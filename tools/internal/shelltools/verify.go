package shelltools

import (
	"context"
	"slices"

	"tenon/tools/internal/tool"
	"tenon/workspace"
)

// Verify runs a test with only the chosen hunks in the shadow, and stages nothing.
func (s *Shell) Verify(ctx context.Context, verification tool.Verification) tool.Result {
	ctx, release := s.hold(ctx)
	defer release()
	c, err := s.verification(ctx, verification)
	if err == nil {
		err = c.approve(ctx)
	}
	if err != nil {
		return tool.Fail(err)
	}
	return c.runInShadow(ctx)
}

func (s *Shell) verification(ctx context.Context, v tool.Verification) (*command, error) {
	view, err := v.Changeset.Subset(v.HunkIDs)
	if err != nil {
		return nil, err
	}
	line, cwd := v.Command, ""
	if line == "" {
		line, cwd = latestTest(ctx, v.Changeset)
	}
	if line == "" {
		line = s.CheckCommand(view)
	}
	if line == "" {
		return nil, workspace.Errorf(workspace.InvalidArgument, "There is no test to run: none has run in this changeset, and the project's files name none. Give a command, or set task.check.")
	}
	call := tool.Call{Changeset: v.Changeset, TaskID: v.TaskID, Output: v.Output}
	c, err := s.newCommand(&tool.Request{Call: call, Workspace: s.Workspace}, line)
	if err != nil {
		return nil, err
	}
	c.isVerification, c.hunkIDs, c.timeout = true, v.HunkIDs, verifyTimeout
	return c, c.setCwd(cwd)
}

func latestTest(ctx context.Context, changeset *workspace.Changeset) (line, cwd string) {
	checks, _ := changeset.Checks(ctx)
	for _, check := range slices.Backward(checks) {
		if check.IsTest {
			return check.Command, check.Cwd
		}
	}
	return "", ""
}
