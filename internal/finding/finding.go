// Package finding is what is kept of each run of a test command, and how those runs add up to a changeset's
// evidence. It runs nothing, so the evidence can be read wherever a changeset can.
package finding

import (
	"cmp"
	"slices"
	"time"

	"tenon/internal/api"
)

// MaxListed is the most tests in one list of a finding.
const MaxListed = 200

// Role is the say that a test command has in the verdict.
type Role string

const (
	// Check is the project's check.
	Check Role = "check"
	// StandIn is another command that may pass in its place.
	StandIn Role = "standIn"
	// Other is a command of which only a failure counts.
	Other Role = "other"
)

// Finding is what one run showed, by itself or compared with others. Its JSON form is stored with the changeset.
type Finding struct {
	// Evidence lacks what Combine adds: the headline, the check's id, and the usual grounds to withhold.
	api.Evidence
	Role Role `json:"role"`
	// Cause and Caveat are a few words for the headline: what went wrong where no test can be named, and what
	// follows a "but".
	Cause  string `json:"cause,omitempty"`
	Caveat string `json:"caveat,omitempty"`
	// Final is set once every comparison has been made. Conditions identifies the environment and installs of those.
	Final      bool   `json:"final,omitempty"`
	Conditions string `json:"conditions,omitempty"`
	// Timeout is the limit that the run had.
	Timeout time.Duration `json:"timeout,omitempty"`
	// Committed is set, on a command that need be no test, if it made a commit that only its shadow has.
	Committed bool `json:"committed,omitempty"`
	// NotRun marks a record that is of no run, and whose Detail says why the check didn't start.
	NotRun bool `json:"notRun,omitempty"`
}

// Run is a recorded run of a test command.
type Run struct {
	Finding
	ID, Cwd, Printed string
	ExitCode         int
	// Current is set if the changeset has the content that it saw.
	Current bool
}

// Plain is the finding of a run of which only the exit status and the doubt are known, as in older records.
func Plain(command string, exitCode int, doubt string) Finding {
	f := Finding{Evidence: api.Evidence{Outcome: api.OutcomePassed, Command: command}, Role: StandIn}
	switch {
	case doubt != "":
		f.Outcome, f.Cause = api.OutcomeUntested, doubt
	case exitCode != 0:
		f.Outcome, f.CheckFailed = api.OutcomeFailing, true
	}
	return f
}

// Failed reports whether the finding counts as a failed test.
func (f Finding) Failed() bool {
	return f.Outcome.Tested() == api.TestsFailed
}

// Standing picks, for each command, the current run that speaks for it. They come oldest first.
func Standing(runs []Run) []Run {
	var standing []Run
	for _, run := range runs {
		if !run.Current {
			continue
		}
		i := slices.IndexFunc(standing, func(other Run) bool {
			return other.Command == run.Command && other.Cwd == run.Cwd
		})
		if i < 0 {
			standing = append(standing, run)
		} else if run.replaces(standing[i]) {
			standing = append(slices.Delete(standing, i, i+1), run)
		}
	}
	return standing
}

// replaces keeps a run that proves nothing from clearing a failure, and a mere repeat from undoing comparisons.
func (r Run) replaces(earlier Run) bool {
	switch {
	case r.Final:
		return true
	case r.Outcome == api.OutcomeUntested:
		return r.ExitCode != 0 && !earlier.Failed()
	case r.Outcome == api.OutcomePassed && earlier.Outcome == api.OutcomePassed:
		return r.Role != Other && (!earlier.Final || r.Conditions != earlier.Conditions)
	}
	return true
}

// Combine gives the evidence of a changeset whose test runs these are, oldest first.
func Combine(runs []Run) api.Evidence {
	standing := Standing(runs)
	if len(standing) == 0 {
		return outdated(runs)
	}
	deciding := decide(standing)
	f := deciding.Finding
	if f.Outcome == api.OutcomePassed && f.Role == Other {
		f = Finding{
			Evidence: api.Evidence{Outcome: api.OutcomeUntested, Command: f.Command},
			Cause:    "the project's check hasn't run",
		}
	}
	if f.Outcome == api.OutcomeNoNewFailures && !slices.ContainsFunc(standing, Run.vouches) {
		f.Outcome = api.OutcomeFailing
	}
	for _, run := range standing {
		if run.ID != deciding.ID {
			f.add(run)
		}
	}
	if f.CheckID = deciding.ID; deciding.Failed() || deciding.ExitCode != 0 {
		f.Output = cmp.Or(f.Output, deciding.Printed)
	}
	return f.finished()
}

// vouches reports whether a run is of a command that may pass, and shows nothing wrong with the change.
func (r Run) vouches() bool {
	return r.Role != Other && (r.Outcome == api.OutcomePassed || r.Outcome == api.OutcomeNoNewFailures)
}

// decide picks the run with the most weight, and the latest of those.
func decide(standing []Run) Run {
	best := standing[0]
	for _, run := range standing[1:] {
		if cmp.Or(cmp.Compare(run.weight(), best.weight()), cmp.Compare(run.Role.weight(), best.Role.weight())) >= 0 {
			best = run
		}
	}
	return best
}

func (r Run) weight() int {
	switch {
	case r.Outcome == api.OutcomeBroken:
		return 7
	case r.Outcome == api.OutcomeFailing:
		return 6
	case r.Outcome == api.OutcomeNoNewFailures:
		return 5
	case r.Role == Other:
		return 0
	case r.Outcome == api.OutcomePassed && (r.Role == Check || r.Final):
		return 4
	case r.ExitCode != 0: // a test that couldn't run outweighs a stand-in's pass, until Tenon has looked into it
		return 3
	case r.Outcome == api.OutcomePassed:
		return 2
	}
	return 1
}

func (r Role) weight() int {
	return slices.Index([]Role{Other, StandIn, Check}, r)
}

// add takes in what a run that doesn't decide has to say.
func (f *Finding) add(run Run) {
	// A check that can't run gives way to a stand-in altogether.
	if run.Role == Check && run.Outcome == api.OutcomeUntested && f.Outcome == api.OutcomePassed {
		return
	}
	f.KnownFailures = union(f.KnownFailures, run.KnownFailures, sameTest)
	f.NewFailures = slices.DeleteFunc(union(f.NewFailures, run.NewFailures, sameTest), func(test api.Test) bool {
		return !run.Final && slices.ContainsFunc(f.KnownFailures, func(known api.Test) bool {
			return sameTest(known, test)
		})
	})
	f.Fixed = union(f.Fixed, run.Fixed, sameTest)
	f.Proven = union(f.Proven, run.Proven, sameTest)
	warnings := run.Warnings
	if f.Role == Check {
		warnings = slices.DeleteFunc(slices.Clone(warnings), func(w api.Warning) bool { return w.Kind == api.Narrow })
	}
	if len(warnings) == len(run.Warnings) {
		f.Caveat = cmp.Or(f.Caveat, run.Caveat)
	}
	f.Warnings = union(f.Warnings, warnings, func(a, b api.Warning) bool { return a.Message == b.Message })
	f.Withheld = cmp.Or(f.Withheld, run.Withheld)
	if run.CheckFailed && !run.Failed() {
		f.CheckFailed = true
		f.Withheld = cmp.Or(f.Withheld, Quote(run.Command)+" couldn't run.")
	}
}

func sameTest(a, b api.Test) bool {
	return a.Name == b.Name && a.Path == b.Path
}

// union is all of a, and what b has besides.
func union[T any](a, b []T, same func(T, T) bool) []T {
	all := slices.Clone(a)
	for _, item := range b {
		if !slices.ContainsFunc(a, func(other T) bool { return same(item, other) }) {
			all = append(all, item)
		}
	}
	return all
}

// outdated is the evidence when no run is current.
func outdated(runs []Run) api.Evidence {
	for _, run := range slices.Backward(runs) {
		if run.Failed() || run.vouches() {
			return Finding{
				Evidence: api.Evidence{Outcome: api.OutcomeStale, Command: run.Command, CheckID: run.ID},
			}.finished()
		}
	}
	return Finding{Evidence: api.Evidence{Outcome: api.OutcomeUntested}}.finished()
}

// finished is the finding as clients get it.
func (f Finding) finished() api.Evidence {
	e := f.Evidence
	e.Headline = f.headline()
	e.CheckFailed = e.CheckFailed || f.Failed()
	if e.CheckFailed && e.Withheld == "" {
		e.Withheld, e.OnlyKnownFailures = grounds[e.Outcome], e.Outcome == api.OutcomeNoNewFailures
	}
	e.NewFailures, e.KnownFailures = listed(e.NewFailures), listed(e.KnownFailures)
	e.Fixed, e.Proven, e.Warnings = listed(e.Fixed), listed(e.Proven), listed(e.Warnings)
	return e
}

var grounds = map[api.Outcome]string{
	api.OutcomeBroken:        "The change breaks the check.",
	api.OutcomeFailing:       "The check fails.",
	api.OutcomeNoNewFailures: "The check fails, though only where it does without the change.",
	api.OutcomeUntested:      "The check couldn't run.",
}

// listed is never nil, which JSON would spell null.
func listed[T any](items []T) []T {
	return append([]T{}, items...)
}
