package workspace

import (
	"context"
	"slices"
	"strconv"

	"tenon/internal/api"
	"tenon/internal/finding"
)

// Evidence is the verdict on the changeset as it is now, and what that rests on.
func (c *Changeset) Evidence(ctx context.Context) api.Evidence {
	return c.SnapshotOf(ctx, Parts{Checks: true}).Evidence()
}

// Evidence is the verdict that the snapshot's checks add up to.
func (s Snapshot) Evidence() api.Evidence {
	evidence := finding.Combine(s.TestRuns())
	if evidence.Detail == "" && (evidence.Outcome == api.OutcomeUntested || evidence.Outcome == api.OutcomeStale) {
		evidence.Detail = s.notRun
	}
	return evidence
}

// TestRuns lists the checks that have a say in the verdict, oldest first.
func (s Snapshot) TestRuns() []finding.Run {
	var runs []finding.Run
	for _, check := range s.Checks {
		if !check.IsTest {
			continue
		}
		run := finding.Run{
			ID: check.ID, Cwd: check.Cwd, Printed: check.Output, ExitCode: check.ExitCode, Current: check.Current,
		}
		if check.Finding != nil {
			run.Finding = *check.Finding
		} else {
			run.Finding = finding.Plain(check.Command, check.ExitCode, check.Doubt)
		}
		if run.Role == finding.Check { // however the line got there
			run.Cwd = "."
		}
		runs = append(runs, run)
	}
	return runs
}

func verdict(checks []Check) Tested {
	return Tested(Snapshot{Checks: checks}.Evidence().Outcome.Tested())
}

// DecidingTest is the run that bears out the verdict of a changeset's checks. Where that is untested, it is the
// latest run whose doubt says why.
func DecidingTest(checks []Check, verdict Tested) (Check, bool) {
	numbered := slices.Clone(checks) // a caller's own checks may have no ids
	for i := range numbered {
		numbered[i].ID = strconv.Itoa(i)
	}
	if i, err := strconv.Atoi(Snapshot{Checks: numbered}.Evidence().CheckID); err == nil {
		return checks[i], true
	}
	for _, check := range slices.Backward(checks) {
		if verdict == Untested && check.IsTest && check.Doubt != "" {
			return check, true
		}
	}
	return Check{}, false
}
