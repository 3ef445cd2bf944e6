package workspace

import (
	"testing"
)

func TestTheDecidingTestIsTheOneBehindTheVerdict(t *testing.T) {
	type runs = []Check
	run := func(id, command string, exitCode int, current bool) Check {
		return Check{ID: id, Command: command, ExitCode: exitCode, Current: current, IsTest: command != "ls"}
	}
	doubtful := func(id, command string, exitCode int) Check {
		return Check{ID: id, Command: command, ExitCode: exitCode, Current: true, IsTest: true, Doubt: "it lacked the network"}
	}
	const passed, failed = TestsPassed, TestsFailed
	for name, c := range map[string]struct {
		verdict Tested
		checks  runs
	}{
		"the latest":                     {passed, runs{run("no", "a", 0, true), run("yes", "b", 0, true), run("no", "ls", 0, true)}},
		"a failure under a later pass":   {failed, runs{run("yes", "a", 1, true), run("no", "b", 1, true), run("no", "b", 0, true)}},
		"a pass on the second try":       {passed, runs{run("no", "a", 1, true), run("yes", "a", 0, true)}},
		"a current one over a newer":     {passed, runs{run("yes", "a", 0, true), run("no", "a", 1, false)}},
		"the latest when all are stale":  {TestsStale, runs{run("no", "a", 1, false), run("yes", "b", 0, false)}},
		"a pass under a doubtful run":    {passed, runs{run("yes", "a", 0, true), doubtful("no", "b", 0)}},
		"a failure under doubtful runs":  {failed, runs{run("yes", "a", 1, true), doubtful("no", "a", 0), doubtful("no", "b", 1)}},
		"the doubt that unsettles a run": {Untested, runs{doubtful("yes", "a", 1), run("no", "b", 0, true)}},
	} {
		if got, _ := DecidingTest(c.checks, c.verdict); got.ID != "yes" {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
