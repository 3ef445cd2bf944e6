//go:build !linux

package pathstest

import "testing"

// IgnoringCase runs test on a new folder, which on a Mac ignores case and Unicode form as it is.
func IgnoringCase(t *testing.T, test func(t *testing.T, dir string)) { test(t, t.TempDir()) }
