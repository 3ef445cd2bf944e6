package workspace

import (
	"slices"
)

// DecidingTest is the latest run that bears out a changeset's verdict. Where
// that is untested, it is a run whose doubt says why.
func DecidingTest(checks []Check, verdict Tested) (Check, bool) {
	type test struct{ command, cwd string }
	cleared := map[test]bool{}
	for _, check := range slices.Backward(checks) {
		key, counts := test{check.Command, check.Cwd}, check.Doubt == ""
		var decides bool
		switch verdict {
		case TestsPassed:
			decides = counts && check.Current && check.ExitCode == 0
		case TestsFailed:
			decides = counts && check.Current && check.ExitCode != 0 && !cleared[key]
		case TestsStale:
			decides = counts
		default:
			decides = !counts
		}
		if check.IsTest && decides {
			return check, true
		}
		cleared[key] = cleared[key] || check.IsTest && counts && check.Current
	}
	return Check{}, false
}
