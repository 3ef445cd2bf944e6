package loop

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"tenon/tools"
	"tenon/workspace"
)

// checkMemory is what the model has been told of the tests.
type checkMemory struct{}

// test runs the project's tests if there are pending hunks and no current test. It returns the text of a failure.
func (t *turn) test(ctx context.Context) (failure string) {
	t.untested = ""
	snapshot := t.Changeset.Snapshot(ctx)
	if t.Mode == Ask || !hasPending(snapshot) || snapshot.Tested == workspace.TestsPassed || snapshot.Tested == workspace.TestsFailed {
		return ""
	}
	command := t.Tools.CheckCommand(t.Changeset.View())
	if command == "" {
		t.untested = "there is no test command; set task.check"
		return ""
	}
	t.notice("Testing the changes: " + command)
	result := t.Tools.Verify(ctx, tools.Verification{Changeset: t.Changeset, Command: command, TaskID: t.ID})
	if _, tested := t.Changeset.Checks(ctx); tested == workspace.TestsFailed && ctx.Err() == nil {
		return clip("Tenon ran the project's tests on your changes, and they failed. Fix the cause. "+
			"If your changes are not the cause, say so and stop.\n\n$ "+command+"\n"+result.Text, t.window.share(4))
	}
	switch {
	case result.Kind == workspace.Denied:
		t.untested = fmt.Sprintf("running `%s` was denied", command)
	case !result.OK():
		t.untested, _, _ = strings.Cut(result.Text, "\n")
	}
	return ""
}

func hasPending(snapshot workspace.Snapshot) bool {
	return slices.ContainsFunc(snapshot.Files, func(file workspace.File) bool {
		return slices.ContainsFunc(file.Hunks, func(hunk workspace.Hunk) bool { return !hunk.Conflict })
	})
}

// verdict is the changeset's own verdict, and a sentence that says it: passed, failed or not tested.
func (t *turn) verdict(ctx context.Context) (workspace.Tested, string) {
	snapshot := t.Changeset.Snapshot(ctx)
	deciding, _ := workspace.DecidingTest(snapshot.Checks, snapshot.Tested)
	switch {
	case snapshot.Tested == workspace.TestsPassed:
		return snapshot.Tested, "Tests passed: " + quoteCommand(deciding)
	case snapshot.Tested == workspace.TestsFailed:
		return snapshot.Tested, "Tests failed: " + quoteCommand(deciding)
	case len(snapshot.Files) == 0:
		return snapshot.Tested, ""
	}
	why := cmp.Or(currentDoubt(snapshot.Checks), t.untested)
	if why == "" && snapshot.Tested == workspace.TestsStale {
		why = "the files changed after the last test"
	}
	if why == "" {
		return snapshot.Tested, "The changes are not tested."
	}
	return snapshot.Tested, "The changes are not tested: " + strings.TrimSuffix(why, ".") + "."
}

// currentDoubt says why a test of the files as they are proved nothing, or is "".
func currentDoubt(checks []workspace.Check) string {
	for _, check := range slices.Backward(checks) {
		if check.IsTest && check.Current && check.Doubt != "" {
			return check.Doubt
		}
	}
	return ""
}

func quoteCommand(check workspace.Check) string {
	command, _, more := strings.Cut(check.Command, "\n")
	if more {
		command += " …"
	}
	return "`" + command + "`."
}
