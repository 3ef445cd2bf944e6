package verdict

import (
	"context"
	"slices"

	"tenon/internal/api"
	"tenon/internal/finding"
	"tenon/internal/shadowrun"
	"tenon/internal/verdict/report"
)

// prove runs the new tests on the old code, and lists those of the change that fail there and pass now.
func (e *experiment) prove(ctx context.Context, s *subject, now *cell, c *change) []api.Test {
	onlyDrops := len(c.edited) == 0 && len(c.removed)+len(c.skipped)+len(c.moved) > 0
	if len(c.code) == 0 || len(c.newFiles) == 0 || onlyDrops || !now.report.SomePassed() {
		return nil
	}
	spec := comparison{
		activity: "Running the new tests on the old code", title: "Ran the new tests on the old code",
		hunkIDs: slices.Concat(c.tests, c.checks), place: shadowrun.Clean,
	}
	if !c.shared {
		spec.only = c.newFiles
	}
	without := e.cell(ctx, s, spec)
	if without == nil || without.doubt != "" {
		return nil
	}
	failures := without.report.Failing()
	var proven []api.Test
	for _, test := range c.edited[:min(len(c.edited), finding.MaxListed)] {
		if name, ok := notices(test, without, now); ok {
			proven = append(proven, api.Test{Name: name, Path: test.path, Line: test.StartLine})
		}
	}
	if len(c.edited) > 0 || len(failures) == 0 {
		return proven
	}
	// The change edits only tables or fixtures, so its tests are those that start to fail with them.
	old := e.oldCode(ctx, s, false)
	return listed(slices.DeleteFunc(failures, func(test report.Test) bool {
		return old == nil || test.NoLoad || now.statusOf(test) != report.Passed ||
			old.failed() && !slices.Contains([]report.Status{report.Passed, report.Absent}, old.statusOf(test))
	}))
}

// notices reports whether a test fails without the rest of the change and passes now, and gives the runner's name
// for it. A test that doesn't build has failed.
func notices(test declared, without, now *cell) (name string, ok bool) {
	ranWithout, builds := false, true
	for _, result := range without.report.Tests {
		builds = builds && !test.keptFromLoading(result)
		if !test.matches(result) {
			continue
		}
		ranWithout = true
		if result.Status == report.Failed && now.statusOf(result) == report.Passed &&
			(name == "" || len(result.Name) < len(name)) {
			name = result.Name
		}
	}
	if test.Skipped || name == "" && (builds || ranWithout) {
		return "", false
	}
	ranNow := false
	for _, result := range now.report.Tests {
		switch {
		case result.Status == report.Failed && test.covers(result):
			return "", false
		case result.Status == report.Passed && test.matches(result):
			if ranNow = true; name == "" || len(result.Name) < len(name) {
				name = result.Name
			}
		}
	}
	if name == "" {
		return test.Name, now.report.UnnamedPasses
	}
	return name, ranNow || now.report.UnnamedPasses
}
