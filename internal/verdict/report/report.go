// Package report turns the output of test runners and compilers into counts and file:line failures.
package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tenon/internal/policy"
	"tenon/internal/toolchain"
)

const (
	maxFailures = 200
	maxShown    = 20
	maxMessage  = 400
	maxLine     = 2000
)

// Failure is one thing that went wrong, at a place in the project.
type Failure struct {
	// Path is relative to the root. Line and Column count from 1, and Column is 0 when unknown.
	Path         string
	Line, Column int
	Message      string
}

// Report is what a command's output says. The zero value is output that no known tool wrote.
type Report struct {
	// Summary gives the counts on one line, such as "pytest: 1 failed, 3 passed".
	Summary  string
	Failures []Failure
	// NoTests is set when a runner says that it ran no test, so that its exit status proves nothing.
	NoTests bool

	// Tests holds every failure, and the passes and skips that the output names. A name can come more than once.
	Tests []Test
	// Passed, Failed and Skipped are the runners' own counts. Failed takes in errors and files that didn't load.
	Passed, Failed, Skipped int
	// Complete is proof that the command reached its end, and that Tests holds all that failed.
	Complete bool
	// UnnamedPasses is set if tests passed that Tests doesn't name.
	UnnamedPasses bool
	// Finished lists the values of Test.File whose tests all ran, even if the command as a whole stopped early.
	Finished []string
}

// Run is a finished command.
type Run struct {
	Command string
	// Output is its standard output and error, free of escape codes.
	Output string
	// ExitCode is its status, and Interrupted says that it was ended from outside.
	ExitCode    int
	Interrupted bool
	// Root is the workspace's path as the output spells it, and Cwd the working folder, relative to Root.
	Root, Cwd string
	// Files is the project as the command saw it: see toolchain.In.
	Files toolchain.Files
}

// parsers each read the whole output, since one line, such as `make test`, can run several tools.
var parsers = []func(*reading){goTest, goBuild, pytest, unittest, jest, vitest, nodeTest, tsc, cargoBuild, cargoTest, gcc}

// Parse reads a command's output.
func Parse(run Run) Report {
	line := policy.Parse(run.Command)
	if run.Command != "" && line.ReadOnly() {
		return Report{} // an old log that cat shows is not a run
	}
	r := &reading{locator: newLocator(run, line)}
	for text := range strings.Lines(run.Output) {
		r.lines = append(r.lines, strings.TrimRight(text[:min(len(text), maxLine)], "\r\n"))
	}
	for _, parse := range parsers {
		parse(r)
	}
	return Report{Summary: strings.Join(r.summaries, "; "), Failures: r.failures, NoTests: r.sawRunner && !r.sawTests}
}

// String is the report as a model reads it, ahead of the raw output, or "" if there is nothing to say.
func (r Report) String() string {
	lines := []string{r.Summary}
	for _, failure := range r.Failures[:min(len(r.Failures), maxShown)] {
		place := fmt.Sprintf("%s:%d", failure.Path, failure.Line)
		if failure.Column > 0 {
			place += fmt.Sprintf(":%d", failure.Column)
		}
		lines = append(lines, place+": "+failure.Message)
	}
	if more := len(r.Failures) - maxShown; more > 0 {
		lines = append(lines, fmt.Sprintf("(%d more are in the output.)", more))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// reading is the output of one run, and what the parsers have found in it.
type reading struct {
	*locator
	lines               []string
	summaries           []string
	failures            []Failure
	sawRunner, sawTests bool
}

// fail records a failure, unless it lies outside the project's own files.
func (r *reading) fail(at spot, message string) {
	message = strings.ToValidUTF8(strings.Join(strings.Fields(message), " "), "")
	if len(message) > maxMessage {
		message = strings.ToValidUTF8(message[:maxMessage], "") + "…"
	}
	failure := Failure{at.path, at.line, at.column, message}
	if at.found() && len(r.failures) < maxFailures && !slices.Contains(r.failures, failure) {
		r.failures = append(r.failures, failure)
	}
}

// count is a number of things, with a label in which "(s)" marks the plural.
type count struct {
	n     int
	label string
}

// summarize adds a tool's counts, leaving out those that are zero.
func (r *reading) summarize(tool string, counts ...count) {
	var parts []string
	for _, c := range counts {
		if c.n == 1 {
			parts = append(parts, "1 "+strings.ReplaceAll(c.label, "(s)", ""))
		} else if c.n > 1 {
			parts = append(parts, fmt.Sprintf("%d %s", c.n, strings.ReplaceAll(c.label, "(s)", "s")))
		}
	}
	if len(parts) > 0 {
		r.summaries = append(r.summaries, tool+": "+strings.Join(parts, ", "))
	}
}

// tally counts a test runner's results.
type tally struct {
	seen                            bool
	failed, errors, passed, skipped int
}

func (r *reading) summarizeTests(tool string, t tally, more ...count) {
	if !t.seen {
		return
	}
	counts := append([]count{{t.failed, "failed"}, {t.errors, "error(s)"}, {t.passed, "passed"}}, more...)
	r.sawRunner = true
	if slices.ContainsFunc(counts, func(c count) bool { return c.n > 0 }) {
		r.sawTests = true
		r.summarize(tool, append(counts, count{t.skipped, "skipped"})...)
	} else {
		r.summaries = append(r.summaries, tool+": no tests ran")
	}
}

// add reads counts such as "2 failed, 1 passed".
func (t *tally) add(text string) {
	t.seen = true
	words := strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(" ,;|", c) })
	for i := 1; i < len(words); i++ {
		switch n := number(words[i-1]); words[i] {
		case "failed":
			t.failed += n
		case "error", "errors":
			t.errors += n
		case "passed", "xpassed", "xfailed":
			t.passed += n
		case "skipped", "ignored", "todo":
			t.skipped += n
		}
	}
}

// number is 0 for anything but a count.
func number(text string) int {
	n, _ := strconv.ParseInt(text, 10, 32)
	return max(0, int(n))
}
