package verdict

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"tenon/internal/shadowrun"
	"tenon/internal/verdict/report"
)

// quickRun is how long a run can take that nobody minds waiting for twice.
const quickRun = 3 * time.Second

// weakening is the ways in which a change makes the check easier to pass.
type weakening struct {
	*change
	// The rest comes from the third cell. stopped holds the tests that no longer run though the files still declare
	// them, and bent those that fail in their old form.
	oldTests      *cell
	stopped, bent []report.Test
	// fewer counts the tests that no longer run, where they have no names.
	fewer int
	// byCode holds those of stopped that the change's code keeps from running, so that no run shows how they would end.
	byCode []report.Test
}

func (c *change) weakening() *weakening { return &weakening{change: c} }

// findWeakening makes the runs that show what a change does to the tests. It returns old, or a run in its place.
func (e *experiment) findWeakening(ctx context.Context, s *subject, now, old *cell, w *weakening) *cell {
	if w.editsOldTests {
		e.runOldTests(ctx, s, now, w)
	}
	if now.report.UnnamedPasses && now.report.Passed == 0 && w.maySkip() { // nor does its runner count skips
		now = e.withNames(ctx, s, now, nil)
	}
	// A skip that the change doesn't spell out, as after a broken import, is worth a further run only if that is quick.
	maySkip := now.report.Skipped > 0 && (w.maySkip() || now.took < quickRun)
	if old == nil && len(w.code) > 0 && (maySkip || w.mayExit() || w.regroups) {
		old = e.oldCode(ctx, s, false)
	}
	if old != nil && len(w.code) > 0 {
		e.findStopped(ctx, s, now, old, w)
	}
	if w.dropsTests(now) && (!now.failed() || now.foundNoTests()) {
		return e.oldCode(ctx, s, false)
	}
	return old
}

// runOldTests runs the new code under the tests and the check as they were, and compares that with now.
func (e *experiment) runOldTests(ctx context.Context, s *subject, now *cell, w *weakening) {
	c := w.change
	var only []string
	if !c.shared {
		only = c.oldFiles
	}
	spec := comparison{
		activity: "Running the tests as they were", title: "Ran the tests as they were",
		hunkIDs: c.code, place: shadowrun.Clean, only: only,
	}
	if len(c.code) == 0 && now.installs == "" { // then it is the second cell, which may be needed anyway
		spec.hunkIDs, spec.place, spec.only = nil, shadowrun.Baseline, nil
	}
	if w.oldTests = e.cell(ctx, s, spec); w.oldTests == nil {
		return
	}
	passed := now.passed()
	if w.oldTests.failed() || now.report.Skipped > 0 || now.ranFewer(w.oldTests) {
		if only = nil; w.oldTests.picked != "" {
			only = c.newFiles
		}
		now = e.withNames(ctx, s, now, only)
	}
	w.compare(now, passed)
}

// withNames is the first cell with its passes named, which tells a test that passes from one that isn't run. That
// takes another run only if the cell is the model's, and its runner can be asked to say more.
func (e *experiment) withNames(ctx context.Context, s *subject, now *cell, only []string) *cell {
	if !now.report.UnnamedPasses || now.place != shadowrun.Working || e.prepare(s, e.view, nil).Line == s.command.Line {
		return now
	}
	return cmp.Or(e.cell(ctx, s, comparison{
		activity: "Listing the tests that run", title: "Listed the tests that run",
		hunkIDs: e.changeFor(ctx, s).all(), place: shadowrun.Clean, only: only, anew: true,
	}), now)
}

// findStopped looks for tests that ran without the change, and that its code keeps from running.
func (e *experiment) findStopped(ctx context.Context, s *subject, now, old *cell, w *weakening) {
	mayExit := w.mayExit()
	if now.report.Skipped <= old.report.Skipped && !now.ranFewer(old) && !mayExit && !w.regroups {
		return
	}
	now = e.withNames(ctx, s, now, nil)
	for _, test := range old.report.Tests {
		if test.NoLoad || test.Status == report.Skipped {
			continue
		}
		status := now.statusOf(test)
		// Where tests are edited, the third cell has said which are gone.
		isGone := !w.editsOldTests && (status == report.Absent || now.ranNone())
		if status != report.Skipped && !isGone || w.editsOldTests && w.drops(test) || now.skipsAsOften(old, test) {
			continue
		}
		switch {
		case now.report.Skipped > old.report.Skipped || mayExit:
			w.stopped, w.byCode = append(w.stopped, test), append(w.byCode, test)
		case test.Status == report.Failed || now.ranFewer(old): // a case that the code supplied may go with it
			w.stopped = append(w.stopped, test)
		}
	}
}

// compare sorts the third cell's tests by how they fare now. Passed says that the check did, which a run that names its
// tests can belie, as under a TestMain that drops their result.
func (w *weakening) compare(now *cell, passed bool) {
	before := w.oldTests
	ranFewer := now.ranFewer(before)
	ranNone := now.ranNone() && !before.ranNone()
	ranNow := map[string]bool{}
	hasCases := map[[2]string]bool{}
	for _, test := range now.report.Tests {
		ranNow[test.Name] = ranNow[test.Name] || test.Status != report.Skipped
		if name, _, isCase := strings.Cut(test.Name, "["); isCase && test.Status != report.Skipped {
			hasCases[[2]string{test.File, name}] = true
		}
	}
	arrived := map[int]bool{}
	for _, test := range before.report.Tests {
		if test.Status == report.Skipped || w.declaresGone(test) {
			continue
		}
		isMoved := ranNow[test.Name] && len(w.moved) > 0 || hasCases[[2]string{test.File, test.Name}]
		if i := slices.IndexFunc(w.moved, func(m move) bool { return m.from.matches(test) }); i >= 0 && !isMoved {
			if _, known := arrived[i]; !known {
				arrived[i] = now.report.UnnamedPasses && !ranFewer ||
					slices.ContainsFunc(now.report.Tests, w.moved[i].to.covers)
			}
			isMoved = arrived[i]
		}
		isEdited := func(d declared) bool { return d.matches(test) }
		switch status := now.statusOf(test); {
		case status == report.Failed && passed && test.Status == report.Failed:
			w.stopped = append(w.stopped, test)
		case status == report.Failed:
		case !isMoved && (status == report.Absent || status == report.Skipped || ranNone):
			w.stopped = append(w.stopped, test)
		case test.Status != report.Failed:
		case !isMoved && ranFewer && (now.report.UnnamedPasses || status == report.Unknown) &&
			!slices.ContainsFunc(w.edited, isEdited):
			w.stopped = append(w.stopped, test)
		case !isMoved || !w.stillFails(test, now):
			w.bent = append(w.bent, test)
		}
	}
	if ranFewer && len(w.stopped)+len(w.removed)+len(w.skipped) == 0 {
		w.fewer = before.ran() - now.ran()
	}
}

// stillFails reports whether a test that the change moves fails in its new place.
func (c *change) stillFails(test report.Test, now *cell) bool {
	return slices.ContainsFunc(c.moved, func(m move) bool {
		return m.from.matches(test) && slices.ContainsFunc(now.report.Failing(), m.to.matches)
	})
}

// declaresGone reports whether the files themselves show that a test is removed or skipped.
func (w *weakening) declaresGone(test report.Test) bool {
	isIt := func(d declared) bool {
		return d.matches(test) || d.keptFromLoading(test) && !slices.Contains(w.newFiles, d.path)
	}
	return slices.ContainsFunc(w.removed, isIt) || slices.ContainsFunc(w.skipped, isIt)
}

// drops reports whether a test is removed, skipped or no longer run.
func (w *weakening) drops(test report.Test) bool {
	return w.declaresGone(test) || slices.ContainsFunc(w.stopped, test.Same)
}

// failsUnnamed reports whether the tests as they were fail on the new code, with no test to blame.
func (w *weakening) failsUnnamed() bool {
	return w.oldTests != nil && w.oldTests.failed() && len(w.oldTests.report.Failing()) == 0 &&
		!w.oldTests.foundNoTests()
}

// dropsTests reports whether some test that was there may no longer run.
func (w *weakening) dropsTests(now *cell) bool {
	return len(w.removed)+len(w.skipped)+len(w.stopped) > 0 ||
		w.failsUnnamed() && (len(w.checks) > 0 || w.deletesTestFile) && !w.bringsTheCheck(now)
}
