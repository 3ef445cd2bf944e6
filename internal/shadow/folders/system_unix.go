//go:build unix

package folders

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// OpenRegular opens a regular file that a command may have replaced. It follows no link and waits for no pipe.
func OpenRegular(name string) (*os.File, fs.FileInfo, error) {
	file, err := os.OpenFile(name, os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil, nil, errors.Join(fs.ErrNotExist, err, file.Close())
	}
	return file, info, nil
}

// Times returns when an entry's content was last modified, and when anything about it, such as its name, last changed.
// Both are zero if there is no entry.
func Times(name string) (modified, changed time.Time) {
	var stat unix.Stat_t
	if unix.Lstat(name, &stat) != nil {
		return modified, changed
	}
	return time.Unix(stat.Mtim.Unix()), time.Unix(stat.Ctim.Unix())
}

func allocatedBytes(info fs.FileInfo) int64 {
	return info.Sys().(*syscall.Stat_t).Blocks * 512
}
