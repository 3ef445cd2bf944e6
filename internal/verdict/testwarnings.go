package verdict

import (
	"cmp"
	"fmt"
	"slices"

	"tenon/internal/api"
	"tenon/internal/finding"
	"tenon/internal/verdict/report"
	"tenon/internal/words"
)

// maxWarnings is the most warnings about tests that one verdict has.
const maxWarnings = 8

// report adds the warnings, and the ground to withhold the change if there is one. Old may be nil.
func (w *weakening) report(found *finding.Finding, now, old *cell) {
	w.warnOf(found, w.skipped, "was skipped", "were skipped")
	w.warnOf(found, w.removed, "was removed", "were removed")
	w.warnOf(found, w.declare(w.stopped), "no longer runs", "no longer run")
	w.warnOf(found, w.declare(w.bent), "fails in its old form", "fail in their old form")
	if w.fewer > 0 {
		caveat := fmt.Sprintf("it runs %s fewer", words.Count(w.fewer, "test"))
		warn(found, api.Warning{Kind: api.TestsChanged, Message: "With the change, " + caveat + "."}, caveat)
	}
	if w.failsUnnamed() && !now.failed() && len(w.oldFiles) > 0 {
		warn(found, api.Warning{
			Kind: api.TestsChanged, HunkIDs: w.tests,
			Message: words.List("The check fails with the old form of", w.oldFiles),
		}, "the tests had to change")
	}
	for _, file := range w.checkFiles[:min(len(w.checkFiles), maxWarnings)] {
		warn(found, api.Warning{
			Kind: api.CheckChanged, Path: file.path, HunkIDs: file.hunkIDs,
			Message: fmt.Sprintf("The change edits %s, which says what the check runs.", file.path),
		}, "it edits the check in "+finding.Short(file.path))
	}
	if w.dropsTests(now) {
		found.Withheld = cmp.Or(w.groundToWithhold(now, old), found.Withheld)
	}
}

// declare gives results the form of declarations, with the hunks of any that the change edits.
func (w *weakening) declare(tests []report.Test) []declared {
	list := make([]declared, len(tests))
	for i, test := range tests {
		list[i].Name, list[i].path = cmp.Or(test.Name, test.File), test.Path
		if d := slices.IndexFunc(w.edited, func(d declared) bool { return d.covers(test) }); d >= 0 {
			list[i].changedFile = w.edited[d].changedFile
		}
	}
	return list
}

// warnOf gives one warning for each file.
func (w *weakening) warnOf(found *finding.Finding, tests []declared, singular, plural string) {
	say := func(tests []declared, most int) string {
		var names []string
		for _, test := range tests {
			names = append(names, finding.Short(test.Name))
		}
		if len(names) == 1 {
			return names[0] + " " + singular
		}
		return words.Some(names, most) + " " + plural
	}
	for rest := tests; len(rest) > 0; {
		warning := api.Warning{Kind: api.TestsChanged, Path: rest[0].path}
		var group, others []declared
		for _, test := range rest {
			if test.path == warning.Path || len(found.Warnings) >= maxWarnings {
				group, warning.HunkIDs = append(group, test), append(warning.HunkIDs, test.hunkIDs...)
			} else {
				others = append(others, test)
			}
		}
		warning.Message, rest = say(group, 5)+".", others
		if warning.Path != "" && len(found.Warnings) < maxWarnings {
			warning.Message = "In " + warning.Path + ", " + warning.Message
		}
		warning.HunkIDs = slices.Compact(slices.Sorted(slices.Values(warning.HunkIDs)))
		warn(found, warning, say(tests, 1))
	}
}
