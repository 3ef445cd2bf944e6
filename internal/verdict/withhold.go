package verdict

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"tenon/internal/finding"
	"tenon/internal/verdict/report"
)

// groundToWithhold says how the change gets rid of a failing test, or is "". A test that passed may go along with
// its feature. To keep one and not run it, when it would fail, is never a fix.
func (w *weakening) groundToWithhold(now, old *cell) string {
	if old != nil {
		for _, test := range old.report.Failing() {
			if w.drops(test) && !w.mendsAndRewrites(test) {
				return fmt.Sprintf("The change stops running %s, which fails without it.", finding.Short(test.Name))
			}
		}
	}
	if len(w.byCode) > 0 {
		return fmt.Sprintf("The change's code keeps %s from running.", finding.Short(w.byCode[0].Name))
	}
	if w.oldTests != nil {
		// Where the run without the change stopped early or names no tests, the third cell has to speak for it.
		unsure := old == nil || old.failed() && !old.report.Complete
		for _, test := range w.oldTests.report.Failing() {
			isRemoved := slices.ContainsFunc(w.removed, func(d declared) bool { return d.covers(test) })
			isCase := slices.ContainsFunc(w.edited, func(d declared) bool { return d.matches(test) })
			if w.drops(test) && (unsure || !isRemoved && !isCase && !test.NoLoad) {
				return fmt.Sprintf("The change stops running %s, which would fail.", finding.Short(test.Name))
			}
		}
		if w.failsUnnamed() && (old == nil || old.failed()) && !w.bringsTheCheck(now) {
			return "The check fails without the change, and passes only with the edits to it or to its tests."
		}
		return ""
	}
	if old == nil || old.failed() && !old.report.Complete {
		return "The change removes or skips a test, and it isn't known whether that test passes without the change."
	}
	return ""
}

// mendsAndRewrites reports whether a test passes in its old form, and gives way to one that the change writes.
func (w *weakening) mendsAndRewrites(test report.Test) bool {
	isReplaced := func(gone declared) bool {
		return gone.matches(test) &&
			slices.ContainsFunc(w.edited, func(d declared) bool { return d.added && !d.Skipped && d.path == gone.path })
	}
	return w.oldTests != nil && w.oldTests.statusOf(test) == report.Passed && slices.ContainsFunc(w.removed, isReplaced)
}

// bringsTheCheck reports whether the check ran no tests until the change made or mended it.
func (w *weakening) bringsTheCheck(now *cell) bool {
	wasMissed := func(file changedFile) bool {
		return file.created && strings.Contains(w.oldTests.told, path.Base(file.path))
	}
	return !w.deletesTestFile &&
		(now.report.SomePassed() && w.oldTests.ranNone() || slices.ContainsFunc(w.checkFiles, wasMissed))
}
