package report

import (
	"strings"
	"testing"
)

func TestABriefGivesEachFailureOnce(t *testing.T) {
	for name, reason := range map[string]string{
		"pytest-named": "RuntimeError: no database", "unittest-verbose": "AssertionError: 1 != 2", "jest-verbose": "Received: 2",
		"vitest-verbose": "Error: same", "node-spec": "2 == 3", "cargo-all": "left: 3", "maven": "no database",
		"gradle-named": "no database", "maven-unbuilt": "variable missing",
	} {
		run, _, _ := realRun(t, name)
		report := Parse(run)
		brief, shortened := report.Brief(run)
		want := 1
		if name == "vitest-verbose" {
			want = 2 // two tests fail with it
		}
		if !shortened || strings.Count(brief, reason) < want || strings.Count(brief, reason) > want && report.Complete {
			t.Errorf("%s: want %q %d times in\n%s", name, reason, want, brief)
		}
		for _, failure := range report.Failing() {
			if !strings.Contains(brief, failure.Name) {
				t.Errorf("%s: %s is missing from\n%s", name, failure.Name, brief)
			}
		}
	}
}

func TestABriefOfAPassIsItsSummaryAndTail(t *testing.T) {
	run, _, _ := realRun(t, "go-passes")
	run.Output = "first line\n" + strings.Repeat(run.Output, 400)
	if brief, _ := Parse(run).Brief(run); len(brief) > 400 || !strings.HasPrefix(brief, "go test: 400 passed") {
		t.Errorf("got %s", brief)
	}
	run.Command = "go run ./demo; " + run.Command
	if brief, _ := Parse(run).Brief(run); !strings.Contains(brief, "first line") || strings.Contains(brief, "=== RUN") {
		t.Errorf("want the other program's output, and no progress, in %s", brief)
	}
}
