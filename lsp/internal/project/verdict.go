package project

import (
	"slices"

	"tenon/workspace"
)

// DecidingTest is the run that a changeset's verdict rests on: a current test
// whose latest run failed, else the latest current test, else the latest test.
func DecidingTest(checks []workspace.Check) (deciding workspace.Check, found bool) {
	type test struct{ command, cwd string }
	seen := map[test]bool{}
	for _, check := range slices.Backward(checks) {
		if !check.IsTest || seen[test{check.Command, check.Cwd}] {
			continue
		}
		if check.Current && check.ExitCode != 0 {
			return check, true
		}
		seen[test{check.Command, check.Cwd}] = check.Current
		if !found || check.Current && !deciding.Current {
			deciding, found = check, true
		}
	}
	return deciding, found
}
