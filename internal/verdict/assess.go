package verdict

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tenon/internal/api"
	"tenon/internal/finding"
	"tenon/internal/shadowrun"
	"tenon/internal/shadowrun/blocked"
	"tenon/internal/verdict/report"
	"tenon/internal/words"
)

// assess runs the comparisons that the first cell calls for. It also returns what the command lacked both with and
// without the change.
func (e *experiment) assess(ctx context.Context, s *subject, now *cell) (found finding.Finding, shared []blocked.Cause) {
	found, change := now.firstLook(s.role), e.changeFor(ctx, s)
	var old *cell
	if now.failed() && now.doubt == "" && !now.foundNoTests() {
		old = e.compareFailure(ctx, s, &found, now, change)
		shared = sharedCauses(now, old)
	}
	if s.role != finding.Other {
		if old == nil {
			old = e.knownOld(ctx, &s.command, now)
		}
		holds := found.Outcome == api.OutcomePassed || found.Outcome == api.OutcomeNoNewFailures
		weakened := change.weakening()
		if change.editsOldTests && (holds || now.foundNoTests()) {
			e.runOldTests(ctx, s, now, change, weakened)
		} else if holds {
			if old == nil && now.report.Skipped > 0 && change.mentionsSkipping() {
				old = e.oldCode(ctx, s, false)
			}
			if old != nil {
				e.findStopped(ctx, s, now, old, weakened)
			}
		}
		if weakened.dropsTests() && (found.Outcome == api.OutcomePassed || now.foundNoTests()) {
			old = e.oldCode(ctx, s, false)
		}
		if holds {
			found.Proven = e.prove(ctx, s, now, change)
		}
		weakened.report(&found, now, old)
		found.Fixed = fixed(now, old, weakened)
		warnIfNarrow(&found)
	}
	if old != nil {
		e.warnIfFlaky(&found, old)
	}
	e.warnIfFlaky(&found, now)
	e.warnIfLeftBehind(&found, now)
	found.Final = true
	return found, shared
}

// annotate adds to a first look all that takes no further run. Old may be nil.
func (j *Judge) annotate(found *finding.Finding, now *cell, change *change, old *cell) {
	weakened := change.weakening()
	weakened.report(found, now, old)
	found.Fixed = fixed(now, old, weakened)
	warnIfNarrow(found)
	j.warnIfFlaky(found, now)
}

func (e *experiment) changeFor(ctx context.Context, s *subject) *change {
	if s.change == nil {
		s.change = readChange(ctx, e.Changeset, e.HunkIDs, e.view, e.base, s.command.Line)
	}
	return s.change
}

// oldCode is the second cell, or nil.
func (e *experiment) oldCode(ctx context.Context, s *subject, anew bool) *cell {
	return e.cell(ctx, s, comparison{
		activity: "Running the check without the change", title: "Ran the check without the change",
		place: shadowrun.Baseline, anew: anew,
	})
}

// compareFailure settles the outcome of a run that failed, and returns the run that it was compared with, or nil.
func (e *experiment) compareFailure(ctx context.Context, s *subject, found *finding.Finding, now *cell, change *change) *cell {
	// If the surroundings may be at fault, a pass from before they went wrong would blame the change.
	old := e.oldCode(ctx, s, len(now.lacked.Causes) > 0 && !e.ranOldCode(now))
	compare(found, now, old, change)
	if found.Outcome == api.OutcomeBroken || found.Outcome == api.OutcomeNoNewFailures ||
		now.installs == "" || old == nil || len(old.lacked.Causes) == 0 {
		return old
	}
	installed := e.cell(ctx, s, comparison{
		activity: "Running the check with only the installs", title: "Ran the check with only the installs",
		place: shadowrun.Clean,
	})
	if installed == nil {
		return old
	}
	compare(found, now, installed, change)
	return installed
}

// ranOldCode reports whether the command has run without the change since the work began.
func (e *experiment) ranOldCode(now *cell) bool {
	return e.Memory.latest(func(c *cell) bool {
		return c.content == e.baseContent && c.command == now.command && c.conditions == now.conditions &&
			c.changesetID == now.changesetID && c.ended.After(e.Since)
	}) != nil
}

// knownOld is a whole run of the same command without the change, from any time, or nil.
func (j *Judge) knownOld(ctx context.Context, c *shadowrun.Command, now *cell) *cell {
	content, err := j.Runner.Workspace.View().Digest(ctx)
	if err != nil {
		return nil
	}
	wanted := setting{content: content, conditions: j.Runner.Conditions(c.Settings)}
	return j.Memory.latest(func(other *cell) bool {
		return other.setting == wanted && other.command == now.command && other.cwd == now.cwd &&
			other.picked == "" && other.clean && other.doubt == ""
	})
}

// fixed lists the tests that failed in old, which may be nil, and pass now.
func fixed(now, old *cell, weakened *weakening) []api.Test {
	if old == nil || !now.report.SomePassed() {
		return nil
	}
	// Where passes have no names, a test that is no longer run looks like one that passes.
	if now.report.UnnamedPasses && (now.report.Skipped > old.report.Skipped || now.ran() < old.ran()) {
		return nil
	}
	tests := slices.DeleteFunc(old.report.Failing(), func(test report.Test) bool {
		return now.statusOf(test) != report.Passed || weakened.drops(test)
	})
	for i := range tests {
		tests[i].Message = ""
	}
	return listed(tests)
}

// warn adds a warning. The first caveat is the one that the headline gets.
func warn(found *finding.Finding, warning api.Warning, caveat string) {
	if slices.ContainsFunc(found.Warnings, func(other api.Warning) bool { return other.Message == warning.Message }) {
		return
	}
	found.Warnings = append(found.Warnings, warning)
	if found.Caveat == "" {
		found.Caveat = caveat
	}
}

func warnIfNarrow(found *finding.Finding) {
	if found.Role != finding.StandIn || found.Outcome == api.OutcomeUntested {
		return
	}
	message := fmt.Sprintf("Only %s ran, which may not be all of the project's tests. Set task.check to the command that is.",
		finding.Quote(found.Command))
	warn(found, api.Warning{Kind: api.Narrow, Message: message}, "only "+finding.Short(found.Command)+" ran")
}

// warnIfFlaky looks for an earlier run, on the same content, that disagrees with this one.
func (j *Judge) warnIfFlaky(found *finding.Finding, now *cell) {
	isSound := func(c *cell) bool { return c.exit.Finished() && c.doubt == "" && c.lacked.Lacked == "" }
	if now.content == "" || !isSound(now) {
		return
	}
	for _, other := range j.Memory.all(func(c *cell) bool {
		return c != now && c.setting == now.setting && c.network == now.network && isSound(c)
	}) {
		names := flipped(other, now)
		if other.clean { // or its pass may be owed to what its shadow held
			names = append(names, flipped(now, other)...)
		}
		if len(names) > 0 {
			message := words.Some(names, 3) + " both failed and passed on the same files."
			warn(found, api.Warning{Kind: api.Flaky, Message: message}, finding.Short(names[0])+" is flaky")
			return
		}
	}
}

// flipped names what failed in one run and passed in another.
func flipped(failed, passed *cell) (names []string) {
	sameTests := failed.command == passed.command && failed.cwd == passed.cwd && failed.picked == passed.picked
	failures := failed.report.Failing()
	if len(failures) == 0 && sameTests && failed.clean && failed.failed() && passed.passed() {
		return []string{finding.Quote(failed.command)}
	}
	for _, test := range failures {
		isNamed := slices.ContainsFunc(passed.report.Tests, test.Same)
		if !test.NoLoad && (sameTests || isNamed) && passed.statusOf(test) == report.Passed {
			names = append(names, test.Name)
		}
	}
	return names
}

// warnIfLeftBehind looks for signs that the model's runs had something which the clean shadow lacks.
func (e *experiment) warnIfLeftBehind(found *finding.Finding, now *cell) {
	if !now.failed() {
		return
	}
	for _, own := range e.Memory.all(func(c *cell) bool {
		return c.changesetID == now.changesetID && c.place == shadowrun.Working && !c.clean
	}) {
		sameCommand := own.command == now.command && own.cwd == now.cwd
		didBetter := own.content == now.content && (sameCommand && own.passed() || len(flipped(now, own)) > 0)
		isMissed := slices.ContainsFunc(own.extra, func(name string) bool {
			return slices.ContainsFunc(now.lacked.Causes, func(cause blocked.Cause) bool {
				first, _, _ := strings.Cut(cause.Name, ".")
				return first != "" && slices.Contains(strings.Split(name, "/"), first)
			})
		})
		if didBetter || isMissed {
			warn(found, leftBehind(own.extra), "")
			return
		}
	}
}

func leftBehind(extra []string) api.Warning {
	warning := api.Warning{Kind: api.LeftBehind, Message: "An earlier run relied on something that an apply won't carry"}
	if len(extra) > 0 {
		warning.Message += ", such as " + words.Some(extra, 3)
	}
	warning.Message += "."
	return warning
}
