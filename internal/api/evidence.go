package api

import "strings"

// Outcome is how the project's check fares on exactly what an apply would leave.
type Outcome string

// The outcomes.
const (
	OutcomePassed Outcome = "passed"
	// OutcomeNoNewFailures says that tests did pass, and that each failure is there without the change too.
	OutcomeNoNewFailures Outcome = "no_new_failures"
	// OutcomeBroken says that there is a failure which isn't there without the change.
	OutcomeBroken Outcome = "broken"
	// OutcomeFailing says that the failures can't be compared, or haven't been yet.
	OutcomeFailing  Outcome = "failing"
	OutcomeUntested Outcome = "untested"
	OutcomeStale    Outcome = "stale"
)

// Tested is the outcome in the four words of Changeset.tested.
func (o Outcome) Tested() Tested {
	switch o {
	case OutcomePassed:
		return TestsPassed
	case OutcomeNoNewFailures, OutcomeBroken, OutcomeFailing:
		return TestsFailed
	case OutcomeStale:
		return TestsStale
	}
	return TestsUntested
}

// Evidence is the verdict on a changeset, and what it rests on.
type Evidence struct {
	Outcome Outcome `json:"outcome"`
	// Headline is one short line, to be shown as it is.
	Headline string `json:"headline"`
	Command  string `json:"command,omitempty"`
	// NewFailures fail with the change, and are not known to fail without it. With the outcome "failing" they
	// have not been compared, so don't call them new.
	NewFailures   []Test `json:"newFailures"`
	KnownFailures []Test `json:"knownFailures"`
	// Fixed failed without the change, and pass with it.
	Fixed []Test `json:"fixed"`
	// Proven are added or edited by the change, fail without the rest of it, and pass with it.
	Proven   []Test    `json:"proven"`
	Warnings []Warning `json:"warnings"`

	// CheckID names the entry of Changeset.checks that decides the outcome, if one does.
	CheckID string `json:"checkId,omitempty"`
	// Output is what that run printed of its failures, or the end of its output, if it failed or couldn't run.
	Output string `json:"output,omitempty"`
	// Detail says what kept tests from running or from being compared, and what to do about it.
	Detail string `json:"detail,omitempty"`

	// Withheld says why the change must not be applied with nobody looking. It is absent if it may be.
	Withheld string `json:"withheld,omitempty"`
	// OnlyKnownFailures says that Withheld has no other ground than failures that were there already.
	OnlyKnownFailures bool `json:"onlyKnownFailures,omitempty"`
	// CheckFailed says that a script should see a failure, even where the outcome is "untested".
	CheckFailed bool `json:"checkFailed,omitempty"`
}

// Summary is the headline and each warning, one on a line.
func (e Evidence) Summary() string {
	lines := []string{e.Headline}
	for _, warning := range e.Warnings {
		lines = append(lines, warning.Message)
	}
	return strings.Join(lines, "\n")
}

// Withholds says why the change must not be applied with nobody looking, or is "".
func (e Evidence) Withholds(acceptKnownFailures bool) string {
	if acceptKnownFailures && e.OnlyKnownFailures {
		return ""
	}
	return e.Withheld
}

// Fails reports whether a script that applies nothing should see a failure.
func (e Evidence) Fails(acceptKnownFailures bool) bool {
	return e.CheckFailed && (!acceptKnownFailures || e.Outcome != OutcomeNoNewFailures)
}

// Test is one test of a run, or a file or package that failed to load.
type Test struct {
	// Name is the runner's own name for it.
	Name string `json:"name"`
	Path string `json:"path,omitempty"`
	// Line counts from 1, in the proposed text.
	Line    int    `json:"line,omitzero"`
	Message string `json:"message,omitempty"`
}

// WarningKind says what a warning is about.
type WarningKind string

// The kinds of warning.
const (
	// TestsChanged says that a test which was there is removed or skipped, or fails in its old form.
	TestsChanged WarningKind = "tests_changed"
	// CheckChanged says that the change edits what the check runs.
	CheckChanged WarningKind = "check_changed"
	// Narrow says that the command behind the verdict wasn't the project's check.
	Narrow WarningKind = "narrow"
	// LeftBehind says that the model's runs relied on something that an apply won't carry.
	LeftBehind WarningKind = "left_behind"
	// Flaky says that one test both failed and passed on the same content.
	Flaky WarningKind = "flaky"
)

// Warning is a reason to trust the outcome less than its word suggests.
type Warning struct {
	Kind    WarningKind `json:"kind"`
	Message string      `json:"message"`
	Path    string      `json:"path,omitempty"`
	// HunkIDs are the hunks that it is about, where they are known.
	HunkIDs []string `json:"hunkIds,omitempty"`
}
