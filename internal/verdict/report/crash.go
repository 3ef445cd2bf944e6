package report

import (
	"regexp"
	"slices"
	"strings"

	"tenon/internal/policy"
)

// PastCrash gives a line that runs the check again without the Go tests that crashed, or "" if none did. A panic ends
// its package's tests, and go test has no option to go on. The variable reaches go test behind make too.
func (r Report) PastCrash(line string) string {
	if len(r.Crashed) == 0 || len(r.Crashed) > maxFailures {
		return ""
	}
	patterns := make([]string, len(r.Crashed))
	for i, name := range r.Crashed {
		patterns[i] = "^" + strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^") + "$"
	}
	return `export GOFLAGS="$(go env GOFLAGS) "` + policy.Quote("-skip="+strings.Join(patterns, "|")) + "; " + line
}

// Continued is the report of a run that crashed, together with that of its PastCrash line. More says that the second
// crashed elsewhere, so that it is worth going on again.
func (r Report) Continued(rest Report) (whole Report, more bool) {
	if !rest.Ran() {
		return r, false
	}
	type id struct{ file, name string }
	failed := map[id]bool{}
	whole = rest
	whole.Tests = r.Failing()
	for _, test := range whole.Tests {
		failed[id{test.File, test.Name}] = true
	}
	for _, test := range rest.Tests {
		if !failed[id{test.File, test.Name}] {
			whole.Tests = append(whole.Tests, test)
		}
	}
	isKnown := func(failure Failure) bool { return slices.Contains(r.Failures, failure) }
	whole.Failures = slices.Concat(r.Failures, slices.DeleteFunc(slices.Clone(rest.Failures), isKnown))
	whole.Summary, whole.Failed, whole.NoTests = r.Summary, len(whole.Failing()), false
	whole.Crashed = slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.Crashed, rest.Crashed))))
	return whole, len(whole.Crashed) > len(r.Crashed)
}
