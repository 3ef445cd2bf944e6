package project

import (
	"testing"

	"tenon/workspace"
)

func TestTheDecidingTestIsTheOneBehindTheVerdict(t *testing.T) {
	run := func(id, command string, exitCode int, current bool) workspace.Check {
		return workspace.Check{ID: id, Command: command, ExitCode: exitCode, Current: current, IsTest: command != "ls"}
	}
	for name, checks := range map[string][]workspace.Check{
		"the latest":                    {run("no", "a", 0, true), run("yes", "b", 0, true), run("no", "ls", 1, true)},
		"a failure under a later pass":  {run("yes", "a", 1, true), run("no", "b", 0, true)},
		"a pass on the second try":      {run("no", "a", 1, true), run("yes", "a", 0, true)},
		"a current one over a newer":    {run("yes", "a", 0, true), run("no", "a", 1, false)},
		"the latest when all are stale": {run("no", "a", 1, false), run("yes", "b", 0, false)},
	} {
		if got, _ := DecidingTest(checks); got.ID != "yes" {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
