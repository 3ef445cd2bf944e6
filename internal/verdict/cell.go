package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"tenon/internal/api"
	"tenon/internal/finding"
	"tenon/internal/runner"
	"tenon/internal/runner/output"
	"tenon/internal/shadowrun"
	"tenon/internal/shadowrun/blocked"
	"tenon/internal/verdict/report"
)

// setting is all that a run depends on besides its command.
type setting struct {
	// content is the digest of the files, and is "" if they changed during the run.
	content string
	// conditions stands for the environment and the grants, and installs for the changeset's installs.
	conditions, installs string
}

// cell is what a run of a test command showed. It doesn't change once it is remembered.
type cell struct {
	setting
	command, cwd string
	// picked names the files whose tests it was limited to, or is "".
	picked string
	// toTheEnd marks a run that went on past failures which would have ended the command.
	toTheEnd bool
	network  bool
	// timeout is its limit, and took the time that it used.
	timeout, took time.Duration

	changesetID, checkID string
	ended                time.Time
	place                shadowrun.Place
	byModel              bool
	// clean says that its shadow held only the files, hunks and installs. extra is what else it is known to have held.
	clean bool
	extra []string

	exit   runner.Exit
	report report.Report
	lacked blocked.Finding
	// doubt says why the run proves nothing either way, and altered why its success would prove nothing.
	doubt, altered string
	// told is its output as a reader should get it.
	told string

	// byName holds the report's tests by name, and under "" those that didn't load.
	byName func() map[string][]report.Test
}

func (c *cell) setReport(r report.Report) {
	c.report = r
	c.byName = sync.OnceValue(func() map[string][]report.Test {
		byName := map[string][]report.Test{}
		for _, test := range r.Tests {
			if byName[test.Name] = append(byName[test.Name], test); test.NoLoad {
				byName[""] = append(byName[""], test)
			}
		}
		return byName
	})
}

// statusOf is Report.StatusOf, in a time that doesn't grow with the suite.
func (c *cell) statusOf(test report.Test) report.Status {
	relevant := c.report
	if !test.NoLoad {
		relevant.Tests = slices.Concat(c.byName()[test.Name], c.byName()[""])
	}
	return relevant.StatusOf(test)
}

func (c *cell) status() int { return shadowrun.Status(c.exit) }

// failed trusts a failure in the output over an exit status of 0.
func (c *cell) failed() bool {
	return c.status() != 0 || c.report.Failed > 0
}

func (c *cell) passed() bool {
	return !c.failed() && c.doubt == "" && c.altered == "" && !c.report.NoTests && !c.report.Piped
}

// foundNoTests reports whether a runner said so, and nothing else went wrong that can be named.
func (c *cell) foundNoTests() bool {
	return c.report.NoTests && c.exit.Finished() && len(c.report.Failing()) == 0 && len(c.report.Failures) == 0
}

// ran is the number of tests that weren't skipped.
func (c *cell) ran() int { return c.report.Passed + c.report.Failed }

// ranFewer reports whether the run is known to have had fewer tests than another. Some runners count no passes.
func (c *cell) ranFewer(other *cell) bool {
	counts := func(c *cell) bool { return c.report.Passed > 0 || !c.report.UnnamedPasses }
	return counts(c) && counts(other) && c.picked == other.picked && c.ran() < other.ran()
}

// skipsAsOften reports whether a test's name is skipped in both runs, as when several tests share it.
func (c *cell) skipsAsOften(other *cell, test report.Test) bool {
	skips := func(c *cell) (n int) {
		for _, namesake := range c.byName()[test.Name] {
			if namesake.Status == report.Skipped && (namesake.File == test.File || namesake.File == "") {
				n++
			}
		}
		return n
	}
	return skips(c) > 0 && skips(c) <= skips(other)
}

// ranNone reports whether the output tells of no test that ran.
func (c *cell) ranNone() bool { return c.ran() == 0 && !c.report.SomePassed() }

// interruption says in a few words what ended the run from outside, or is "".
func (c *cell) interruption() string {
	switch {
	case c.exit.TimedOut:
		return fmt.Sprintf("timed out after %g s", c.timeout.Seconds())
	case c.exit.Limit != "":
		return "stopped at the limit shell.limits." + c.exit.Limit
	}
	return ""
}

const hiddenByPipe = "a pipe hides how the tests ended"

// firstLook is what the run shows with nothing to compare it with.
func (c *cell) firstLook(role finding.Role) finding.Finding {
	f := finding.Finding{Role: role, Conditions: c.conditions + c.installs, Timeout: c.timeout}
	f.Command, f.Outcome = c.command, api.OutcomeUntested
	if len(c.report.Failing()) > 0 { // otherwise the end of the output, which the check keeps, says the most
		f.Output = output.Head(c.told, recordedBytes)
	}
	switch {
	case c.lacked.Lacked != "":
		f.Cause, f.Detail = "the shadow withholds "+c.lacked.Lacked, remedies(c.lacked.Causes)
	case c.doubt != "":
		f.Cause = c.doubt
	case c.foundNoTests():
		f.Cause, f.CheckFailed = "it found no tests", c.failed()
	case c.failed():
		f.Outcome, f.CheckFailed = api.OutcomeFailing, true
		f.Cause, f.NewFailures = c.interruption(), listed(c.report.Failing())
	case c.report.NoTests:
		f.Cause = "it found no tests"
	case c.report.Piped:
		f.Cause, f.Detail = hiddenByPipe, "Take the pipe out of the check, or start the check with `set -o pipefail`."
	case c.altered != "":
		f.Cause = c.altered
	default:
		f.Outcome = api.OutcomePassed
	}
	return f
}

// listed puts tests in the form that clients get.
func listed(tests []report.Test) []api.Test {
	var list []api.Test
	for _, test := range tests[:min(len(tests), finding.MaxListed)] {
		list = append(list, api.Test{
			Name: cmp.Or(test.Name, test.File), Path: test.Path, Line: test.Line, Message: test.Message,
		})
	}
	return list
}
