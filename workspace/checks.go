package workspace

import (
	"context"
	"encoding/json"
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
	_, err := c.RecordCheck(seen, check)
	return err
}

// RecordCheck is AddCheck, and returns the id that it gave the check.
func (c *Changeset) RecordCheck(seen *View, check Check) (id string, err error) {
	stored := store.Check{
		Command: check.Command, Cwd: check.Cwd, ExitCode: check.ExitCode, IsTest: check.IsTest, Summary: check.Summary,
		Output:   strings.ToValidUTF8(check.Output[max(len(check.Output)-maxOutputBytes, 0):], ""),
		Failures: check.Failures, Doubt: check.Doubt, Verdict: encodeFinding(check.Finding),
	}
	if pin := seen.held(context.Background()); pin != nil {
		stored.Saw, stored.SawAbove = pin.digest, pin.above
	}
	add := func() {
		c.record.ChecksRun++
		stored.ID = "c" + strconv.Itoa(c.record.ChecksRun)
		c.record.Checks = trimChecks(append(slices.Clone(c.record.Checks), stored))
	}
	if !check.IsTest {
		c.note(add) // it has no say in the verdict, and syncing would cost more than a quick command does
		return stored.ID, nil
	}
	err = c.change(func(*layer.Tree) error {
		add()
		return nil
	})
	return stored.ID, err
}

// ReviseCheck replaces the finding of a check, once it has been compared with other runs.
func (c *Changeset) ReviseCheck(id string, found finding.Finding) error {
	return c.changeChecks(func(check *store.Check) {
		if check.ID == id {
			check.Verdict = encodeFinding(&found)
		}
	})
}

// OutdateChecks keeps every check so far from being current again. It is for a change that no digest shows, such
// as an install.
func (c *Changeset) OutdateChecks() error {
	return c.changeChecks(func(check *store.Check) { check.Saw = "" })
}

func (c *Changeset) changeChecks(change func(*store.Check)) error {
	return c.change(func(*layer.Tree) error {
		c.record.Checks = slices.Clone(c.record.Checks)
		for i := range c.record.Checks {
			change(&c.record.Checks[i])
		}
		return nil
	})
}

func encodeFinding(found *finding.Finding) json.RawMessage {
	if found == nil {
		return nil
	}
	encoded, _ := json.Marshal(found) // it is plain data
	return encoded
}

// decodeFinding takes one that it can't read for a run that proves nothing.
func decodeFinding(stored store.Check) *finding.Finding {
	if stored.Verdict == nil {
		return nil
	}
	var found finding.Finding
	if err := json.Unmarshal(stored.Verdict, &found); err != nil {
		found = finding.Plain(stored.Command, stored.ExitCode, "its record can't be read")
	}
	return &found
}

// trimChecks drops one old check if there are too many. It keeps a failed test while a later check saw the same
// content, since without it the verdict could become a pass.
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
	droppable := slices.IndexFunc(alike[:maxChecks], func(i int) bool {
		sameContent := func(later store.Check) bool { return later.Saw == checks[i].Saw }
		return !failed(checks[i]) || !slices.ContainsFunc(checks[i+1:], sameContent)
	})
	i := alike[max(droppable, 0)]
	return slices.Delete(checks, i, i+1)
}

func failed(check store.Check) bool {
	if !check.IsTest {
		return false
	}
	found := decodeFinding(check)
	return check.ExitCode != 0 || found != nil && found.Failed()
}

// Checks returns the checks, oldest first, and their verdict.
func (c *Changeset) Checks(ctx context.Context) ([]Check, Tested) {
	c.mu.Lock()
	stored := c.storedChecks(c.refresh())
	c.mu.Unlock()
	return stored.judge(ctx)
}

// storedChecks is a changeset's checks and the view to compare them with. Comparing reads the disk, so it is done
// on this copy, outside the changeset's lock.
type storedChecks struct {
	checks []store.Check
	view   *View
}

func (c *Changeset) storedChecks(base *layer.Tree) storedChecks {
	if len(c.record.Checks) == 0 || c.unusable() != nil {
		return storedChecks{}
	}
	return storedChecks{c.record.Checks, c.view(base, staging.All)}
}

func (stored storedChecks) judge(ctx context.Context) ([]Check, Tested) {
	checks, _ := stored.read(ctx)
	return checks, verdict(checks)
}

// read also gives the reason why no check ran on the content as it is now, if one was recorded.
func (stored storedChecks) read(ctx context.Context) (checks []Check, notRun string) {
	if len(stored.checks) == 0 {
		return nil, ""
	}
	now, err := stored.view.measure(ctx)
	if err != nil {
		stored.view.w.options.Log.Warn("no check counts as current, because the files can't be read", "error", err)
	}
	for _, s := range stored.checks {
		// Older records say nothing of what lies above the root.
		current := err == nil && s.Saw == now.digest &&
			(s.SawAbove == now.above || s.SawAbove == "" && s.Verdict == nil)
		found := decodeFinding(s)
		if found == nil || !found.NotRun {
			checks = append(checks, Check{
				ID: s.ID, Command: s.Command, Cwd: s.Cwd, ExitCode: s.ExitCode, IsTest: s.IsTest, Summary: s.Summary,
				Output: s.Output, Failures: s.Failures, Doubt: s.Doubt, Current: current, Finding: found,
			})
		} else if current {
			notRun = found.Detail
		}
	}
	return checks, notRun
}
