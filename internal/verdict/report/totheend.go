package report

import (
	"path"
	"slices"
	"strings"

	"tenon/internal/lazy"
	"tenon/internal/policy"
	"tenon/internal/toolchain"
)

// This file has the ways of running a check past a failure that ends it, and the proof that each got to the end.

var (
	// ignoredError matches what `make -i` says of a line that failed, and toxError what tox says.
	ignoredError = lazy.Regexp(`^g?make(\[\d+\])?: \[.*\] .* \(ignored\)$`)
	toxError     = lazy.Regexp(`^\S+: exit -?\d+ \([\d.]+ seconds\) `)
	toxEnd       = lazy.Regexp(`^  evaluation failed :\( `)
)

const toxKeepGoing = `export TOX_OVERRIDE="${TOX_OVERRIDE:+$TOX_OVERRIDE;}testenv.ignore_errors=true"; `

// keepGoingPrelude reaches the programs that take no option from the line.
func (p *preparation) keepGoingPrelude(steps []policy.Step) (prelude string) {
	if p.hidesCargo(steps) {
		prelude = cargoKeepGoing
	}
	if slices.ContainsFunc(toolchain.Expand(p.Files, p.Command, p.Cwd).Steps, func(s policy.Step) bool {
		settings, _ := p.Files.Text(path.Join(s.Dir, "tox.ini")) // its other files give the setting another name
		return s.Program == "tox" && strings.Contains(settings, "[testenv]") && !strings.Contains(settings, "ignore_")
	}) {
		prelude += toxKeepGoing
	}
	return prelude
}

// cargoKeepGoing puts a stand-in for cargo on the PATH, since no variable has the effect of --no-fail-fast.
const cargoKeepGoing = `d=$(mktemp -d) && ` +
	`printf '#!/bin/sh\n[ "$1" = test ] && shift && set -- test --no-fail-fast "$@"\nexec "%s" "$@"\n' ` +
	`"$(command -v cargo)" >"$d/cargo" && chmod +x "$d/cargo" && PATH="$d:$PATH"; `

// hidesCargo reports whether `cargo test` runs only behind the line's steps, and stops at the first target to fail.
func (p *preparation) hidesCargo(steps []policy.Step) bool {
	isCargo := func(s policy.Step) bool { return s.Program == "cargo" && runnerOf(s) != nil }
	keepsGoing := func(s policy.Step) bool { return slices.Contains(s.Args, "--no-fail-fast") }
	all := toolchain.Expand(p.Files, p.Command, p.Cwd).Steps
	return !slices.ContainsFunc(steps, isCargo) && slices.ContainsFunc(all, isCargo) &&
		!slices.ContainsFunc(all, keepsGoing)
}

// ignoresErrors reports whether the command is `make -i`, which runs every line of a recipe and then succeeds.
func (r *reading) ignoresErrors() bool {
	steps := slices.DeleteFunc(policy.Parse(r.run.Command).Steps(), func(s policy.Step) bool { return s.Incidental })
	return len(steps) == 1 && isMake(steps[0]) && slices.Contains(steps[0].Args, "-i")
}

func isMake(step policy.Step) bool { return step.Program == "make" || step.Program == "gmake" }

// ranEveryRecipe is reachedLastStep for `make -i`. Tests must come last in their line, and each line that make
// complains of must be a known runner's.
func (r *reading) ranEveryRecipe() bool {
	for _, line := range r.expansion.Recipes {
		if len(line) > 1 && slices.ContainsFunc(line[:len(line)-1], mayRunTests) {
			return false
		}
	}
	known := map[*runner]bool{}
	for _, step := range r.steps {
		known[runnerOf(step)] = true
	}
	isUnknown := func(s *session) bool { return s.hasFailure() && !known[s.runner] }
	mayStop := func(s policy.Step) bool { return s.Looped || runnerOf(s) == nil && slices.Contains(drivers, s.Program) }
	return !slices.ContainsFunc(r.sessions, isUnknown) && !slices.ContainsFunc(r.steps, mayStop) &&
		r.countLines(ignoredError) == r.failedRuns()
}

// ranAllOfTox reports whether tox, as the last step, ran each of its commands, and only test runners failed.
func (r *reading) ranAllOfTox() bool {
	return strings.Contains(r.run.Command, toxKeepGoing) && r.countLines(toxEnd) == 1 &&
		r.countLines(toxError) == r.failedRuns()
}
