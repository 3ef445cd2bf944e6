package verdict

import (
	"context"
	"slices"

	"tenon/internal/api"
	"tenon/internal/finding"
	"tenon/internal/shadowrun"
	"tenon/internal/shadowrun/blocked"
	"tenon/internal/toolchain"
	"tenon/internal/verdict/report"
)

// assess runs the comparisons that the first cell calls for. It also returns what the command lacked both with and
// without the change.
func (e *experiment) assess(
	ctx context.Context, s *subject, now *cell,
) (found finding.Finding, shared []blocked.Cause) {
	found, change, first := now.firstLook(s.role), e.changeFor(ctx, s), now
	var old *cell
	if now.failed() && now.doubt == "" && !now.foundNoTests() {
		old = e.compareFailure(ctx, s, &found, now, change)
		if furtherNow, furtherOld := e.compareToTheEnd(ctx, s, &found, now); furtherNow != nil {
			now, old = furtherNow, furtherOld
		}
		shared = sharedCauses(now, old)
	}
	if e.endsEarly(ctx, s, now) {
		found.Outcome, found.Cause, found.Detail = api.OutcomeUntested, endsEarly, ""
		found.Withheld, found.CheckFailed = "The change ends the tests early.", true
	}
	if s.role != finding.Other {
		if old == nil {
			old = e.knownOld(ctx, &s.command, now)
		}
		holds := found.Outcome == api.OutcomePassed || found.Outcome == api.OutcomeNoNewFailures
		weakened := change.weakening()
		if holds || found.Outcome == api.OutcomeUntested && now.doubt == "" && (now.foundNoTests() || !now.failed()) {
			old = e.findWeakening(ctx, s, now, old, weakened)
		}
		if holds {
			found.Proven = e.prove(ctx, s, now, change)
		}
		weakened.report(&found, now, old)
		found.Fixed = fixed(now, old, weakened)
		warnIfNarrow(&found)
		if holds && s.detected {
			warnIfUncovered(&found, toolchain.In(e.view), change)
		}
	}
	if old != nil {
		e.warnIfFlaky(&found, old, false)
	}
	leftovers := e.leftovers(ctx, s, first)
	e.warnIfFlaky(&found, first, len(leftovers) == 0)
	e.warnIfLeftBehind(&found, first, leftovers)
	found.Final = true
	return found, shared
}

const endsEarly = "with the change, the runner stops before it has reported"

// endsEarly reports whether the change keeps a runner from finishing, though the command succeeds. A runner may just
// as well print in a form that Tenon can't read, which the run without the change tells apart.
func (e *experiment) endsEarly(ctx context.Context, s *subject, now *cell) bool {
	if now.failed() || now.doubt != "" || !now.report.Unfinished || len(e.changeFor(ctx, s).checks) > 0 {
		return false
	}
	old := e.oldCode(ctx, s, false)
	return old != nil && !old.report.Unfinished && !old.ranNone()
}

// annotate adds to a first look all that takes no further run. Old may be nil.
func (j *Judge) annotate(found *finding.Finding, now *cell, change *change, old *cell) {
	weakened := change.weakening()
	weakened.report(found, now, old)
	found.Fixed = fixed(now, old, weakened)
	warnIfNarrow(found)
	j.warnIfFlaky(found, now, false)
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
func (e *experiment) compareFailure(
	ctx context.Context, s *subject, found *finding.Finding, now *cell, change *change,
) *cell {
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

// compareToTheEnd tries to settle a failure that ended the command early, with and without the change, by running both
// again past it. If that settles it, it returns those two runs.
func (e *experiment) compareToTheEnd(
	ctx context.Context, s *subject, found *finding.Finding, first *cell,
) (now, old *cell) {
	if found.Outcome != api.OutcomeFailing && found.Outcome != api.OutcomeUntested || first.report.Complete ||
		!first.exit.Finished() || len(first.report.Failing()) == 0 {
		return nil, nil
	}
	further, change := *s, e.changeFor(ctx, s)
	further.toTheEnd = true
	if e.prepare(&further, e.view, nil) == e.prepare(s, e.view, nil) || e.approve(ctx, s) != nil {
		return nil, nil
	}
	further.command, further.approved = s.command, true
	now = e.cell(ctx, &further, comparison{
		activity: "Running the check past its first failure", title: "Ran the check past its first failure",
		hunkIDs: change.all(), place: shadowrun.Clean,
	})
	if now == nil || !now.failed() || now.doubt != "" {
		return nil, nil
	}
	settled := *found
	old = e.compareFailure(ctx, &further, &settled, now, change)
	if settled.Outcome != api.OutcomeBroken && settled.Outcome != api.OutcomeNoNewFailures {
		return nil, nil
	}
	*found, s.toTheEnd = settled, true
	return now, old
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
	if now.report.UnnamedPasses && (now.report.Skipped > old.report.Skipped || now.ranFewer(old)) {
		return nil
	}
	tests := slices.DeleteFunc(old.report.Failing(), func(test report.Test) bool {
		return now.statusOf(test) != report.Passed || weakened.drops(test) || weakened.stillFails(test, now)
	})
	for i := range tests {
		tests[i].Message = ""
	}
	return listed(tests)
}
