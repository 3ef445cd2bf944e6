package verdict

import (
	"slices"
	"strings"

	"tenon/internal/api"
	"tenon/internal/approval"
	"tenon/internal/finding"
	"tenon/internal/lazy"
	"tenon/internal/shadowrun/blocked"
	"tenon/internal/verdict/report"
)

// failures are those of a run with the change, sorted by what the run without it says of them.
type failures struct {
	added, known, unsure []report.Test
}

// compare settles the outcome of a run that failed, given the run without the change, or nil. Where it can't tell
// whose fault a failure is, it says failing.
func compare(found *finding.Finding, now, old *cell, change *change) {
	*found = now.firstLook(found.Role)
	if old == nil || old.doubt != "" {
		found.Detail = strings.TrimSpace(found.Detail + " It couldn't be compared with the code as it was.")
		return
	}
	sorted, shared := sortFailures(now, old, change), sharedCauses(now, old)
	found.Outcome, found.CheckFailed = api.OutcomeFailing, true
	found.Cause, found.Detail = now.interruption(), remedies(shared)
	found.NewFailures, found.KnownFailures = listed(slices.Concat(sorted.added, sorted.unsure)), listed(sorted.known)
	noneRan := !now.report.SomePassed() && !old.report.SomePassed()
	switch {
	case len(sorted.added) > 0:
		found.Outcome, found.NewFailures = api.OutcomeBroken, listed(sorted.added)
	case breaksTheRun(now, old, change):
		found.Outcome = api.OutcomeBroken
		if found.Cause == "" && len(now.lacked.Causes) > 0 {
			found.Cause = now.lacked.Causes[0].What
		}
	case !now.exit.Finished():
		found.Detail = "It meets that limit, or comes near it, without the change too. " +
			"If it is only slow or large, raise task.checkSeconds or shell.limits."
		if noneRan && !old.exit.Finished() || found.Role == finding.Other && len(now.report.Failing()) == 0 {
			found.Outcome, found.NewFailures, found.KnownFailures = api.OutcomeUntested, nil, nil
		}
	case noneRan && len(shared) > 0 && len(shared) == len(now.lacked.Causes):
		found.Outcome, found.NewFailures, found.KnownFailures = api.OutcomeUntested, nil, nil
		found.Cause, found.CheckFailed = shared[0].What, now.lacked.Lacked == ""
	case len(sorted.known) > 0 && len(sorted.unsure) == 0 && now.report.Complete &&
		(now.report.SomePassed() || found.Role == finding.Other): // for another command, the check's passes will do
		found.Outcome = api.OutcomeNoNewFailures
	default:
		found.Detail = strings.TrimSpace(whyUnsure(now, sorted) + " " + found.Detail)
	}
}

// breaksTheRun reports whether the run as a whole fails in a way in which it doesn't without the change.
func breaksTheRun(now, old *cell, change *change) bool {
	isOwnDoing := func(cause blocked.Cause) bool {
		return !slices.Contains(old.lacked.Causes, cause) && change.mentions(cause.Name)
	}
	switch {
	case !now.exit.Finished(): // a run that barely fits the limit without the change shows nothing
		return old.exit.Finished() && (!now.exit.TimedOut || old.took < now.timeout/2)
	case !old.failed() || old.foundNoTests():
		return true
	case old.report.Complete && old.report.SomePassed() && now.ranNone():
		return true
	}
	return !now.report.SomePassed() && slices.ContainsFunc(now.lacked.Causes, isOwnDoing)
}

// sortFailures matches by file, name and count, since several tests can share a name.
func sortFailures(now, old *cell, change *change) (sorted failures) {
	type id struct{ file, name string }
	before := map[id][]report.Test{}
	oldFailures := old.report.Failing()
	for _, test := range oldFailures {
		before[id{test.File, test.Name}] = append(before[id{test.File, test.Name}], test)
	}
	for _, test := range now.report.Failing() {
		same, failedBefore := before[id{test.File, test.Name}]
		if len(same) > 0 {
			before[id{test.File, test.Name}] = same[1:]
		}
		switch status := old.statusOf(test); {
		case len(same) > 0 && (test.NoLoad && !sameError(test, same[0]) || mayBeNamesake(test, same[0], old, change)):
			sorted.unsure = append(sorted.unsure, test)
		case len(same) > 0, !failedBefore && change.wasFailing(test, oldFailures):
			sorted.known = append(sorted.known, test)
		case !old.failed(), old.foundNoTests(), failedBefore && old.report.Complete, change.adds(test):
			sorted.added = append(sorted.added, test)
		case status == report.Unknown, status == report.Failed: // it wasn't reached, or its file didn't load
			sorted.unsure = append(sorted.unsure, test)
		default:
			sorted.added = append(sorted.added, test)
		}
	}
	return sorted
}

// mayBeNamesake reports whether a failure may be that of another test of the same name, which used to pass.
func mayBeNamesake(test, before report.Test, old *cell, change *change) bool {
	mayHaveShifted := test.Message == before.Message && slices.Contains(change.paths, test.Path)
	return test.Path == before.Path && test.Line != before.Line && !mayHaveShifted &&
		slices.ContainsFunc(old.byName()[test.Name], func(other report.Test) bool {
			return other.Status == report.Passed && (other.File == test.File || other.File == "")
		})
}

// varying matches what differs between two reports of one error: line numbers, addresses and the shadow's folders.
var varying = lazy.Regexp(`0x[0-9a-f]+|\d+|/[^\s'"]*/`)

// sameError keeps one error that stops a file from loading from excusing another.
func sameError(a, b report.Test) bool {
	return varying().ReplaceAllString(a.Message, "") == varying().ReplaceAllString(b.Message, "")
}

func whyUnsure(now *cell, sorted failures) string {
	switch {
	case len(sorted.known)+len(sorted.unsure) == 0:
		return "It fails without the change too, and its output names no tests to tell the failures apart by."
	case len(sorted.unsure) > 0:
		return "The run without the change stops short of " + finding.Names(listed(sorted.unsure)) +
			", or fails there in another way."
	case !now.report.Complete:
		return "What failed fails without the change too, but the check may have stopped before its end."
	}
	return "What failed fails without the change too, but no test passed."
}

// sharedCauses lists what a command lacked both with the change and without it. Old may be nil.
func sharedCauses(now, old *cell) []blocked.Cause {
	return slices.DeleteFunc(slices.Clone(now.lacked.Causes), func(cause blocked.Cause) bool {
		return old == nil || !slices.Contains(old.lacked.Causes, cause)
	})
}

func grantsFor(causes []blocked.Cause) (grants []approval.Grant) {
	for _, cause := range causes {
		if cause.Grant != (approval.Grant{}) {
			grants = append(grants, cause.Grant)
		}
	}
	return grants
}

// remedies says what was lacking, and what to do about it.
func remedies(causes []blocked.Cause) string {
	var lacks, advice []string
	for _, cause := range causes[:min(len(causes), 3)] {
		lacks = append(lacks, capitalised(cause.What)+".")
		if !slices.Contains(advice, cause.Remedy) {
			advice = append(advice, cause.Remedy)
		}
	}
	return strings.Join(append(lacks, advice...), " ")
}
