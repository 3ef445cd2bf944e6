// Package report reads the output of test runners and compilers: which tests ran and how they ended, where each
// failure arose, and whether the run reached its end. It also prepares a check so that its output says as much.
package report

import (
	"fmt"
	"slices"
	"strings"

	"tenon/internal/policy"
	"tenon/internal/runner/output"
	"tenon/internal/toolchain"
)

const (
	maxFailures = 200
	maxShown    = 20
	maxMessage  = 400
	maxLine     = 2000
	// maxOutput is more than a command's log keeps. Of a longer text only the two ends are read.
	maxOutput = 16 << 20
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
	Summary string
	// Failures are the failed tests and compile errors that have a place in the project.
	Failures []Failure
	// NoTests is set when a runner says that it ran no test, so that its exit status proves nothing.
	NoTests bool

	// Tests holds every failure, and the passes and skips that the output names. A name can come more than once.
	Tests []Test
	// Passed, Failed and Skipped are the runners' own counts. Failed takes in errors and files that didn't load.
	Passed, Failed, Skipped int
	// Complete is proof that the command reached its end, and that Tests holds all that failed.
	Complete bool
	// Unfinished is set if the command starts a runner that didn't say it had run all its tests, and Piped if a pipe
	// dropped that runner's exit status too. Then nothing shows how the tests went.
	Unfinished, Piped bool
	// UnnamedPasses is set if tests passed that Tests doesn't name.
	UnnamedPasses bool
	// Finished lists the values of Test.File whose tests all ran, even if the command as a whole stopped early.
	Finished []string
	// Crashed names the Go tests that had failed when their package's tests died. See PastCrash.
	Crashed []string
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

// Parse reads a command's output.
func Parse(run Run) Report {
	if run.Command != "" && policy.Parse(run.Command).ReadOnly() {
		return Report{} // an old log that cat shows is not a run
	}
	run.Command = strings.Replace(run.Command, cargoKeepGoing, "", 1)
	if len(run.Output) > maxOutput {
		run.Output = output.Head(run.Output, maxOutput/2) + "\n" + output.Tail(run.Output, maxOutput/2)
		run.Interrupted = true
	}
	if report, ok := parseChain(run); ok {
		return report
	}
	return read(run).report()
}

// Ran reports whether a test runner's results were in the output.
func (r Report) Ran() bool {
	return r.NoTests || r.Failed > 0 || r.SomePassed()
}

// String is the summary and a line for each failure that has a place, or "" if there is nothing to say.
func (r Report) String() string {
	lines := []string{r.Summary}
	for _, failure := range r.Failures[:min(len(r.Failures), maxShown)] {
		lines = append(lines, place(failure.Path, failure.Line, failure.Column)+failure.Message)
	}
	if more := len(r.Failures) - maxShown; more > 0 {
		lines = append(lines, fmt.Sprintf("(%d more are in the output.)", more))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// Details gives each failed test once: the first few as the runner explained them, and the next on a line each.
func (r Report) Details() string {
	const maxExplained = 5
	failing := r.Failing()
	var parts, explained []string
	for _, t := range failing[:min(len(failing), maxShown)] {
		heading := place(t.Path, t.Line, t.Column)
		if t.Detail == "" || len(explained) == maxExplained || slices.Contains(explained, t.Detail) {
			parts = append(parts, heading+labelled(t.Name, t.Message))
			continue
		}
		explained = append(explained, t.Detail)
		parts = append(parts, heading+t.Name+"\n"+t.Detail+"\n")
	}
	if more := len(failing) - maxShown; more > 0 {
		parts = append(parts, fmt.Sprintf("(%d more failed.)", more))
	}
	return strings.TrimSpace(strings.Join(parts, "\n"))
}

func place(path string, line, column int) string {
	switch {
	case path == "":
		return ""
	case column > 0:
		return fmt.Sprintf("%s:%d:%d: ", path, line, column)
	}
	return fmt.Sprintf("%s:%d: ", path, line)
}

func labelled(test, message string) string {
	if test == "" || message == "" {
		return test + message
	}
	return test + ": " + message
}
