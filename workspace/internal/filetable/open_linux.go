package filetable

import (
	"sync"

	"golang.org/x/sys/unix"
)

// hasOpenat2 is false before Linux 5.6 and under some container filters.
var hasOpenat2 = sync.OnceValue(func() bool {
	fd, err := unix.Openat2(unix.AT_FDCWD, "/", &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC})
	return err == nil && unix.Close(fd) == nil
})

func openBeneath(dir int, path string, flags int) (int, error) {
	if !hasOpenat2() || len(path) >= unix.PathMax {
		return openStepwise(dir, path, flags)
	}
	return unix.Openat2(dir, path, &unix.OpenHow{Flags: uint64(flags), Resolve: unix.RESOLVE_BENEATH | unix.RESOLVE_NO_SYMLINKS})
}
