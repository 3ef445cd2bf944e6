package system

import (
	"io/fs"
	"syscall"

	"golang.org/x/sys/unix"
)

// allPagesAtOnce spares a fault for each page.
const allPagesAtOnce = unix.MAP_POPULATE

func changeTime(stat *syscall.Stat_t) int64 { return stat.Ctim.Nano() }

// BirthTime is when a file was made, in nanoseconds, or 0 where the file system doesn't keep that.
func BirthTime(name string, _ fs.FileInfo) int64 {
	var stat unix.Statx_t
	if err := unix.Statx(unix.AT_FDCWD, name, 0, unix.STATX_BTIME, &stat); err != nil || stat.Mask&unix.STATX_BTIME == 0 {
		return 0
	}
	return stat.Btime.Sec*1e9 + int64(stat.Btime.Nsec)
}
