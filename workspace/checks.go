package workspace

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"tenon/internal/finding"
	"tenon/workspace/internal/layer"
	"tenon/workspace/internal/staging"
	"tenon/workspace/internal/store"
)

const (
	maxChecks      = 50 // of tests, and as many of other commands
	maxOutputs     = 20 // older checks lose their output and failures
	maxOutputBytes = 16 << 10
)

// Tested is the verdict of a changeset's tests.
type Tested string

// The verdicts, spelled as they are on the wire.
const (
	Untested    Tested = "untested"
	TestsPassed Tested = "passed"
	TestsFailed Tested = "failed"
	TestsStale  Tested = "stale"
)

// Check is one run of a command in a changeset's shadow.
type Check struct {
	ID       string // set by AddCheck
	Command  string
	Cwd      string
	ExitCode int
	IsTest   bool
	Summary  string
	Output   string // the tail, already redacted
	Failures []Failure
	Doubt    string // why the exit status proves nothing; such a run neither passes nor fails
	Current  bool   // set when read
	// Finding is what Tenon made of a test. Without one, the exit status and the doubt decide.
	Finding *finding.Finding
}

// Failure is a place that a check's output blames: a Path, a Line and Column from 1 (0 when unknown), and a Message.
type Failure = store.Failure

// AddCheck records a run on seen, which was pinned before it. Call it after Capture.
func (c *Changeset) AddCheck(seen *View, check Check) error {
	stored := store.Check{Command: check.Command, Cwd: check.Cwd, ExitCode: check.ExitCode, IsTest: check.IsTest, Summary: check.Summary,
		Output: strings.ToValidUTF8(check.Output[max(len(check.Output)-maxOutputBytes, 0):], ""), Failures: check.Failures, Doubt: check.Doubt}
	if pin := seen.pin.Load(); pin != nil && !pin.staged.Load() {
		// If the disk changed under the command, nobody knows which version it read.
		if now, err := seen.measure(context.Background()); err == nil && pin.heldUntil(now) {
			stored.Saw = pin.digest
		}
	}
	add := func() {
		c.record.ChecksRun++
		stored.ID = "c" + strconv.Itoa(c.record.ChecksRun)
		c.record.Checks = trimChecks(append(slices.Clone(c.record.Checks), stored))
	}
	if !check.IsTest {
		c.note(add) // it has no say in the verdict, and syncing would cost more than a quick command does
		return nil
	}
	return c.change(func(*layer.Tree) error {
		add()
		return nil
	})
}

// trimChecks makes room for the last check. It spares a failed test while later checks saw the same content,
// since losing it could turn the verdict.
func trimChecks(checks []store.Check) []store.Check {
	if old := len(checks) - 1 - maxOutputs; old >= 0 {
		checks[old].Output, checks[old].Failures = "", nil
	}
	var alike []int
	for i, check := range checks {
		if check.IsTest == checks[len(checks)-1].IsTest {
			alike = append(alike, i)
		}
	}
	if len(alike) <= maxChecks {
		return checks
	}
	spare := slices.IndexFunc(alike[:maxChecks], func(i int) bool {
		rival := func(later store.Check) bool { return later.Saw == checks[i].Saw }
		return !checks[i].IsTest || checks[i].ExitCode == 0 || !slices.ContainsFunc(checks[i+1:], rival)
	})
	i := alike[max(spare, 0)]
	return slices.Delete(checks, i, i+1)
}

// Checks returns the checks, oldest first, and their verdict.
func (c *Changeset) Checks(ctx context.Context) ([]Check, Tested) {
	c.mu.Lock()
	evidence := c.evidence(c.refresh())
	c.mu.Unlock()
	return evidence.judge(ctx)
}

// evidence is what judging needs, so that reading the disk for it happens outside the changeset's lock.
type evidence struct {
	checks []store.Check
	view   *View
}

func (c *Changeset) evidence(base *layer.Tree) evidence {
	if len(c.record.Checks) == 0 || c.away != nil {
		return evidence{}
	}
	return evidence{c.record.Checks, c.view(base, staging.All)}
}

func (e evidence) judge(ctx context.Context) ([]Check, Tested) {
	if len(e.checks) == 0 {
		return nil, Untested
	}
	now, err := e.view.measure(ctx)
	if err != nil {
		e.view.w.options.Log.Warn("no check counts as current, because the files can't be read", "error", err)
	}
	checks := make([]Check, len(e.checks))
	for i, s := range e.checks {
		checks[i] = Check{ID: s.ID, Command: s.Command, Cwd: s.Cwd, ExitCode: s.ExitCode, IsTest: s.IsTest, Summary: s.Summary,
			Output: s.Output, Failures: s.Failures, Doubt: s.Doubt, Current: err == nil && s.Saw == now.digest}
	}
	return checks, verdict(checks)
}
