package report

import (
	"slices"
	"strings"

	"tenon/internal/lazy"
	"tenon/internal/policy"
	"tenon/internal/runner/output"
)

const (
	// wholeBytes is how much output is shown whole, since shortening it would save little.
	wholeBytes = 1200
	// passTail and failureTail are how much of the end is shown after a pass, and after a failure that isn't explained.
	passTail, failureTail = 300, 3000
	// otherHead is how much of the start is shown when the line did more than test.
	otherHead = 3000
)

// progress matches the lines with which a runner says that a test or a build has started or passed.
var progress = lazy.Regexp(`(?m)^(?:=== (?:RUN|PAUSE|CONT|NAME) .*| *--- PASS: .*|PASS(?:ED)?(?: .*)?| *[✓✔] .*|` +
	`.* \.\.\. ok|\S+::.* PASSED .*|\S+ > .* PASSED|running \d+ tests?|test result: ok\..*|` +
	` +(?:Compiling|Finished|Running|Doc-tests) .*| *# Subtest: .*| *ok \d+ .*| +(?:---|\.\.\.|duration_ms: .*)|)\n`)

// Brief is what a model needs of a test run: after a pass the summary and a short tail, and after a failure each
// failed test once. Shortened says that the rest of the output is left out. For any other command it is "".
func (r Report) Brief(run Run) (text string, shortened bool) {
	if !r.Ran() {
		return "", false
	}
	if len(run.Output) <= wholeBytes && (r.Failed > 0 || !progress().MatchString(run.Output)) {
		return r.Summary + "\n\n" + strings.TrimSpace(run.Output), false
	}
	printed := strings.TrimSpace(progress().ReplaceAllString(run.Output, ""))
	parts := []string{r.Summary, r.Details()}
	if printsMore(run.Command) && len(printed) > failureTail {
		head := output.Head(printed, otherHead)
		parts, printed = append(parts, "The output starts:\n"+strings.TrimSpace(head)), printed[len(head):]
	}
	tail := passTail
	if r.explainsFailure() && !run.Interrupted {
		tail = 0
	} else if run.ExitCode != 0 || r.Failed > 0 {
		tail = failureTail
	}
	if r.Failed > 0 && !r.Complete {
		parts, tail = append(parts, "The run may have stopped early, so more could fail."), max(tail, passTail)
	}
	if printsMore(run.Command) {
		tail = failureTail
	}
	if end := output.Tail(printed, tail); end != "" {
		parts = append(parts, "The output ends:\n"+end)
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n"), true
}

// explainsFailure reports whether the failed tests were all found, and the first of them with a reason.
func (r Report) explainsFailure() bool {
	failing := r.Failing()
	return len(failing) > 0 && len(failing) >= r.Failed && (failing[0].Detail != "" || failing[0].Path != "")
}

// quiet programs print nothing that a line was run for.
var quiet = strings.Fields("cd export source . set echo rm mkdir tail head")

// printsMore reports whether a line runs something besides tests, whose output its author will want.
func printsMore(line string) bool {
	steps := slices.DeleteFunc(policy.Parse(line).Steps(), func(s policy.Step) bool {
		return s.Program == "" || slices.Contains(quiet, s.Program)
	})
	return len(steps) > 1 && slices.ContainsFunc(steps, func(s policy.Step) bool {
		return !policy.Parse(s.Text).IsTest("", policy.Place{})
	})
}
