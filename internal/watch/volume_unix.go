//go:build unix

package watch

import "golang.org/x/sys/unix"

func onOneVolume(a, b string) bool {
	var first, second unix.Stat_t
	return unix.Stat(a, &first) == nil && unix.Stat(b, &second) == nil && first.Dev == second.Dev
}
