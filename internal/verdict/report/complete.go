package report

import (
	"slices"
	"strings"

	"tenon/internal/lazy"

	"tenon/internal/policy"
	"tenon/internal/runner/output"
)

var (
	// filters can drop some of what a runner printed.
	filters = strings.Fields("head tail grep egrep rg sed awk cut")
	// drivers run other commands, and may stop at the first that fails.
	drivers = strings.Fields(`make gmake just task rake tox nox hatch pdm invoke poe npm pnpm yarn bun npm-run-all run-s
		run-p turbo nx lerna grunt gulp sh bash zsh xargs find parallel docker podman`)
	startsPrograms = lazy.Regexp(`\b(subprocess|os\.system|child_process|system\(|execa)`)
	// stopSetting matches the setting with which most runners stop at a failure.
	stopSetting = lazy.Regexp(`(?i)(^|[^-]|--| -)(fail[-_]?fast|bail|` +
		`skipAfterFailureCount)\b(["']?\s*[:=]\s*(false|0)\b)?`)
	// makeError matches a target that failed, of which there can be several with -k.
	makeError = lazy.Regexp(`^g?make: \*\*\* \[.*\] Error \d+`)
)

// complete works out Report.Complete. It says no whenever it is unsure.
func (r *reading) complete(report Report) bool {
	if r.run.Interrupted || output.HasGap(r.run.Output) ||
		slices.ContainsFunc(r.sessions, func(s *session) bool { return !s.isWhole() }) {
		return false
	}
	if r.ignoresErrors() {
		return r.run.ExitCode == 0 && !r.isFiltered() && !r.stopsAtAFailure() && r.ranEveryRecipe()
	}
	if report.Failed == 0 {
		return r.run.ExitCode == 0
	}
	return !r.isFiltered() && !r.stopsAtAFailure() && r.reachedLastStep()
}

// unfinished works out Report.Unfinished and Report.Piped.
func (r *reading) unfinished() (unfinished, piped bool) {
	finished := map[*runner]bool{}
	for _, s := range r.sessions {
		soFar, seen := finished[s.runner]
		finished[s.runner] = (soFar || !seen) && s.ended && !s.stopped
	}
	printsTAP := len(r.sessions) > 0 && r.hasOtherReporter()
	for _, step := range r.steps {
		runner := runnerOf(step)
		if done, seen := finished[runner]; runner != nil && !runner.silentIfPassed && !done && (seen || !printsTAP) {
			unfinished, piped = true, piped || step.Piped
		}
	}
	// A program that reformats the results, such as tap-spec, fails when they do.
	passesOn := func(s policy.Step) bool { return isFilter(s) || s.Program == "tee" || s.Program == "cat" }
	return unfinished, piped && slices.ContainsFunc(r.expansion.Steps, passesOn) &&
		!strings.Contains(strings.Join(r.texts(), "\n"), "pipefail")
}

// texts is the command, and what it was followed into.
func (r *reading) texts() []string {
	texts := []string{r.run.Command}
	for _, definition := range r.expansion.Definitions {
		texts = append(texts, definition.Text)
	}
	return texts
}

// isFiltered passes over a filter that comes before any test, as in `go test $(go list ./... | grep -v vendor)`.
func (r *reading) isFiltered() bool {
	first := max(slices.IndexFunc(r.expansion.Steps, mayRunTests), 0)
	return slices.ContainsFunc(r.expansion.Steps[first:], isFilter)
}

func isFilter(step policy.Step) bool { return slices.Contains(filters, step.Program) }

func mayRunTests(step policy.Step) bool {
	return runnerOf(step) != nil || !step.Incidental && mayRunAnything(step)
}

// stopsAtAFailure reports whether a runner that failed was told to stop there, on its line or in its configuration.
// Those that say so in their output have been marked as stopped by their parsers.
func (r *reading) stopsAtAFailure() bool {
	texts := r.texts()
	for _, step := range r.steps {
		runner := runnerOf(step)
		if runner != nil && runner.stopOption != nil &&
			slices.ContainsFunc(step.Args, runner.stopOption().MatchString) {
			return true
		}
		for _, setting := range settingsOf(r.files, step) {
			texts = append(texts, setting.Text)
		}
	}
	settings := stopSetting().FindAllStringSubmatch(strings.Join(texts, "\n"), -1)
	return slices.ContainsFunc(settings, func(match []string) bool { return match[3] == "" }) // not turned off
}

// reachedLastStep reports whether every step ran, and only test runners failed. A failure skips what follows it in
// `a && b` and in a make recipe, and only a runner shows that it ran, so the last step must be one.
func (r *reading) reachedLastStep() bool {
	if len(r.steps) == 0 || len(r.sessions) == 0 {
		return false
	}
	unclaimed := map[*runner]int{}
	for _, s := range r.sessions {
		unclaimed[s.runner] += max(s.runs, 1)
	}
	first := slices.IndexFunc(r.steps, func(s policy.Step) bool { return runnerOf(s) != nil })
	for i, step := range r.steps {
		switch runner := runnerOf(step); {
		case step.Looped, r.expansion.SkipsAhead && first >= 0 && i > first && (runner == nil || runner.silentIfPassed):
			return false
		case runner != nil && runner.silentIfPassed && unclaimed[runner] == 0 && i < len(r.steps)-1:
		case runner != nil && len(r.steps) == 1:
			return true // whatever format it printed
		case runner != nil:
			if unclaimed[runner]--; unclaimed[runner] < 0 {
				return false
			}
		case i == len(r.steps)-1 && step.Program == "tox":
			return r.ranAllOfTox()
		case i == len(r.steps)-1 && (!r.isOwnRunner(step) || !hasOneLeft(unclaimed)):
			return false
		}
	}
	return r.countLines(makeError) <= r.failedRuns()
}

func hasOneLeft(unclaimed map[*runner]int) bool {
	left := 0
	for _, n := range unclaimed {
		left += n
	}
	return left == 1
}

// isOwnRunner reports whether an unknown program, such as a project's runtests.py, ran its tests itself.
func (r *reading) isOwnRunner(step policy.Step) bool {
	if slices.Contains(drivers, step.Program) || strings.HasSuffix(step.Program, ".sh") {
		return false
	}
	// With several unknown steps, the results may be an earlier one's.
	if slices.IndexFunc(r.steps, mayRunAnything) != len(r.steps)-1 {
		return false
	}
	for _, definition := range r.expansion.Definitions {
		if startsPrograms().MatchString(definition.Text) {
			return false
		}
	}
	return true
}

var (
	linters = strings.Fields("eslint standard xo jshint prettier tsd flake8 ruff mypy black pylint gofmt golangci-lint")
	// buildActions are those of go and cargo that run no tests.
	buildActions = strings.Fields("build vet env list get mod fmt check clippy")
)

// mayRunAnything reports whether a step is neither a known runner nor known to run no tests.
func mayRunAnything(step policy.Step) bool {
	builds := (step.Program == "go" || step.Program == "cargo") && len(step.Args) > 0 &&
		slices.Contains(buildActions, step.Args[0])
	return runnerOf(step) == nil && !builds && !slices.Contains(linters, step.Program) && !isFilter(step)
}

// failedRuns counts the times that a runner is known to have ended in failure.
func (r *reading) failedRuns() (n int) {
	for _, s := range r.sessions {
		if s.hasFailure() {
			n += max(s.failedRuns, 1)
		}
	}
	return n
}

func (r *reading) countLines(pattern lazy.Pattern) (n int) {
	for _, line := range r.lines {
		if pattern().MatchString(line) {
			n++
		}
	}
	return n
}
