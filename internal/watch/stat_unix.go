//go:build unix

package watch

import (
	"errors"
	"io/fs"
	"time"

	"golang.org/x/sys/unix"
)

// openedFolder is a folder's descriptor. A walk opens thousands, and an os.File costs three more system calls each.
type openedFolder int

func openFolder(name string) (openedFolder, error) {
	fd, err := retry(func() (int, error) {
		return unix.Open(name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	})
	return openedFolder(fd), err
}

func (f openedFolder) close() { _ = unix.Close(int(f)) }

func (f openedFolder) names() (names []string, err error) {
	for buffer := make([]byte, 8<<10); ; {
		n, err := retry(func() (int, error) { return unix.ReadDirent(int(f), buffer) })
		if n <= 0 {
			return names, err
		}
		_, _, names = unix.ParseDirent(buffer[:n], -1, names)
	}
}

// StampOf stamps a path. Sockets, pipes and devices count as absent.
func StampOf(name string) Stamp {
	return openedFolder(unix.AT_FDCWD).stamp(name, time.Now())
}

func (f openedFolder) stamp(name string, now time.Time) Stamp {
	var stat unix.Stat_t
	if _, err := retry(func() (int, error) {
		return 0, unix.Fstatat(int(f), name, &stat, unix.AT_SYMLINK_NOFOLLOW)
	}); err != nil {
		return Stamp{}
	}
	mode := fs.FileMode(stat.Mode) & fs.ModePerm
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFDIR:
		return Stamp{exists: true, Mode: mode | fs.ModeDir} // its times only repeat what its entries say
	case unix.S_IFLNK:
		return fullStamp(&stat, mode|fs.ModeSymlink, now)
	case unix.S_IFREG:
		return fullStamp(&stat, mode, now)
	}
	return Stamp{}
}

// ownStamp changes whenever the folder gains or loses a name.
func (f openedFolder) ownStamp(now time.Time) Stamp {
	var stat unix.Stat_t
	if unix.Fstat(int(f), &stat) != nil {
		return Stamp{recent: true}
	}
	return fullStamp(&stat, fs.ModeDir, now)
}

func fullStamp(stat *unix.Stat_t, mode fs.FileMode, now time.Time) Stamp {
	stamp := Stamp{exists: true, Mode: mode, Size: stat.Size, ModTime: stat.Mtim.Nano(), changeTime: stat.Ctim.Nano()}
	stamp.inode, stamp.linked = stat.Ino, stat.Nlink > 1
	tick := 20 * time.Millisecond
	if stat.Ctim.Nsec == 0 { // a file system that counts whole seconds
		tick = 2 * time.Second
	}
	stamp.recent = now.Sub(time.Unix(0, stamp.changeTime)).Abs() < tick
	return stamp
}

func retry(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); !errors.Is(err, unix.EINTR) {
			return n, err
		}
	}
}
