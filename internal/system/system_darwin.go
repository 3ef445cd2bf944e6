package system

import (
	"io/fs"
	"syscall"
)

// allPagesAtOnce has no flag here.
const allPagesAtOnce = 0

func changeTime(stat *syscall.Stat_t) int64 { return stat.Ctimespec.Nano() }

// BirthTime is when a file was made, in nanoseconds.
func BirthTime(_ string, info fs.FileInfo) int64 {
	return info.Sys().(*syscall.Stat_t).Birthtimespec.Nano()
}
