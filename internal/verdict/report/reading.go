package report

import (
	"cmp"
	"slices"
	"strings"

	"tenon/internal/lazy"

	"tenon/internal/policy"
	"tenon/internal/runner/output"
	"tenon/internal/toolchain"
)

const (
	maxTests = 200_000
	// maxDetail bounds the text that is kept of one failure, and maxDetailed the failures that keep any.
	maxDetail, maxDetailed = 1500, 50
)

// reading is the output of one run, and what the parsers have found in it.
type reading struct {
	*locator
	run       Run
	expansion toolchain.Expansion
	// steps are the expansion's, without those that check nothing.
	steps []policy.Step
	lines []string

	sessions []*session
	// errors are the compilers', and compilers their summaries.
	errors    []*result
	compilers []string
	// buildErrors holds the Go compiler's lines by package, once they have been asked for.
	buildErrors map[string][]string
	// detailed counts the failures reported so far.
	detailed int
}

func read(run Run) *reading {
	r := &reading{run: run, expansion: toolchain.Expand(run.Files, run.Command, run.Cwd)}
	r.locator = newLocator(run, r.expansion.Steps)
	r.steps = slices.DeleteFunc(slices.Clone(r.expansion.Steps), func(s policy.Step) bool { return s.Incidental })
	plain := plainGoOutput(run.Output)
	for text := range strings.Lines(plain) {
		r.lines = append(r.lines, strings.TrimRight(text[:min(len(text), maxLine)], "\r\n"))
	}
	// Tests can print another runner's output. Where every step is known, only their own runners are believed.
	allKnown := len(r.steps) > 0 && !slices.ContainsFunc(r.steps, mayRunAnything)
	for _, runner := range runners {
		steps := r.stepsOf(runner)
		if allKnown && len(steps) == 0 && !r.hasOtherReporter() || !runner.mayHavePrinted(plain) {
			continue
		}
		sessions := slices.DeleteFunc(runner.parse(r), (*session).isEmpty)
		if allKnown && runner.nests && len(steps) == 1 && !steps[0].Looped && len(sessions) > 1 {
			sessions = sessions[len(sessions)-1:]
		}
		for _, s := range sessions {
			s.runner = runner
		}
		r.sessions = append(r.sessions, sessions...)
	}
	readCompilers(r)
	return r
}

func (r *reading) stepsOf(runner *runner) []policy.Step {
	return slices.DeleteFunc(slices.Clone(r.steps), func(s policy.Step) bool { return runnerOf(s) != runner })
}

// hasOtherReporter reports whether a runner is told to print TAP in place of its own format.
func (r *reading) hasOtherReporter() bool {
	return slices.ContainsFunc(r.steps, func(s policy.Step) bool {
		return slices.ContainsFunc(s.Args, func(a string) bool { return a == "tap" || strings.HasSuffix(a, "=tap") })
	})
}

// hasArgument reports whether one of a runner's steps is given one of the arguments.
func (r *reading) hasArgument(programs []string, arguments ...string) bool {
	return slices.ContainsFunc(r.steps, func(s policy.Step) bool {
		return slices.Contains(programs, s.Program) &&
			slices.ContainsFunc(s.Args, func(a string) bool { return slices.Contains(arguments, a) })
	})
}

func (r *reading) report() Report {
	var report Report
	var summaries []string
	for _, runner := range runners {
		if summary := runner.summary(r.sessions); summary != "" {
			summaries = append(summaries, summary)
		}
	}
	report.Summary = strings.Join(append(summaries, r.compilers...), "; ")
	for _, s := range r.sessions {
		for _, found := range s.results {
			r.add(&report, found)
		}
		report.Passed += s.passed
		report.Failed += max(s.failed+s.errors, s.count(Failed, true))
		report.Skipped += s.skipped
		report.UnnamedPasses = report.UnnamedPasses || s.uncountedPasses || s.namedPasses() < s.passed
		report.Finished = append(report.Finished, s.finished...)
		report.Crashed = append(report.Crashed, s.crashed...)
	}
	report.Unfinished, report.Piped = r.unfinished()
	for _, found := range r.errors {
		report.addFailure(found.at, found.Message)
		// An error that a passing run prints is one that a test or a configure script provoked.
		if (r.run.ExitCode != 0 || report.Piped) && len(r.sessions) == 0 {
			r.add(&report, found)
			report.Failed++
		}
	}
	report.NoTests = len(r.sessions) > 0 && report.Failed == 0 && !report.SomePassed() &&
		!slices.ContainsFunc(r.sessions, func(s *session) bool { return !s.ended })
	report.Complete = r.complete(report)
	return report
}

// address matches what Python and Go print of an object's place in memory, which differs from run to run.
var address = lazy.Regexp(`\b0x[0-9a-f]{9,}\b`)

func (r *reading) add(report *Report, found *result) {
	if len(report.Tests) >= maxTests && found.Status != Failed {
		report.UnnamedPasses = true
		return
	}
	t := found.Test
	t.File, t.Name = r.stable(t.File), r.stable(t.Name)
	if t.Status == Failed {
		t.Path, t.Line, t.Column, t.Message = found.at.path, found.at.line, found.at.column, oneLine(t.Message)
		if !found.isCompileError {
			report.addFailure(found.at, labelled(t.Name, t.Message))
		}
		if r.detailed++; r.detailed <= maxDetailed {
			t.Detail = r.stable(excerpt(strings.Join(found.lines, "\n")))
		}
	} else {
		t.Message = ""
	}
	report.Tests = append(report.Tests, t)
}

// stable removes from text what depends on where and when it ran.
func (r *reading) stable(text string) string {
	if r.root != "/" {
		text = strings.ReplaceAll(text, r.root+"/", "")
	}
	if strings.Contains(text, "0x") {
		text = address().ReplaceAllString(text, "0x…")
	}
	return strings.ToValidUTF8(text, "")
}

func (r *Report) addFailure(at spot, message string) {
	failure := Failure{at.path, at.line, at.column, oneLine(message)}
	if at.found() && len(r.Failures) < maxFailures && !slices.Contains(r.Failures, failure) {
		r.Failures = append(r.Failures, failure)
	}
}

func oneLine(message string) string {
	message = strings.ToValidUTF8(strings.Join(strings.Fields(message), " "), "")
	if len(message) > maxMessage {
		return strings.ToValidUTF8(message[:maxMessage], "") + "…"
	}
	return message
}

func excerpt(text string) string {
	if len(text) <= maxDetail {
		return text
	}
	return strings.TrimSuffix(output.Head(text, maxDetail/2), "\n") + "\n…\n" + output.Tail(text, maxDetail/2)
}

// result is a test while its output is being read.
type result struct {
	Test
	at spot
	// lines are what the runner printed about a failure.
	lines []string
	// uncounted is set for a result that the runner's counts leave out, such as a subtest of go test.
	uncounted bool
	// countsAsPass is set for an expected failure, which proves nothing but which the runner counts with its passes.
	countsAsPass bool
	// isCompileError is set if Report.Failures gets it from the compiler's own lines.
	isCompileError bool
	// heading is what the runner calls it where it explains the failure.
	heading string
	// declared is where the test starts, and failedWithin says that it only failed because a test within it did.
	declared     spot
	failedWithin bool
}

// noise matches blank lines, rules, and stack frames in a runtime or a library.
var noise = lazy.Regexp(`^[\s~^|=_⎯-]*$|^⎯|node_modules/|\bnode:|\(<anonymous>\)|^\s+at (app//)?(java|jdk|` +
	`org\.junit|org\.apache\.maven)\.`)

// note keeps a line of a failure's explanation.
func (t *result) note(line string) {
	const maxLines = 400
	if len(t.lines) < maxLines && !noise().MatchString(line) {
		t.lines = append(t.lines, line)
	}
}

// blame moves the failure to a frame, if that is in the project's own files.
func (t *result) blame(at spot) {
	if at.found() {
		t.at = at
	}
}

// blameFirst is blame for a stack that starts with its innermost frame.
func (t *result) blameFirst(at spot) {
	if !t.at.found() {
		t.blame(at)
	}
}

// say sets the message, unless there is one.
func (t *result) say(message string) {
	t.Message = cmp.Or(t.Message, strings.TrimSpace(message))
}
